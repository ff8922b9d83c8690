import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgstem.cli.options import Json


def command(
    links: Annotated[Path, Argument(help="A link file in any format, or annotations as JSON lines.")],
    gold: Annotated[Path, Option(help="The labelled pairs.", metavar="FILE")],
    world: Annotated[
        str | None, Option(help="Default: closed if the gold has no negatives.", metavar="open|closed")
    ] = None,
    two_sided: Annotated[
        bool | None,
        Option("--two-sided/--one-sided", help="Whether (a, b) differs from (b, a). Default: told from the links."),
    ] = None,
    errors: Annotated[int, Option(help="How many false and missed links to list.", metavar="N", min=0)] = 10,
    plots: Annotated[Path | None, Option(help="Write plots to this .svg or .html file.", metavar="FILE")] = None,
    as_json: Json = False,
) -> None:
    """Score links or annotations against a gold file."""
    from kgstem.verbs.evaluate import evaluate

    result = evaluate(links, gold, world=world, two_sided=two_sided, errors=errors, plots=plots)
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
