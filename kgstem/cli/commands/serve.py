from typing import Annotated, Any

from typer import Argument, Option

from kgstem.cli.options import MappingName, Port, shared_by, with_options

_THRESHOLD = Option("--threshold", metavar="P", help="The least probability of a sure match. Default: 0.95.")


@with_options(shared_by("serve") | {"threshold": Annotated[float | None, _THRESHOLD]})
def command(
    source: Annotated[str, Argument(help="A source, as for dedupe, or a model from `kgstem topic`.")],
    mapping: MappingName = None,
    port: Port = 8000,
    host: Annotated[str, Option(help="The address to listen on.", metavar="ADDRESS")] = "127.0.0.1",
    allow_origin: Annotated[
        list[str] | None, Option(help="Let this site's pages read the service; repeatable.", metavar="ORIGIN")
    ] = None,
    **options: Any,
) -> None:
    """Serve a source to OpenRefine at /reconcile, or a topic model at /rest/annotate."""
    from kgstem.verbs.serve import serve

    serve(source, mapping, port=port, host=host, allow_origins=allow_origin or (), **options)
