from typing import Any, Unpack

from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.verbs.linkset import LinkSet
from kgstem.verbs.matching import match


def link(
    source: Any,
    target: Any,
    mapping: MappingLike | None = None,
    *,
    cardinality: str = "n:m",
    **options: Unpack[MatchOptions],
) -> LinkSet:
    """Find what two sources have in common. With "1:n", a source entity may have many targets but not the reverse."""
    return match([source, target], mapping, cardinality, options)
