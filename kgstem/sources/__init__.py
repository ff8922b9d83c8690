"""Sources: files, tables, graphs, stores and endpoints in; records out."""

from kgstem.sources.formats import describe, flattened, is_store, open_sides, open_source
from kgstem.sources.reading import declared_prefixes, is_table, read, read_triples, stored_mapping
from kgstem.sources.records import Records
from kgstem.sources.source import Source

__all__ = [
    "Records",
    "Source",
    "declared_prefixes",
    "describe",
    "flattened",
    "is_store",
    "is_table",
    "open_sides",
    "open_source",
    "read",
    "read_triples",
    "stored_mapping",
]
