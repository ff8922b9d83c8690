"""Arguments and options that several commands share, so that each has one name and one help text."""

import functools
import inspect
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kgstem import options
from kgstem.arguments import alternatives
from kgstem.files import FilePath


def for_typer(hint: Any) -> Any:
    """A declared option as Typer wants it: with one type, which is a list if the flag may be repeated."""
    declared, kinds = hint.__metadata__[0], alternatives(hint)
    kind: Any = Path if PathLike[str] in kinds else kinds[0]
    if declared.per_source or Sequence[str] in kinds or Sequence[FilePath] in kinds:
        kind = list[kind]
    metavar = declared.usage.partition(" ")[2] or None
    return Annotated[kind | None, Option(declared.flag, metavar=metavar, help=declared.described)]


def mapping_option(text: str) -> Any:
    return Option("-m", "--mapping", help=text, metavar="MAPPING")


def output_option(text: str, metavar: str = "FILE") -> Any:
    return Option("-o", "--output", help=text, metavar=metavar)


Source = Annotated[str, Argument(help="An RDF file, a table, a folder, a zip file, an endpoint URL or a store.")]
Sources = Annotated[list[str], Argument(help="RDF files, tables, folders, zip files, endpoint URLs or stores.")]
Target = Annotated[str, Argument(help="The second source.")]
OptionalTarget = Annotated[str | None, Argument(help="The second source, if there are two.")]
MappingName = Annotated[str | None, mapping_option("place, event, concept or a YAML file. Default: inferred.")]
Output = Annotated[Path | None, output_option("Its ending picks the format. Default: standard output.")]
Cardinality = Annotated[str, for_typer(options.Cardinality).__metadata__[0]]
Graph = Annotated[str, Option(help="The named graph that holds the links.", metavar="IRI")]
SetName = Annotated[str, Option("--name", help="The link set's name within the graph.", metavar="NAME")]
UpdateUrl = Annotated[str | None, Option(help="Where updates go. Default: by the store's convention.", metavar="URL")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would change, and change nothing.")]
AllowRemoval = Annotated[bool, for_typer(options.AllowRemoval).__metadata__[0]]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Port = Annotated[int, Option(help="The port to listen on; 0 picks a free one.", metavar="N", min=0, max=65535)]


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[kind | None, Option(flag, metavar=metavar, help=text)]


def shared_by(verb: str) -> dict[str, Any]:
    return {name: for_typer(hint) for name, hint in options.TAKEN_BY[verb].items()}


DELIVER = {
    "output": Output,
    "report": _option(Path, "--report", "FILE.html", "Write a page that shows the run."),
    "publish": _option(str, "--publish", "STORE", "Publish the links to this endpoint or embedded store."),
    "graph": Graph,
    "name": SetName,
    "update_url": UpdateUrl,
    "dry_run": DryRun,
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
