from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgstem.cli.options import output_option
from kgstem.cli.terminal import tell


def command(
    config: Annotated[Path, Argument(help="A Duke or Silk configuration, in XML.")],
    output: Annotated[Path | None, output_option("The YAML file. Default: standard output.")] = None,
    interlink: Annotated[str | None, Option(help="Which Silk interlink. Default: the first.", metavar="ID")] = None,
) -> None:
    """Convert a Duke or Silk configuration to a mapping."""
    from kgstem.verbs.import_config import import_config

    conversion = import_config(config, output, interlink=interlink)
    if output is None:
        print(conversion.text, end="")
    if conversion.dropped:
        tell("\n- ".join(["Changed or not carried over:", *conversion.dropped]))
    tell(f"To run it: {conversion.command(output or 'MAPPING.yaml')}")
