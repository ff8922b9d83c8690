from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kgstem import KgstemError
from kgstem.cli.options import Cardinality, MappingName, Port, shared_by, with_options

_OPTIONS = shared_by("review") | {
    "gold": Annotated[Path | None, Option(help="Where decisions are saved, after any that it holds.", metavar="FILE")],
    "model": Annotated[Path | None, Option(help="A model from `kgstem train` or `kgstem topic`.", metavar="FILE")],
    "tiles": Annotated[str | None, Option(help="The map tiles on offer. Default: OpenStreetMap's.", metavar="URL")],
    "host": Annotated[str | None, Option(help="The address to listen on. Default: 127.0.0.1.", metavar="ADDRESS")],
}


@with_options(_OPTIONS)
def command(
    source: Annotated[str, Argument(help="A source, a job for `kgstem build`, or a .jsonl file of annotations.")],
    more: Annotated[list[str] | None, Argument(help="The second source, if there are two.", metavar="target")] = None,
    mapping: MappingName = None,
    cardinality: Cardinality = "n:m",
    docs: Annotated[list[str] | None, Option(help="The documents that were annotated.", metavar="FILES")] = None,
    port: Port = 8765,
    **options: Any,
) -> None:
    """Decide doubtful pairs in a local page while the model learns, or judge annotations."""
    from kgstem.verbs.review import review

    # The shell turns `--docs *.txt` into one value and further arguments.
    docs, targets = ([*docs, *(more or [])], []) if docs else (None, more or [])
    if len(targets) > 1:
        raise KgstemError(f"Unexpected argument {targets[1]}. Give one or two sources; a folder may hold many files.")
    review(source, next(iter(targets), None), mapping, cardinality=cardinality, docs=docs, port=port, **options)
