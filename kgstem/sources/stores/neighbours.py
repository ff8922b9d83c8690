"""All the triples of the selected graphs, or only those near some entities."""

from collections.abc import Iterator, Sequence

import polars as pl

from kgstem import progress
from kgstem.mapping.paths import Chain, Inverse, Repeat
from kgstem.sources.description import MAX_FAN_OUT
from kgstem.sources.stores.crawl import crawl
from kgstem.sources.stores.graphs import Graphs
from kgstem.sources.stores.paths import ANY
from kgstem.sparql.paging import Select, select_batches
from kgstem.sparql.terms import values
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS, TYPE

WHOLE_READ_TRIPLES = 500_000
"""A store with no more than this is read whole, which is quicker than a walk and leaves nothing out."""
MAX_INCOMING = 1_000
MAX_NODES_PER_ENTITY = 200
_ONWARD = Repeat(ANY, "*")


def is_small(graphs: Graphs) -> bool:
    return not graphs.store.exists(f"SELECT ?s {{ {graphs.selected('?s ?p ?o')} }} OFFSET {WHOLE_READ_TRIPLES} LIMIT 1")


def triples_near(graphs: Graphs, entities: pl.Series, steps: int) -> Iterator[pl.DataFrame]:
    """At least those within some steps: forwards from every node, and backwards into those that are no hubs."""
    seen = frontier = lone = entities.alias("node")
    # One step more tells a node from an IRI of which the store says nothing.
    for step in range(steps + 1):
        outgoing = crawl(graphs, frontier, [_ONWARD], past_iris=False)
        yield outgoing
        if step == steps:
            return
        incoming = crawl(graphs, _no_hubs(graphs, lone), [Chain((Repeat(Inverse(ANY), "+"), _ONWARD))], False)
        yield incoming
        reached = pl.concat([_ends(outgoing, "subject", "object"), _ends(incoming, "object", "subject")])
        reached = reached.filter(~reached.is_in(seen.implode()))
        frontier, lone = reached.unique(), reached.filter(reached.is_unique())
        seen = pl.concat([seen, frontier])
        if len(seen) > MAX_NODES_PER_ENTITY * max(len(entities), 100):
            progress.note(f"{graphs.store.name} is densely linked, so only {step + 1} of {steps} steps are read.")
            return


def _ends(triples: pl.DataFrame, here: str, there: str) -> pl.Series:
    edges = triples.filter(~pl.col("literal"), ~pl.col("predicate").is_in([TYPE, SAME_AS, DIFFERENT_FROM]))
    edges = edges.unique([here, "predicate", there]).filter(pl.len().over(here, "predicate") <= MAX_FAN_OUT)
    return edges.filter(~pl.col(there).str.starts_with("_:"))[there].alias("node")


def _no_hubs(graphs: Graphs, nodes: pl.Series) -> pl.Series:
    def hubs(some: Sequence[str]) -> Select:
        incoming = f"{values('?o', some)} {graphs.anywhere('?s ?p ?o')}"
        return Select.of("?o", f"SELECT ?o {{ {incoming} }} GROUP BY ?o HAVING(COUNT(*) > {MAX_INCOMING})")

    nodes = graphs.addressable(nodes)
    found = [hub for _, rows in select_batches(graphs.store, nodes.to_list(), hubs) for hub in rows["o"]]
    return nodes.filter(~nodes.is_in(found))
