from typing import Any

from kgstem.cli.options import DELIVER, Cardinality, MappingName, Source, Target, shared_by, with_options


@with_options(DELIVER | shared_by("link"))
def command(
    source: Source, target: Target, mapping: MappingName = None, cardinality: Cardinality = "n:m", **options: Any
) -> None:
    """Find the links between two sources."""
    from kgstem.cli.delivery import match_and_deliver

    match_and_deliver([source, target], mapping, cardinality, options)
