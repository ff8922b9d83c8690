from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import DELIVER, Cardinality, MappingName, Source, Target, shared_by, with_options

_SCHEMA = Option(help="Write the classes and properties that correspond, as .rdf or .sssom.tsv.", metavar="FILE")


@with_options(DELIVER | {"schema": Annotated[Path | None, _SCHEMA]} | shared_by("link"))
def command(
    source: Source, target: Target, mapping: MappingName = None, cardinality: Cardinality = "n:m", **options: Any
) -> None:
    """Find the links between two sources."""
    from kgstem.cli.delivery import match_and_deliver

    match_and_deliver([source, target], mapping, cardinality, options)
