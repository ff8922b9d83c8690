from kgstem.arguments import verb
from kgstem.files import FilePath
from kgstem.links.storage import LinksLike, read_publishable
from kgstem.publishing import PublishReport, publish_links


@verb
def publish(
    links: LinksLike,
    to: FilePath,
    *,
    graph: str,
    name: str = "default",
    update_url: str | None = None,
    dry_run: bool = False,
    allow_removal: bool = False,
) -> PublishReport:
    """Make the link set `name` in a graph of an endpoint or embedded store hold exactly these links.

    Only the difference is written, and triples that kgstem did not write are never removed. It is not atomic:
    if it is cut, call it again. It waits for other runs that write to the graph. A set that shrinks by over a
    fifth needs `allow_removal`.
    """
    return publish_links(read_publishable(links), to, graph, name, update_url, dry_run, allow_removal)
