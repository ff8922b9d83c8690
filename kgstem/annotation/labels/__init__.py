"""Linking text to a knowledge base that has labels, and too few links to learn from."""
