from typing import Any

from kgstem.cli.options import DELIVER, MATCH, MappingName, Source, with_options


@with_options(DELIVER | MATCH)
def command(source: Source, mapping: MappingName = None, **options: Any) -> None:
    """Find the duplicates within one source."""
    from kgstem.cli.delivery import match_and_deliver

    match_and_deliver([source], mapping, "n:m", options)
