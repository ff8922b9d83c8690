"""Reconcile RDF knowledge graphs."""

from importlib import import_module
from typing import Any

from kgstem.errors import KgstemError

__version__ = "0.1.0"

_VERBS = (
    "annotate categories dedupe demo evaluate explain extract fuse import_config inspect link publish review serve "
    "topic train unpublish validate"
).split()
__all__ = ["KgstemError"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `kgstem --help` starts fast.
    if name == "LinkSet":
        return import_module("kgstem.verbs.linkset").LinkSet
    if name in _VERBS:
        return getattr(import_module(f"kgstem.verbs.{name}"), name)
    raise AttributeError(f"module 'kgstem' has no attribute {name!r}")
