"""Sources: files, tables, graphs, stores and endpoints in; records out."""
