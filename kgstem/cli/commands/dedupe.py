from typing import Any

from kgstem.cli.options import DELIVER, MappingName, Sources, shared_by, with_options


@with_options(DELIVER | shared_by("dedupe"))
def command(sources: Sources, mapping: MappingName = None, **options: Any) -> None:
    """Find the duplicates within one source, or among several."""
    from kgstem.cli.delivery import match_and_deliver

    match_and_deliver([sources], mapping, "n:m", options)
