import json
from typing import Annotated, Any

from typer import Argument, Exit, Option

from kgstem.cli.options import Json, shared_by, with_options


@with_options(shared_by("validate"))
def command(
    source: Annotated[str, Argument(help="An RDF file, a folder, an endpoint URL or a store.")],
    shapes: Annotated[
        list[str] | None,
        Option(help="A SHACL file, or place, event or links; repeatable. Default: those three.", metavar="FILE"),
    ] = None,
    examples: Annotated[int, Option(help="How many examples to show for each cause.", metavar="N", min=0)] = 3,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Check a source against SHACL shapes. Exits with 1 if there are violations."""
    from kgstem.verbs.validate import validate

    result = validate(source, shapes, examples=examples, **options)
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if not result.conforms:
        raise Exit(1)
