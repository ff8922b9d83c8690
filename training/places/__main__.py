"""Rebuild the built-in place model: `python -m training.places`. It needs the public data at KGSTEM_DATA."""

from training.places.model import SOURCES, fit, observed

fit([observed(source) for source in SOURCES]).save_as_built_in()
