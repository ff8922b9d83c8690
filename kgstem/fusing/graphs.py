"""Fusing RDF sources."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from kgstem import progress, sources
from kgstem.files import FilePath
from kgstem.fusing.clusters import Request, Summary
from kgstem.fusing.merge import Merged, Plan, merge
from kgstem.fusing.reading import find_publishers, read_graph
from kgstem.fusing.routes import find_parts
from kgstem.fusing.rules import choice_for
from kgstem.links.model import PAIR
from kgstem.mapping import Field, Mapping
from kgstem.mapping.names import expand
from kgstem.mapping.paths import Predicate, any_of, substitute
from kgstem.options import ReadOptions
from kgstem.outputs import guarded
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import lexical, node_term, term, text_term
from kgstem.rdf.triples import to_rdflib, write_triples
from kgstem.sources.ontology import iri_variants
from kgstem.vocabulary import PREFIXES, SAME_AS

if TYPE_CHECKING:
    import rdflib

DERIVED_FROM = PREFIXES["prov"] + "wasDerivedFrom"
_NUMBERED = {"member": "id", "entity": "entity_id"}


@dataclass(frozen=True)
class FusedGraph(Summary):
    merged: Merged
    publishers: pl.DataFrame
    """The `publisher` of each `record`, which is given by its number."""

    @cached_property
    def triples(self) -> pl.DataFrame:
        """`s`, `p` and `o`, as N-Triples terms."""
        return self.merged.graph.to_frame()

    @guarded
    def write(self, path: FilePath | None, origins: FilePath | None = None) -> None:
        """Origins are reified statements: in the same file, or in their own if it is named."""
        if origins is not None:
            write_triples(reified(self.merged, self.publishers), origins)
        write_triples(self.triples if origins else self._with_origins(), path)

    def to_graph(self) -> "rdflib.Graph":
        return to_rdflib(self._with_origins())

    def _with_origins(self) -> pl.DataFrame:
        return pl.concat([self.triples, reified(self.merged, self.publishers)])


def reified(merged: Merged, publishers: pl.DataFrame) -> pl.DataFrame:
    """A statement for each value of a fused entity, with the records that stated it and their publishers."""
    rows = merged.origins().with_columns(node=pl.format("_:origin{}", "statement"))
    parts = {"rdf:subject": "s", "rdf:predicate": "p", "rdf:object": "o"}
    statements = rows.filter(pl.col("statement").diff().ne_missing(0))
    names = publishers.drop_nulls().select("record", publisher=text_term(pl.col("publisher")))
    published = rows.select("node", "statement", "record").join(names, on="record", maintain_order="left")
    published = published.unique(["statement", "publisher"], maintain_order=True)
    return pl.concat(
        [
            *(statements.select(s="node", p=pl.lit(term(name)), o=part) for name, part in parts.items()),
            rows.select(s="node", p=pl.lit(f"<{DERIVED_FROM}>"), o=merged.graph.terms.gather(rows["record"])),
            published.select(s="node", p=pl.lit(term("dc:publisher")), o="publisher"),
        ]
    )


def fuse_graphs(
    opened: Sequence[sources.Source], mappings: Sequence[Mapping], request: Request, options: ReadOptions
) -> FusedGraph:
    """A cluster follows the first mapping by which it has a time, else the last."""
    plans = plans_of(mappings, request)
    with progress.stage("Reading"):
        triples = read_graph(opened, [mapping.source for mapping in mappings], request.links, options)
        graph, publishers = NumberedGraph.of(triples), find_publishers(triples, mappings[-1].source, request)
    with progress.stage("Fusing"):
        graph, members = numbered_members(graph, request, publishers)
        merged = merge(graph, members, find_parts(graph, members["member"].to_numpy()), plans)
        others = members.filter(pl.col("member") != pl.col("entity"))
        graph = merged.graph.stating(others["entity"].to_numpy(), term("owl:sameAs"), others["member"].to_numpy())
    ids = members.select(member="id", entity="entity_id").sort("entity", "member")
    return FusedGraph(ids, replace(merged, graph=graph), members.select("publisher", record="member"))


def numbered_members(
    graph: NumberedGraph, request: Request, publishers: pl.DataFrame
) -> tuple[NumberedGraph, pl.DataFrame]:
    """`Request.members`, with `member` and `entity` as numbers in the graph, which gains those that it lacks."""
    linked = pl.concat([request.links[end] for end in PAIR]).unique().sort().to_frame("id")
    graph, numbers = graph.knowing(linked.select(node_term(pl.col("id"))).to_series())
    differing = graph.only(graph.uses([term("owl:differentFrom")])).to_frame()
    differences = differing.select(source=lexical(pl.col("s")), target=lexical(pl.col("o")))
    members = request.members(linked["id"].filter(graph.sizes[numbers] > 0), publishers, differences)
    members = members.rename({"member": "id", "entity": "entity_id"})
    places = {new: members[old].cast(pl.Enum(linked["id"])).to_physical() for new, old in _NUMBERED.items()}
    return graph, members.with_columns(**{name: numbers[place.to_numpy()] for name, place in places.items()})


def chosen_before(previous: FilePath) -> pl.Series:
    """The IRIs that an earlier output gave its fused entities."""
    with suppress(pl.exceptions.PolarsError):  # As we write it, the lines can be picked without parsing the rest.
        lines = pl.scan_lines(str(previous), glob=False).filter(
            pl.first().str.contains(f"> <{SAME_AS}> ", literal=True)
        )
        if (found := lines.select(pl.first().str.extract("^<([^>]*)>")).collect().to_series()).count():
            return found.drop_nulls()
    return sources.read_triples(previous, {}, [SAME_AS])["subject"]


def plans_of(mappings: Sequence[Mapping], request: Request) -> list[Plan]:
    """A rule may name a property as well as a field."""
    properties = [name for name in request.rules if ":" in name]
    extra = [
        Field(name, "text", Predicate(iri_variants(expand(name, mappings[-1].source.prefixes))[0]))
        for name in properties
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
        paths[key] = substitute(any_of(found), lambda iri: Predicate(iri_variants(iri)[0])) if found else None
    return replace(field, path=paths["path"], lat=paths["lat"], lon=paths["lon"])
