"""Mappings inferred from the data."""

from kgstem.inference.drafting import infer_mapping

__all__ = ["infer_mapping"]
