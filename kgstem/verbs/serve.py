"""Serve a source to OpenRefine, or a topic model as DBpedia Spotlight."""

import re
from typing import Any, Unpack, cast

from kgstem import sparql
from kgstem.annotation.model import is_model, load_model
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.mapping import MappingLike
from kgstem.options import MatchOptions, Names, SourceLike
from kgstem.pipeline.job import read_job
from kgstem.pipeline.settings import settle
from kgstem.reconciliation import Service


@verb
def serve(
    source: SourceLike,
    mapping: MappingLike | None = None,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    allow_origins: Names = (),
    **options: Unpack[MatchOptions],
) -> None:
    """Serve the Reconciliation Service API at `/reconcile`, or a topic model at `/rest/annotate`, until Ctrl-C.

    Here `threshold` is the least probability of a sure match, 0.95 unless set. Only pages on this machine may call
    the service, and those from `allow_origins`.
    """
    from kgstem.web import reconcile, server, spotlight

    origins = [allow_origins] if isinstance(allow_origins, str) else list(allow_origins)
    for origin in origins:
        if not re.fullmatch(r"\*|https?://[^/\s]+/?", origin):
            raise KgstemError(f"--allow-origin is a site such as https://refine.example.org, or *, not {origin}.")
    server.listen(host, port).close()  # a taken port is refused before the long read
    if not is_model(source):
        routes, what, path = reconcile.router(open_service(source, mapping, **options)), "Reconciling", reconcile.PATH
    elif mapping is None and not options:
        routes, what, path = spotlight.router(load_model(cast(FilePath, source))), "Annotating", "/rest/annotate"
    else:
        raise KgstemError(
            "A topic model is served as it is. Leave out all options but --port, --host and --allow-origin."
        )
    server.run(
        server.create_app(routes, host=host, shared=(path,), origins=origins), what, port=port, host=host, path=path
    )


def open_service(source: Any, mapping: MappingLike | None = None, **options: Unpack[MatchOptions]) -> Service:
    with sparql.job(source):
        job = read_job(settle([source], mapping, "n:m", options))
    return Service(job, options.get("threshold"))
