from pathlib import Path
from typing import Annotated

from kgstem.cli.options import output_option


def command(
    output: Annotated[Path, output_option("Where to write.", metavar="FOLDER")] = Path("kgstem-demo"),
) -> None:
    """Build the clean knowledge base of a made-up city, publish it and report on it."""
    from kgstem.verbs.demo import demo

    print(demo(output))
