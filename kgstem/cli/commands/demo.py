from pathlib import Path
from typing import Annotated

from kgstem.cli.options import output_option


def command(
    output: Annotated[Path, output_option("Where to write.", metavar="FOLDER")] = Path("kgstem-demo"),
) -> None:
    """Deduplicate a made-up city, publish the links and report on them."""
    from kgstem.verbs.demo import demo

    print(demo(output))
