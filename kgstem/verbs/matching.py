"""What `dedupe` and `link` share."""

import time
from typing import Any

from kgstem import sparql
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.pipeline.execution import execute_as_asked
from kgstem.pipeline.settings import settle
from kgstem.verbs.linkset import LinkSet


def match(
    given: list[Any], mapping: MappingLike | None, cardinality: str, options: MatchOptions, need_iris: bool = False
) -> LinkSet:
    started = time.perf_counter()
    with sparql.job(*given):
        run = execute_as_asked(settle(given, mapping, cardinality, options), need_iris)
    return LinkSet(run, time.perf_counter() - started)
