from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgstem.cli.options import DryRun, Graph, SetName, UpdateUrl
from kgstem.cli.terminal import tell


def command(
    store: Annotated[
        str, Option("--to", "--from", help="An endpoint's query URL, or an embedded store's folder.", metavar="STORE")
    ],
    graph: Graph,
    links: Annotated[Path | None, Argument(hidden=True)] = None,
    name: SetName = "default",
    update_url: UpdateUrl = None,
    dry_run: DryRun = False,
) -> None:
    """Take a published link set out of its graph, and nothing else."""
    from kgstem.verbs.unpublish import unpublish

    if links:
        # People repeat their publish command with the verb changed.
        tell(f"{links} is not read: the store knows which links the set '{name}' has.")
    tell(unpublish(store, graph=graph, name=name, update_url=update_url, dry_run=dry_run))
