"""Matchers: pairs in, probabilities out."""
