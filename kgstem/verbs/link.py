from typing import Unpack

from kgstem.arguments import verb
from kgstem.mapping import MappingLike
from kgstem.options import Cardinality, MatchOptions, SourceLike
from kgstem.verbs.linkset import LinkSet
from kgstem.verbs.matching import match


@verb
def link(
    source: SourceLike,
    target: SourceLike,
    mapping: MappingLike | None = None,
    *,
    cardinality: Cardinality = "n:m",
    **options: Unpack[MatchOptions],
) -> LinkSet:
    """Find what two sources have in common. With "1:n", a source entity may have many targets but not the reverse."""
    return match([source, target], mapping, cardinality, options)
