"""Which nodes of the collected triples are a side's entities, and what else is there."""

import polars as pl

from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, PropertyPath, any_of
from kgstem.sources.collection import field_paths
from kgstem.sources.index import TripleIndex, node_of
from kgstem.sources.traversal import Traversal, last_steps
from kgstem.vocabulary import TYPE


def start_at(texts: pl.Series) -> pl.DataFrame:
    value = pl.col("value")
    return texts.to_frame("value").with_row_index("row").select("row", node=node_of(value), value=value, literal=False)


def first_edges(index: TripleIndex, path: PropertyPath) -> pl.LazyFrame:
    """Every edge with which the path can begin, with the `node` and `value` of the end at which it does."""
    tables = []
    for forwards in (True, False):
        names = {predicate for predicate, backwards in last_steps(Inverse(path)) if backwards == forwards}
        edges = index.scan_all() if None in names else index.scan(filter(None, names))
        ends = {"node": "s", "value": "subject"} if forwards else {"node": "o", "value": "object"}
        tables.append(edges.filter(pl.lit(forwards) | ~pl.col("literal")).select("graph", "file", **ends))
    return pl.concat(tables)


def find_instances(index: TripleIndex, side: Side) -> pl.DataFrame:
    if side.classes:
        start = start_at(pl.Series(side.classes)).with_columns(row=pl.lit(0, pl.UInt32))
        found = Traversal(index, start).follow(Inverse(side.type_path)).filter(~pl.col("literal"))
    elif paths := field_paths(side):
        found = first_edges(index, any_of(paths)).collect()
    else:
        found = index.scan_all().select(node="s", value="subject").collect()
        # A blank node that something points to is a part of that.
        held = index.scan_all().filter(pl.col("object").str.starts_with("_:")).select(node="o")
        found = found.join(held.collect(), "node", "anti")
    return found.unique("node").select("node", "value", literal=pl.repeat(False, pl.len()))


def class_counts(index: TripleIndex, side: Side) -> dict[str, int]:
    classes = first_edges(index, Inverse(side.type_path)).filter(~pl.col("value").str.starts_with("_:"))
    return dict(classes.group_by("value").len().collect(engine="streaming").rows())


def other_classes(index: TripleIndex, found: pl.DataFrame) -> dict[str, int]:
    types = (
        index.scan([TYPE])
        .join(found.lazy().select(s="node"), "s", "anti")
        .filter(~pl.col("object").str.starts_with("_:"))
    )
    return dict(types.group_by("object").agg(pl.col("s").n_unique()).collect(engine="streaming").rows())
