"""Keyword options that several verbs share. The command line has the same, with dashes."""

from collections.abc import Sequence
from typing import Any, TypedDict

from kgstem.files import FilePath


class ReadOptions(TypedDict, total=False):
    """How to read a source. Each applies to both sides and overrides the mapping."""

    classes: str | Sequence[str]
    """IRIs, prefixed names or local names."""
    from_graphs: str | Sequence[str]
    """Named graphs, by IRI or prefix."""
    bbox: str | Sequence[float]
    """West, south, east, north."""
    id_column: str
    base: str
    ontologies: FilePath | Sequence[FilePath]
    contexts: str | Sequence[str]
    """`URL=FILE` for each remote JSON-LD context."""
    skip_invalid: bool
    date_order: str
    """`dmy` or `mdy`, for dates such as 01/02/2024."""
    geocoder: str
    """URL of a Nominatim service, for addresses without coordinates."""


class MatchOptions(ReadOptions, total=False):
    """How to score and resolve pairs."""

    gold: FilePath
    model: FilePath
    matcher: str
    threshold: float
    predicate: str
    max_cluster: int
    clean_publishers: bool
    """No publisher has duplicates of its own."""
    place_links: Any
    """Links between the places that events are at: a file, a link set or a table."""
    votes: int
    amplitude: float
    stacker: str
    state: FilePath
    scheduler: str
