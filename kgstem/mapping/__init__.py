"""Mappings: which entities and values to read, and how to compare them."""
