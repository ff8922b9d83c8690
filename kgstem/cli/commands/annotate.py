from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kgstem.cli.options import Output, mapping_option, shared_by, with_options
from kgstem.cli.terminal import tell


@with_options(shared_by("annotate"))
def command(
    model: Annotated[Path, Argument(help="A model from `kgstem topic`.")],
    docs: Annotated[
        list[str] | None, Argument(help="Text files, JSON lines, folders of them, or a KB with descriptions.")
    ] = None,
    text: Annotated[str | None, Option(help="Annotate this text instead of documents.", metavar="TEXT")] = None,
    output: Output = None,
    confidence: Annotated[
        float | None, Option(help="The least confidence. Default: 0.35, or 0.2 for tagme.", metavar="P")
    ] = None,
    mapping: Annotated[str | None, mapping_option("Where a KB's texts are. Default: topic.")] = None,
    **options: Any,
) -> None:
    """Link mentions in documents to entities: as JSON lines, NIF (.nif.ttl) or schema:mentions (.nt, .ttl)."""
    from kgstem.verbs.annotate import annotate

    annotations = annotate(
        model, docs or None, text=text, confidence=confidence, mapping=mapping, output=output, **options
    )
    if output is None:
        annotations.write()
    tell(annotations)
