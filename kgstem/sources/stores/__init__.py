"""Endpoints and embedded stores as sources."""
