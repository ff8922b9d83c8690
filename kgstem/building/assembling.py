"""The KB: the sources' graph with each cluster fused into one entity under its lasting IRI."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.building.matching import Reading
from kgstem.building.naming import owners, with_blank_nodes_named
from kgstem.fusing.clusters import Request
from kgstem.fusing.graphs import plans_of, reified
from kgstem.fusing.merge import Merged, merge
from kgstem.fusing.routes import find_parts, usual_iri
from kgstem.fusing.tabular import reading_tables, route_of
from kgstem.links import LINKS
from kgstem.mapping.names import expand
from kgstem.rdf.numbered import NumberedGraph
from kgstem.rdf.terms import term, text_term
from kgstem.vocabulary import MINTED

DERIVED_FROM = term("prov:wasDerivedFrom")
_ADDRESSES = """
    schema:url schema:sameAs schema:mainEntityOfPage foaf:homepage foaf:page vcard:hasURL vcard:url prov:wasDerivedFrom
""".split()
"""Their values are web pages, even where a record has its page's address for an IRI."""


@dataclass(frozen=True)
class Kb:
    graph: NumberedGraph
    nodes: np.ndarray
    """For each of today's records, its entity."""
    is_part: np.ndarray
    """For each term, whether it exists only to hold another node's values."""

    def without(self, dropped: np.ndarray) -> "Kb":
        """Without these triples, and the parts that only they lead to."""
        graph = self.graph
        while dropped.any():
            graph = graph.only(~dropped)
            dropped = (self.is_part & ~graph.marked(graph.o))[graph.s]
        return replace(self, graph=graph)

    def mentions(self, nodes: np.ndarray) -> np.ndarray:
        marked = self.graph.marked(nodes)
        return marked[self.graph.s] | marked[self.graph.o]

    @property
    def owners(self) -> np.ndarray:
        return owners(self.graph, self.is_part)


def assemble(graph: NumberedGraph, reading: Reading, records: pl.DataFrame) -> tuple[Kb, pl.DataFrame | None]:
    """`records` are today's, with their `cluster` and its `iri`. Also the values' origins, if the job wants them."""
    ids = records.select("<" + pl.col("id") + ">").to_series()
    graph, nodes = _with_names(graph, reading).knowing(ids)
    excluded = graph.numbers("<" + reading.excluded + ">") if len(reading.excluded) else np.zeros(0, int)
    graph, is_part = _keeping_pages(graph, nodes), find_parts(graph, np.concatenate([nodes, excluded]))
    clusters = records["cluster"].to_numpy()
    _, first, place, sizes = np.unique(clusters, return_index=True, return_inverse=True, return_counts=True)
    entities = nodes[first][place]
    merged = _fused(reading, graph, records.with_columns(member=nodes, entity=entities), sizes[place] > 1, is_part)

    # The first record's term becomes the entity's, which keeps the entity beside its parts in the file.
    graph, moved = merged.graph.with_terms(ids.gather(first))
    graph = replace(graph, terms=graph.terms.scatter(nodes[first], ("<" + records["iri"] + ">").gather(first)))
    now = np.arange(len(graph.terms), dtype=np.int32)
    now[nodes[first]] = moved
    is_part = np.concatenate([is_part, np.zeros(len(graph.terms) - len(is_part), bool)])
    is_part |= graph.is_blank & graph.marked(graph.o)
    graph = with_blank_nodes_named(graph, entities)

    is_minted = records["id"].str.starts_with(MINTED).to_numpy()
    for predicate, own in ((term("owl:sameAs"), ~is_minted), (DERIVED_FROM, is_minted)):
        graph = graph.stating(entities[own], predicate, now[nodes[own]]) if own.any() else graph
    kb, origins = Kb(graph, entities, is_part), None
    if reading.job.origins:
        stated = np.column_stack([merged.stated[:, :3], now[merged.stated[:, 3]]])
        origins = reified(Merged(graph, stated), records.select("publisher", record=now[nodes]))
    return kb.without(kb.mentions(excluded)), origins


def _with_names(graph: NumberedGraph, reading: Reading) -> NumberedGraph:
    """The places that had only an address."""
    if reading.unnamed.is_empty():
        return graph
    label = next(step.mapping.source.fields["label"] for step in reading.steps if step.mapping.domain == "place")
    names = {"s": "<" + pl.col("id") + ">", "p": pl.lit(f"<{route_of(label)[0]}>"), "o": text_term(pl.col("value"))}
    return graph.plus(reading.unnamed.select(**names))


def _keeping_pages(graph: NumberedGraph, records: np.ndarray) -> NumberedGraph:
    wanted = set(map(expand, _ADDRESSES))
    pages = graph.uses(name for name in graph.predicates if usual_iri(name) in wanted) & graph.marked(records)[graph.o]
    addresses, place = np.unique(graph.o[pages], return_inverse=True)
    graph, copies = graph.with_terms(graph.terms.gather(addresses))
    objects = graph.o.copy()
    objects[pages] = copies[place]
    return replace(graph, o=objects)


def _fused(
    reading: Reading, graph: NumberedGraph, records: pl.DataFrame, is_fused: np.ndarray, is_part: np.ndarray
) -> Merged:
    job, steps = reading.job, reading.job.steps
    request = Request(LINKS.to_frame(), job.rules, job.prefer)
    sides = [reading_tables(step.mapping.source) for step in steps]
    plans = plans_of(
        [replace(step.mapping, source=side, target=side) for step, side in zip(steps, sides, strict=True)], request
    )
    known = records.select("publisher", member="id", origin=reading.origins())
    members = records.select(
        "member",
        "entity",
        rank=known.with_columns(rank=request.rank(known))["rank"],
        plan=pl.col("mapping").replace_strict({step.name: number for number, step in enumerate(steps)}),
    )
    is_part = np.concatenate([is_part, np.zeros(len(graph.terms) - len(is_part), bool)])
    return merge(graph, members.filter(is_fused), is_part, plans)
