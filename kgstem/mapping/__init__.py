"""Mappings: which entities and values to read, and how to compare them."""

from kgstem.mapping.load import MappingLike, load_mapping, parse_mapping
from kgstem.mapping.model import Field, Mapping, Side

__all__ = ["Field", "Mapping", "MappingLike", "Side", "load_mapping", "parse_mapping"]
