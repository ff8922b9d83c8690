"""Domains: what sort of entity a job holds, and so which matcher scores it."""

from importlib import import_module

from kgstem.domains.domain import Clues, Domain

_NAMES = ("concept", "event", "place", "general")
"""In the order in which they are tried: events have coordinates too, and the last takes anything."""
DOMAINS: dict[str, Domain] = {
    name: getattr(import_module(f"{__name__}.{name}"), f"{name.title()}Domain")() for name in _NAMES
}

__all__ = ["DOMAINS", "Clues", "Domain"]
