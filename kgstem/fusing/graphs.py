"""Fusing RDF sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from kgstem import progress, sources
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.fusing.clusters import Request, Summary
from kgstem.fusing.merge import Plan, merge
from kgstem.fusing.rules import choice_for
from kgstem.links.model import PAIR
from kgstem.mapping import Field, Mapping, Side
from kgstem.mapping.names import expand
from kgstem.mapping.paths import AnyExcept, Predicate, any_of, substitute
from kgstem.options import ReadOptions
from kgstem.outputs import guarded
from kgstem.rdf.terms import lexical, node_term, term, text_term
from kgstem.rdf.triples import SPO, to_rdflib, write_triples
from kgstem.sources.ontology import twins
from kgstem.sources.terms import read_terms, usual_spelling
from kgstem.vocabulary import PREFIXES, TYPE

if TYPE_CHECKING:
    import rdflib

DERIVED_FROM = PREFIXES["prov"] + "wasDerivedFrom"


@dataclass(frozen=True)
class FusedGraph(Summary):
    triples: pl.DataFrame
    """`s`, `p` and `o`, as N-Triples terms."""
    origins: pl.DataFrame
    """For each value of a fused entity: `s`, `p`, `o`, and a `record` that stated it, with its `publisher`."""

    @guarded
    def write(self, path: FilePath | None, origins: FilePath | None = None) -> None:
        """Origins are reified statements: in the same file, or in their own if it is named."""
        if origins is not None:
            write_triples(self._reified(), origins)
        write_triples(self.triples if origins else pl.concat([self.triples, self._reified()]), path)

    def to_graph(self) -> "rdflib.Graph":
        return to_rdflib(pl.concat([self.triples, self._reified()]))

    def _reified(self) -> pl.DataFrame:
        rows = self.origins.with_columns(node=pl.format("_:origin{}", pl.struct(SPO).rle_id()))
        parts = {"rdf:subject": "s", "rdf:predicate": "p", "rdf:object": "o"}
        statements = rows.filter(pl.col("node").is_first_distinct())
        published = rows.drop_nulls("publisher").unique(["node", "publisher"], maintain_order=True)
        return pl.concat(
            [
                *(statements.select(s="node", p=pl.lit(term(name)), o=part) for name, part in parts.items()),
                rows.select(s="node", p=pl.lit(f"<{DERIVED_FROM}>"), o="record"),
                published.select(s="node", p=pl.lit(term("dc:publisher")), o=text_term(pl.col("publisher"))),
            ]
        )


def fuse_graphs(
    opened: Sequence[sources.OpenSource], mappings: Sequence[Mapping], request: Request, options: ReadOptions
) -> FusedGraph:
    """A cluster follows the first mapping by which it has a time, else the last."""
    plans = _plans(mappings, request)
    with progress.stage("Reading"):
        triples = read_terms(opened, options)
        triples = triples.unique().with_columns(key=usual_spelling(pl.col("p"), triples["p"]))
        side = _publisher_side(mappings[-1].source, triples, request.links)
        publishers = pl.concat(_publishers(source, side, options, len(opened) > 1) for source in opened)
        _check_sides_apart(publishers["member"], request.links)
    with progress.stage("Fusing"):
        differences = triples.filter(p=term("owl:differentFrom")).select(
            source=lexical(pl.col("s")), target=lexical(pl.col("o"))
        )
        present = triples["s"].unique().str.strip_prefix("<").str.strip_suffix(">")
        members = request.members(present, publishers.group_by("member").min(), differences.select(PAIR))
        nodes = members.with_columns(node_term(pl.col(name)).alias(name) for name in ("member", "entity"))
        fused, origins = merge(triples, nodes, plans)
        origins = origins.join(nodes.select("publisher", record="member"), on="record", maintain_order="left")
    return FusedGraph(members.select("member", "entity").sort("entity", "member"), fused, origins)


def chosen_before(previous: FilePath) -> pl.Series:
    """The IRIs that an earlier output gave its fused entities."""
    return sources.read_triples(previous, {}, [PREFIXES["owl"] + "sameAs"])["subject"]


def _check_sides_apart(ids: pl.Series, links: pl.DataFrame) -> None:
    """In one graph an IRI is one thing, so two things that two sources call alike would run together."""
    alike = links.filter(pl.col("source") == pl.col("target"))["source"]
    shared = ids.filter(ids.is_duplicated() & ~ids.is_in(alike.implode())).implode()
    for a, b in links.filter(pl.col("source").is_in(shared) | pl.col("target").is_in(shared)).head(1).iter_rows():
        raise KgstemError(
            f"Both sources describe an IRI of the link from {a} to {b}. If it is one thing, put the sources in one "
            "folder and fuse that. If not, give one source other IRIs."
        )


def _publisher_side(side: Side, triples: pl.DataFrame, links: pl.DataFrame) -> Side:
    """Finds every linked record: by its type, which is cheap, unless some have none."""
    linked = pl.concat([links[end] for end in PAIR])
    typed = (
        triples.filter(pl.col("s").is_in(("<" + linked + ">").implode()))
        .group_by("s")
        .agg((pl.col("p") == term("rdf:type")).any())
    )
    path = Predicate(TYPE) if typed.height and typed["p"].all() else AnyExcept(())
    return Side({"any": Field("any", "identifier", path)}, publisher=side.publisher)


def _publishers(source: sources.OpenSource, side: Side, options: ReadOptions, name_it: bool) -> pl.DataFrame:
    """As matching knows them; where there are two sources, a record without one has its source's name."""
    records = sources.read(source, side, options)
    known = records.ids.to_frame("member").with_row_index("row").join(records.publishers, on="row", how="left")
    return known.select("member", publisher=pl.col("value").fill_null(source.name) if name_it else "value")


def _plans(mappings: Sequence[Mapping], request: Request) -> list[Plan]:
    """A rule may name a property as well as a field."""
    properties = [name for name in request.rules if ":" in name]
    extra = [
        Field(name, "text", Predicate(twins(expand(name, mappings[-1].source.prefixes))[0])) for name in properties
    ]
    fields = [
        extra + [_both_sides(field, mapping) for field in mapping.source.fields.values() if field.kind != "description"]
        for mapping in mappings
    ]
    request.check_rules({field.name for plan in fields for field in plan})
    return [
        [choice_for(field, request.rules.get(field.name), bool(request.prefer)) for field in plan] for plan in fields
    ]


def _both_sides(field: Field, mapping: Mapping) -> Field:
    paths = {}
    for key in ("path", "lat", "lon"):
        found = [path for side in (mapping.source, mapping.target) if (path := getattr(side.fields[field.name], key))]
        paths[key] = substitute(any_of(found), lambda iri: Predicate(twins(iri)[0])) if found else None
    return replace(field, path=paths["path"], lat=paths["lat"], lon=paths["lon"])
