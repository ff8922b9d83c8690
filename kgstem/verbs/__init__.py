"""The Python API: one module per verb."""
