from pathlib import Path
from typing import Annotated

from typer import Argument

from kgstem.cli.options import AllowRemoval, DryRun
from kgstem.cli.terminal import tell


def command(
    job: Annotated[Path, Argument(help="A YAML file that names the sources and the namespace.")],
    dry_run: DryRun = False,
    allow_removal: AllowRemoval = False,
) -> None:
    """Make a clean knowledge base from feeds, with IRIs that last, and publish it."""
    from kgstem.verbs.build import build

    tell(build(job, dry_run=dry_run, allow_removal=allow_removal))
