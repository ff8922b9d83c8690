"""RDF files as sources."""
