"""IRIs for a KB's blank nodes, since a store cannot be told which blank node to change, and a digest of each entity."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.rdf.numbered import NumberedGraph
from kgstem.sources.content_ids import digests

NODES = "urn:kgstem:node:"
"""For the nodes that belong to no entity. These IRIs are not meant to last."""
MAX_PATH = 8
MAX_DEPTH = 64


def with_blank_nodes_named(graph: NumberedGraph, entities: np.ndarray) -> NumberedGraph:
    """A node is named by the way to it, as in `<entity#address>`. Equal nodes in one place become one."""
    unnamed = graph.is_blank & (graph.marked(graph.s) | graph.marked(graph.o))
    if not unnamed.any():
        return graph
    content, terms, is_entity = _content_hashes(graph), graph.terms.clone(), graph.marked(entities)
    words = pl.Series(graph.predicates).str.extract(r"([A-Za-z0-9_]*)[^A-Za-z0-9_]*$")
    same = np.arange(len(terms))

    def name(nodes: pl.DataFrame) -> None:
        numbers = nodes["o"].to_numpy()
        terms.scatter(numbers, nodes["name"])
        same[numbers] = nodes.select(pl.col("o").min().over("name")).to_series().to_numpy()
        unnamed[numbers] = False

    def name_by_content(nodes: np.ndarray) -> None:
        name(pl.DataFrame({"o": nodes, "name": content[nodes]}).with_columns(name=pl.format(f"<{NODES}{{}}>", "name")))

    name_by_content(np.flatnonzero(unnamed & ~graph.marked(graph.o)))
    for _ in range(MAX_PATH):
        t = np.flatnonzero(unnamed[graph.o] & ~unnamed[graph.s])
        if not len(t):
            break
        s, o = graph.s[t], graph.o[t]
        edges = pl.DataFrame(
            {"o": o, "owner": terms.gather(s), "word": words.gather(graph.p[t]), "content": content[o]}
        )
        owner = pl.col("owner").str.strip_suffix(">")
        is_ours = is_entity[s] | graph.is_blank[s]
        foreign = f"<{NODES}" + digests(edges["owner"].set(pl.Series(is_ours), None)) + "#"
        joint = pl.when(owner.str.contains("#")).then(pl.lit(".")).otherwise(pl.lit("#"))
        edges = edges.with_columns(stem=pl.coalesce(foreign, owner + joint))
        edges = edges.sort(pl.Series(~is_entity[s]), "stem", "word").unique("o", keep="first")
        rank = pl.col("content").rank("dense").over("stem", "word")
        suffix = pl.when(rank > 1).then(pl.format("-{}", rank)).otherwise(pl.lit(""))
        name(edges.with_columns(name=pl.concat_str("stem", "word", suffix, pl.lit(">"))))
    name_by_content(np.flatnonzero(unnamed))
    return replace(graph, terms=terms).holding(same[graph.s], graph.p, same[graph.o])


def _content_hashes(graph: NumberedGraph) -> np.ndarray:
    """For a blank node, a hash of all that hangs off it."""
    named = np.where(graph.is_blank, np.uint64(0), graph.hashes.to_numpy())
    below, hashes = graph.only(graph.is_blank[graph.s]), named
    for _ in range(MAX_DEPTH):
        before, hashes = hashes, named.copy()
        np.add.at(hashes, below.s, _mixed(below, before[below.o]))
        if np.array_equal(before, hashes):
            break
    return hashes


def _mixed(graph: NumberedGraph, objects: np.ndarray) -> np.ndarray:
    return (
        pl.Series(pl.Series(graph.predicates, dtype=pl.String).hash().to_numpy()[graph.p] ^ objects).hash().to_numpy()
    )


def owners(graph: NumberedGraph, is_part: np.ndarray) -> np.ndarray:
    """For each term, the node that it is a part of, however deep, or else itself."""
    owner = np.arange(len(graph.terms), dtype=np.int32)
    held = is_part[graph.o]
    owner[graph.o[held]] = graph.s[held]
    for _ in range(4):
        owner = owner[owner]
    return owner


def entity_digests(graph: NumberedGraph, is_part: np.ndarray, entities: np.ndarray) -> np.ndarray:
    """Of each entity's values and those of its parts, whatever the parts are called."""
    values, total = graph.only(~is_part[graph.o]), np.zeros(len(graph.terms), np.uint64)
    np.add.at(total, owners(graph, is_part)[values.s], _mixed(values, graph.hashes.to_numpy()[values.o]))
    return total[entities]
