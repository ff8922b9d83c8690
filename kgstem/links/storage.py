"""Links to and from files, in the format that the ending names."""

import io
import sys
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard

import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links.formats import FORMATS, Format, format_of, table
from kgstem.links.model import LINK, LINKS, PAIR, REASONS, Links, conform
from kgstem.links.relations import strongest
from kgstem.progress import note
from kgstem.vocabulary import WHOLE_IRI, is_iri

if TYPE_CHECKING:
    import rdflib


class _HasLinks(Protocol):
    @property
    def links(self) -> Links: ...


LinksLike = FilePath | Links | pl.DataFrame | _HasLinks


def as_links(given: LinksLike) -> Links:
    """The links of a file, a link set, or a table with the columns source and target."""
    if isinstance(given, str | PathLike):
        return read_links(given)
    if isinstance(given, pl.DataFrame) and set(PAIR) <= set(given.columns):
        return Links(conform(given, LINKS).drop_nulls(PAIR))
    if _is_frame(given):
        return read_links(given)
    links = getattr(given, "links", given)
    if not isinstance(links, Links):
        raise KgstemError("Links are a file, a link set, or a DataFrame with the columns source and target.")
    return links


def check_output(path: FilePath | None) -> None:
    """Refuse an unknown ending or an unwritable place now rather than after a long match."""
    if path is not None:
        _output_format(path)
        files.check_writable(path)


def needs_iris(path: FilePath | None) -> bool:
    return path is not None and _output_format(path).needs_iris


def write_links(links: Links, path: FilePath | None) -> None:
    """Write the whole file or nothing. With no path, print N-Triples, or CSV when the ids are not IRIs."""
    optional = {"cluster": pl.Int64(), "predicate": pl.String()}
    schema = pl.Schema([*LINKS.items(), *((name, kind) for name, kind in optional.items() if name in links.frame)])
    shown = links.frame.select(table.SHOWN).get_columns()
    links = replace(links, frame=_without_oddities(conform(links.frame, schema)).with_columns(shown))
    if path is None:
        sys.stdout.write(_serialise(links, ".csv" if shown or _first_non_iri(links) else ".nt").decode())
        return
    chosen = _output_format(path)
    if chosen.needs_iris:
        require_iris(links, f"Cannot write {path}")
    with files.writing(path) as stream:
        chosen.module.write(links, stream)


def read_statements(path: FilePath) -> Links:
    """All that a file says of pairs, as STATEMENTS. A file with an unknown ending is taken for a table."""
    links: Links
    if _is_frame(path):
        links = table.parse(_as_csv(path), "the DataFrame")
    else:
        links = (format_of(path) or FORMATS[".csv"]).module.read(path)
    return replace(links, frame=_without_oddities(links.with_predicates()))


def read_matches(path: FilePath) -> Links:
    """STATEMENTS without the links whose relation is weaker than the file's strongest."""
    links = read_statements(path)
    used = links.frame.filter("match")["predicate"].unique(maintain_order=True).to_list()
    kept = strongest(used)
    weaker = pl.col("match").fill_null(False) & ~pl.col("predicate").is_in(kept)
    if left_out := len(others := links.frame.filter(weaker)):
        note(f"{path}: left out {left_out:,} links with another relation, such as <{others['predicate'][0]}>.")
    return replace(links.where(~weaker), predicate=kept[0] if kept else links.predicate)


def read_links(path: FilePath) -> Links:
    """The distinct matches of a file in any format. Pairs that it calls different are left out."""
    links = read_matches(path).where(pl.col("match")).where(pl.struct(PAIR).is_first_distinct())
    return replace(links, frame=conform(links.frame, LINKS))


def read_publishable(given: LinksLike) -> Links:
    """Every link with its own relation. A file that holds more than links is refused."""
    if not isinstance(given, str | PathLike):
        return as_links(given)
    links = read_statements(given)
    if links.remainder:
        raise KgstemError(f"{given} {links.remainder}. Only files of links are published.")
    matches = links.where(pl.col("match"))
    if left_out := links.frame.height - matches.frame.height:
        note(f"{given}: {left_out:,} pairs that are labelled different or unsure are not published.")
    return replace(matches, frame=matches.frame.drop("match")).where(pl.struct(LINK).is_first_distinct())


def to_graph(links: Links) -> "rdflib.Graph":
    import rdflib

    require_iris(links, "Cannot make a graph")
    graph, predicate = rdflib.Graph(), rdflib.URIRef(links.predicate)
    graph.addN((rdflib.URIRef(a), predicate, rdflib.URIRef(b), graph) for a, b in links.frame.select(PAIR).iter_rows())
    return graph


def require_iris(links: Links, refusal: str) -> None:
    for predicate in {links.predicate, *links.with_predicates()["predicate"].unique()}:
        if not is_iri(predicate):
            raise KgstemError(f"{refusal}: the predicate {predicate!r} is not an IRI.")
    if (found := _first_non_iri(links)) is not None:
        raise KgstemError(f"{refusal}: the id {found!r} is not an IRI. Match again with --base, or keep it in CSV.")


def _is_frame(given: Any) -> TypeGuard[Any]:
    return hasattr(given, "write_csv") or hasattr(given, "to_csv")


def _as_csv(frame: Any) -> str:
    """So that a frame of polars or pandas may have any of the layouts of a file."""
    return frame.write_csv() if hasattr(frame, "write_csv") else frame.to_csv(index=False)


def _without_oddities(frame: pl.DataFrame) -> pl.DataFrame:
    """Only known reasons and finite scores, since both are written into RDF as they are."""
    reason, score = pl.col("reason"), pl.col("score")
    return frame.with_columns(pl.when(reason.is_in(REASONS)).then(reason), pl.when(score.abs() < 1e9).then(score))


def _first_non_iri(links: Links) -> str | None:
    found = pl.concat([links.frame[side].filter(~links.frame[side].str.contains(WHOLE_IRI)) for side in PAIR])
    return found[0] if len(found) else None


def _serialise(links: Links, ending: str) -> bytes:
    buffer = io.BytesIO()
    FORMATS[ending].module.write(links, buffer)
    return buffer.getvalue()


def _output_format(path: FilePath) -> Format:
    found = format_of(path)
    if found is None or not found.writable:
        endings = ", ".join(ending for ending, known in FORMATS.items() if known.writable)
        raise KgstemError(f"Cannot write links to {path}: end its name with one of {endings}.")
    return found
