"""Explain one pair of a job."""

from typing import Unpack

from kgstem import sparql
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.explanation import Explanation, explain_ids
from kgstem.explanation.profiles import find_pair
from kgstem.mapping import MappingLike
from kgstem.options import Cardinality, MatchOptions, SourceLike
from kgstem.pipeline.job import read_job
from kgstem.pipeline.run import run_job
from kgstem.pipeline.settings import settle


@verb
def explain(
    *sources_and_ids: SourceLike | int,
    mapping: MappingLike | None = None,
    cardinality: Cardinality = "n:m",
    **options: Unpack[MatchOptions],
) -> Explanation:
    """`explain(source, a, b)` or `explain(source, target, a, b)`: why `dedupe` or `link` links two ids, or does not.

    It runs the whole job, since rivals and chains depend on it. For several pairs, use `LinkSet.explain`.
    """
    if len(sources_and_ids) not in (3, 4):
        raise KgstemError("Give one or two sources and then two ids: SOURCE [TARGET] A B.")
    *given, a, b = sources_and_ids
    with sparql.job(*given):
        job = read_job(settle(given, mapping, cardinality if len(given) == 2 else "n:m", options))
    find_pair(job, str(a), str(b))  # an unknown id is refused before the matching
    return explain_ids(run_job(job), str(a), str(b))
