"""Rebuild the built-in event model: `python -m training.events`."""

from training.events.model import fit, labelled, made, relisted

fit([*made(), *relisted(), *labelled()]).save_as_built_in()
