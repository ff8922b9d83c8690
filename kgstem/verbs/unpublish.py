from kgstem.arguments import verb
from kgstem.files import FilePath
from kgstem.publishing import PublishReport, unpublish_links


@verb
def unpublish(
    store: FilePath, *, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> PublishReport:
    """Take the link set `name` out of a graph. Links that were there before, or that another set holds, stay."""
    return unpublish_links(store, graph, name, update_url, dry_run)
