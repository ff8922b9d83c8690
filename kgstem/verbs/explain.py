"""Explain one pair of a job."""

from typing import Any, Unpack

from kgstem import sparql
from kgstem.errors import KgstemError
from kgstem.explanation import Explanation, explain_ids
from kgstem.explanation.profiles import find_pair
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.pipeline.job import read_job
from kgstem.pipeline.run import run_job
from kgstem.pipeline.settings import settle


def explain(
    *sources_and_ids: Any, mapping: MappingLike | None = None, cardinality: str = "n:m", **options: Unpack[MatchOptions]
) -> Explanation:
    """`explain(source, a, b)` or `explain(source, target, a, b)`: why `dedupe` or `link` links two ids, or does not.

    It runs the whole job, since rivals and chains depend on it. For several pairs, use `LinkSet.explain`.
    """
    if len(sources_and_ids) not in (3, 4):
        raise KgstemError("Give one or two sources and then two ids: SOURCE [TARGET] A B.")
    if unusable := sorted({"state", "scheduler"} & set(options)):
        raise TypeError(f"`explain` has no option `{unusable[0]}`.")
    *given, a, b = sources_and_ids
    with sparql.job(*given):
        job = read_job(settle(given, mapping, cardinality if len(given) == 2 else "n:m", options))
    find_pair(job, str(a), str(b))  # an unknown id is refused before the matching
    return explain_ids(run_job(job), str(a), str(b))
