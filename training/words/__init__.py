"""The table of generic words, derived from the presets of the iD editor for OpenStreetMap."""
