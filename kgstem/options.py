"""The options that verbs share, each declared once. The command line, `help()` and validation derive from these lines.

Code gets them as a dict that has been checked, and that holds only what the user set.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypedDict, get_type_hints, runtime_checkable

from kgstem.files import FilePath


class GraphLike(Protocol):
    """An `rdflib.Graph`, named without importing rdflib."""

    def namespaces(self) -> Iterable[Any]: ...


class FrameLike(Protocol):
    """A polars or pandas DataFrame."""

    @property
    def columns(self) -> Any: ...


SourceLike = FilePath | GraphLike | FrameLike | Sequence[FilePath | GraphLike | FrameLike]
"""A file, a folder, an embedded store, an endpoint's URL, data in memory, or a list of these, each a publisher."""


@runtime_checkable
class MatcherLike(Protocol):
    """A `kgstem.matching.Matcher`, as far as this layer knows it."""

    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class Check:
    allowed: str
    holds: Callable[[Any], bool]


def one_of(*choices: str) -> Check:
    return Check(f"one of {', '.join(choices)}", lambda value: value in choices)


def at_least(least: int) -> Check:
    return Check(f"at least {least}", lambda value: value >= least)


PROBABILITY = Check("above 0 and at most 1", lambda value: 0 < value <= 1)


@dataclass(frozen=True)
class Option:
    usage: str
    """The flag, and the name of its value if it takes one."""
    help: str
    default: Any = None
    check: Check | None = None
    per_source: bool = False
    """One value is for every source. Of several, each is for the source in its place: see `for_source`."""

    @property
    def flag(self) -> str:
        return self.usage.split()[0]

    @property
    def described(self) -> str:
        repeated = " A second is the target's." if self.per_source else ""
        return self.help + repeated + ("" if self.default is None else f" Default: {self.default}.")


Names = str | Sequence[str]
Paths = FilePath | Sequence[FilePath]
Cardinality = Annotated[
    str,
    Option(
        "--cardinality 1:1|1:n|n:1|n:m",
        "With 1:n a source entity may have many targets.",
        check=one_of("1:1", "1:n", "n:1", "n:m"),
    ),
]
AllowRemoval = Annotated[bool, Option("--allow-removal", "Confirm that the sources have shrunk, and many links go.")]


class RdfOptions(TypedDict, total=False):
    from_graphs: Annotated[Names, Option("--from-graph IRI", "Read this named graph, or all with this prefix.")]
    ontologies: Annotated[Paths, Option("--ontology FILE", "An ontology to use with the data; repeatable.")]
    contexts: Annotated[Names, Option("--context URL=FILE", "A local copy of a remote JSON-LD context.")]
    encoding: Annotated[str, Option("--encoding NAME", "Of text files, such as cp1252.", "UTF-8", per_source=True)]
    skip_invalid: Annotated[bool, Option("--skip-invalid", "Skip and count bad lines and IRIs instead of stopping.")]


class TableOptions(TypedDict, total=False):
    id_column: Annotated[str, Option("--id-column NAME", "The table column that holds ids.", per_source=True)]
    separator: Annotated[str, Option("--separator CHAR", "Between a CSV file's cells; `tab` too.", per_source=True)]
    sheet: Annotated[str | int, Option("--sheet NAME", "A workbook's sheet or a GeoPackage's layer.", per_source=True)]
    crs: Annotated[str | int, Option("--crs EPSG:N", "Of coordinates that declare none.", per_source=True)]
    horizon: Annotated[str, Option("--horizon DATE", "Recurring events end here.", "the end of next year")]
    base: Annotated[str, Option("--base IRI", "Put this before table ids that are not IRIs.")]


class ReadOptions(RdfOptions, TableOptions, total=False):
    """How to read a source. Each overrides the mapping."""

    classes: Annotated[Names, Option("--class IRI", "Read this class; repeatable.")]
    bbox: Annotated[str | Sequence[float], Option("--bbox W,S,E,N", "Read only what lies in this box.")]
    date_order: Annotated[
        str, Option("--date-order dmy|mdy", "How to read dates such as 01/02/2024.", check=one_of("dmy", "mdy"))
    ]
    geocoder: Annotated[str, Option("--geocoder URL", "Send addresses without coordinates to this Nominatim service.")]
    by_source: dict[str, list[Any]]
    """All values of the `per_source` options that got several. The options themselves hold the first."""


class MatchOptions(ReadOptions, total=False):
    """How to score and resolve pairs."""

    gold: Annotated[FilePath | Any, Option("--gold FILE", "Labelled pairs to learn from and obey.")]
    model: Annotated[FilePath, Option("--model FILE", "A model from `kgstem train`.")]
    matcher: Annotated[
        str | MatcherLike, Option("--matcher NAME", "Such as nb, linear, stem-nb or stem-lin.", default="stack")
    ]
    threshold: Annotated[float, Option("--threshold P", "The least score of a link.", 0.5, PROBABILITY)]
    predicate: Annotated[str, Option("--predicate IRI", "The links' predicate.", "owl:sameAs")]
    show: Annotated[Names, Option("--show FIELD", "Add both sides' values to the CSV; repeatable.")]
    max_cluster: Annotated[int, Option("--max-cluster N", "Hold back larger clusters.", check=at_least(2))]
    clean_publishers: Annotated[bool, Option("--clean-publishers", "No publisher has duplicates of its own.")]
    place_links: Annotated[FilePath | Any, Option("--place-links FILE", "Events at linked places have one venue.")]
    votes: Annotated[int, Option("--votes N", "STEM: how many thresholds vote.", 5)]
    amplitude: Annotated[float, Option("--amplitude A", "STEM: the width that the thresholds span.", 0.25)]
    stacker: Annotated[
        str, Option("--stacker NAME", "STEM: svm, forest or logistic.", "svm", one_of("svm", "forest", "logistic"))
    ]
    state: Annotated[FilePath, Option("--state FOLDER", "Keep cluster numbers here, and count what changed.")]
    allow_removal: AllowRemoval
    scheduler: Annotated[str, Option("--scheduler ADDRESS", "Run on this Dask cluster.")]


def declared(*groups: type, without: str = "") -> dict[str, Any]:
    """The groups' options by name, each as `Annotated[type, Option]`."""
    hints = {name: hint for group in groups for name, hint in get_type_hints(group, include_extras=True).items()}
    return {name: hint for name, hint in hints.items() if option_of(hint) and name not in without.split()}


def option_of(hint: Any) -> Option | None:
    return next((note for note in getattr(hint, "__metadata__", ()) if isinstance(note, Option)), None)


_ALL = declared(MatchOptions)
_UNPARSED = declared(ReadOptions, without="bbox date_order geocoder")
_WITHOUT_LINKS = declared(MatchOptions, without="show state allow_removal scheduler predicate")
TAKEN_BY: dict[str, dict[str, Any]] = {
    "annotate": _UNPARSED,
    "categories": _UNPARSED,
    "dedupe": _ALL,
    "explain": _WITHOUT_LINKS,
    "extract": declared(ReadOptions),
    "fuse": declared(RdfOptions, TableOptions),
    "inspect": _UNPARSED,
    "link": _ALL,
    "review": _WITHOUT_LINKS,
    "serve": declared(ReadOptions) | {name: _ALL[name] for name in ("model", "matcher", "threshold")},
    "topic": _UNPARSED,
    "train": {name: hint for name, hint in _WITHOUT_LINKS.items() if name != "model"},
    "validate": declared(RdfOptions),
}
"""The shared options of each verb and its command."""


def value_of(options: Mapping[str, Any], name: str) -> Any:
    """What the user set, or else the default."""
    return options.get(name, _ALL[name].__metadata__[0].default)


def for_source(options: ReadOptions, number: int) -> ReadOptions:
    """The options for reading one of a job's sources, counted from 0. Sources beyond the last value take that."""
    own: Any = {name: values[min(number, len(values) - 1)] for name, values in options.get("by_source", {}).items()}
    return options | own
