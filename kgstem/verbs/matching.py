"""What `dedupe` and `link` share."""

import time
from typing import Any

from kgstem import sources, sparql
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions
from kgstem.pipeline.execution import execute_as_asked
from kgstem.pipeline.settings import settle
from kgstem.pipeline.showing import check_shown
from kgstem.sources.selection import listed
from kgstem.verbs.linkset import LinkSet


def match(
    given: list[Any], mapping: MappingLike | None, cardinality: str, options: MatchOptions, need_iris: bool = False
) -> LinkSet:
    started = time.perf_counter()
    with sparql.job(*sources.flattened(given)):
        settings = settle(given, mapping, cardinality, options)
        check_shown(settings, listed(options.get("show")))
        run = execute_as_asked(settings, need_iris)
    return LinkSet(run, time.perf_counter() - started)
