from kgstem.arguments import verb
from kgstem.files import FilePath
from kgstem.publishing import PublishReport, unpublish_set


@verb
def unpublish(
    store: FilePath, *, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> PublishReport:
    """Take the link set or KB `name` out of a graph. What was there before, or is in another set, stays."""
    return unpublish_set(store, graph, name, update_url, dry_run)
