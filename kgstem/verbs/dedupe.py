from typing import Unpack

from kgstem.arguments import verb
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions, SourceLike
from kgstem.verbs.linkset import LinkSet
from kgstem.verbs.matching import match


@verb
def dedupe(source: SourceLike, mapping: MappingLike | None = None, **options: Unpack[MatchOptions]) -> LinkSet:
    """Find the duplicates within a file, folder, store, endpoint, `rdflib.Graph` or DataFrame, or a list of them.

    `mapping` is "place", "event", a YAML file or a dict. Without one it is inferred.
    """
    return match([source], mapping, "n:m", options)
