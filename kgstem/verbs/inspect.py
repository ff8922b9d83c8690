"""See what a source holds, and get a mapping for it."""

from typing import Unpack

from kgstem import progress, sparql
from kgstem.arguments import verb
from kgstem.inference.inspection import Inspection
from kgstem.inference.survey import survey
from kgstem.options import ReadOptions, SourceLike


@verb
def inspect(source: SourceLike, target: SourceLike | None = None, **options: Unpack[ReadOptions]) -> Inspection:
    """Classes, paths with their coverage, distinctness and likely kind, keys, and a suggested mapping.

    With a target, the mapping pairs the two sources' classes and paths. The result prints as a report, and has
    `sources`, `mapping` (YAML), `write(path)` to save that, and `to_dict()`.
    """
    given = [source] if target is None else [source, target]
    with sparql.job(*given), progress.stage("Inspecting"):
        return Inspection([survey(own, options) for own in given])
