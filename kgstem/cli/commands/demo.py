from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    output: Annotated[Path, Option("-o", "--output", help="Where to write.", metavar="FOLDER")] = Path("kgstem-demo"),
) -> None:
    """Deduplicate a made-up city, publish the links and report on them."""
    from kgstem.verbs.demo import demo

    print(demo(output))
