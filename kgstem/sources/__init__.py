"""Sources: files, tables, graphs, stores and endpoints in; records out."""

from kgstem.sources.reading import (
    OpenSource,
    declared_prefixes,
    describe,
    is_store,
    is_table,
    open_source,
    read,
    read_triples,
    stored_mapping,
)
from kgstem.sources.records import Records

__all__ = [
    "OpenSource",
    "Records",
    "declared_prefixes",
    "describe",
    "is_store",
    "is_table",
    "open_source",
    "read",
    "read_triples",
    "stored_mapping",
]
