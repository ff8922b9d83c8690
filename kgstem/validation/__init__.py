"""SHACL validation, with the failures grouped by cause."""

from kgstem.validation.report import Cause, Validation

__all__ = ["Cause", "Validation"]
