from typing import Annotated, Any

from typer import Argument

from kgstem import KgstemError
from kgstem.cli.options import DELIVER, MappingName, Source, shared_by, with_options


@with_options(DELIVER | shared_by("dedupe"))
def command(
    source: Source,
    more: Annotated[list[str] | None, Argument(hidden=True)] = None,
    mapping: MappingName = None,
    **options: Any,
) -> None:
    """Find the duplicates within one source."""
    from kgstem.cli.delivery import match_and_deliver

    if more:
        raise KgstemError(
            f"dedupe takes one source, and {more[0]} is a second. Give a folder of files, or use `kgstem link`."
        )
    match_and_deliver([source], mapping, "n:m", options)
