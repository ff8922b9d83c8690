"""RDF as text: terms with their escapes, and tables of triples."""
