"""Arguments and options that several commands share, so that each has one name and one help text."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def mapping_option(text: str) -> Any:
    return Option("-m", "--mapping", help=text, metavar="MAPPING")


def output_option(text: str, metavar: str = "FILE") -> Any:
    return Option("-o", "--output", help=text, metavar=metavar)


Source = Annotated[str, Argument(help="An RDF file, a folder, a CSV or Parquet table, an endpoint URL or a store.")]
Target = Annotated[str, Argument(help="The second source.")]
OptionalTarget = Annotated[str | None, Argument(help="The second source, if there are two.")]
MappingName = Annotated[str | None, mapping_option("place, event or a YAML file. Default: inferred.")]
Output = Annotated[Path | None, output_option("Its ending picks the format. Default: standard output.")]
Cardinality = Annotated[str, Option(help="With 1:n a source entity may have many targets.", metavar="1:1|1:n|n:1|n:m")]
Graph = Annotated[str, Option(help="The named graph that holds the links.", metavar="IRI")]
SetName = Annotated[str, Option("--name", help="The link set's name within the graph.", metavar="NAME")]
UpdateUrl = Annotated[str | None, Option(help="Where updates go. Default: by the store's convention.", metavar="URL")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would change in the store, and change nothing.")]
AllowRemoval = Annotated[bool, Option("--allow-removal", help="Confirm a publish that removes most of the link set.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Port = Annotated[int, Option(help="The port to listen on; 0 picks a free one.", metavar="N", min=0, max=65535)]


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[kind | None, Option(flag, metavar=metavar, help=text)]


READ = {
    "classes": _option(list[str], "--class", "IRI", "Read this class; repeatable."),
    "from_graphs": _option(list[str], "--from-graph", "IRI", "Read this named graph, or all with this prefix."),
    "bbox": _option(str, "--bbox", "W,S,E,N", "Read only what lies in this box."),
    "id_column": _option(str, "--id-column", "NAME", "The table column that holds ids."),
    "base": _option(str, "--base", "IRI", "Put this before table ids that are not IRIs."),
    "ontologies": _option(list[Path], "--ontology", "FILE", "An ontology to use with the data; repeatable."),
    "contexts": _option(list[str], "--context", "URL=FILE", "A local copy of a remote JSON-LD context."),
    "skip_invalid": _option(bool, "--skip-invalid", None, "Skip and count bad lines and IRIs instead of stopping."),
    "date_order": _option(str, "--date-order", "dmy|mdy", "How to read dates such as 01/02/2024."),
    "geocoder": _option(str, "--geocoder", "URL", "Send addresses without coordinates to this Nominatim service."),
}
MATCH = READ | {
    "gold": _option(Path, "--gold", "FILE", "Labelled pairs to learn from and obey."),
    "model": _option(Path, "--model", "FILE", "A model from `kgstem train`."),
    "matcher": _option(str, "--matcher", "NAME", "Such as nb, linear, stem-nb or stem-lin. Default: stack."),
    "threshold": _option(float, "--threshold", "P", "The least score of a link. Default: 0.5."),
    "predicate": _option(str, "--predicate", "IRI", "The links' predicate. Default: owl:sameAs."),
    "max_cluster": _option(int, "--max-cluster", "N", "Hold back larger clusters. Default: 100."),
    "clean_publishers": _option(bool, "--clean-publishers", None, "No publisher has duplicates of its own."),
    "place_links": _option(Path, "--place-links", "FILE", "Events at linked places have one venue."),
    "votes": _option(int, "--votes", "N", "STEM: how many thresholds vote. Default: 5."),
    "amplitude": _option(float, "--amplitude", "A", "STEM: the width that the thresholds span. Default: 0.25."),
    "stacker": _option(str, "--stacker", "NAME", "STEM: svm (the default), forest or logistic."),
    "state": _option(Path, "--state", "FOLDER", "Keep state here, and match only what changed since the last run."),
    "scheduler": _option(str, "--scheduler", "ADDRESS", "Run on this Dask cluster."),
}
MATCH_WITHOUT_LINKS = {name: MATCH[name] for name in MATCH if name not in ("state", "scheduler", "predicate")}
"""For the commands that match but write no links."""
DELIVER = {
    "output": Output,
    "report": _option(Path, "--report", "FILE.html", "Write a page that shows the run."),
    "publish": _option(str, "--publish", "STORE", "Publish the links to this endpoint or embedded store."),
    "graph": Graph,
    "name": SetName,
    "update_url": UpdateUrl,
    "dry_run": DryRun,
    "allow_removal": AllowRemoval,
}


def with_options(shared: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command shared options. Those that the user sets arrive in its `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if name not in shared or value not in (None, [])})

        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in shared.items()
        ]
        run.__dict__["__signature__"] = inspect.Signature([*own, *added])
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate
