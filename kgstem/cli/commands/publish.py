from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kgstem.cli.options import AllowRemoval, DryRun, Graph, SetName, UpdateUrl
from kgstem.cli.terminal import tell


def command(
    links: Annotated[Path, Argument(help="A link file in any format.")],
    to: Annotated[str, Option(help="An endpoint's query URL, or an embedded store's folder.", metavar="STORE")],
    graph: Graph,
    name: SetName = "default",
    update_url: UpdateUrl = None,
    dry_run: DryRun = False,
    allow_removal: AllowRemoval = False,
) -> None:
    """Write links to a named graph, changing only what differs."""
    from kgstem.verbs.publish import publish

    tell(
        publish(links, to, graph=graph, name=name, update_url=update_url, dry_run=dry_run, allow_removal=allow_removal)
    )
