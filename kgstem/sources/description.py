"""Descriptions: the values within a few steps of each entity, and the paths that lead to them."""

from collections.abc import Sequence

import polars as pl

from kgstem.sources.records import DESCRIPTION_VALUES
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS, TYPE

MAX_FAN_OUT = 100
"""A property with more values than this is a collection, and describes nothing."""
MAX_SHARED_FAN_OUT = 12
"""The same for a node that several entities reach, since each of them gets a copy."""
REFERENCE = r"^<(\S+)>$"
"""Matches a value that stands for another entity."""
IRI = r"^(https?://|urn:|mailto:)\S+$"
_HOST = r"^https?://([^/\s]+)/\S+$"


def gather_apart(triples: pl.DataFrame, ids: pl.Series, depth: int, classes: Sequence[str]) -> pl.DataFrame:
    """Describe the entities of these classes as if there were no others, and the others likewise, with references."""
    if not classes:
        return gather(triples, ids, depth)
    typed = triples.filter(pl.col("predicate") == TYPE, pl.col("object").is_in(classes))["subject"]
    apart = ids.is_in(typed.implode())
    groups = ((~apart, ids.filter(apart)), (apart, None))
    found = ((gather(triples, ids.filter(own), depth, others), own.arg_true()) for own, others in groups)
    return pl.concat(values.with_columns(row=rows.gather(values["row"])) for values, rows in found)


def gather(triples: pl.DataFrame, ids: pl.Series, depth: int, others: pl.Series | None = None) -> pl.DataFrame:
    """Walk from every entity at once. A path is in SPARQL syntax, such as `^<created>/<by>/<name>`.

    Values are literals, the entity's classes, IRIs of which the source says nothing more, IRIs of nodes that
    several entities reach, and directly related entities, as `<id>`. The walk never enters another entity or a
    node that belongs to one, and never goes backwards out of a shared node. It enters `others`, and notes them
    as `<id>` too.
    """
    entities = ids.alias("node").to_frame().with_row_index("row")
    edges = _edges(triples, ids)
    frontier = entities.with_columns(path=pl.lit(""), shared=False, tied=False)
    visited = entities
    owned = entities["node"].clear()
    classes = triples.filter(pl.col("predicate") == TYPE).join(entities, left_on="subject", right_on="node")
    found = [classes.select("row", path=pl.lit(f"/<{TYPE}>"), value="object")]
    for _ in range(depth):
        if frontier.is_empty():
            break
        steps = (
            frontier.join(edges, on="node")
            .filter(~pl.col("shared") | pl.col("from_shared"))
            .select("row", pl.col("path") + pl.col("step"), "to", "kind", "backward", tied=_ties())
        )
        found.append(_values(steps, ids))
        if others is not None:
            met = steps.filter(pl.col("to").is_in(others.implode()))
            found.append(met.select("row", "path", value="<" + pl.col("to") + ">"))
        reached = _enter(steps.filter(pl.col("kind") == "node"), visited, owned)
        visited = pl.concat([visited, reached.select("row", "node")])
        hubs = visited.filter(pl.col("node").is_duplicated())["node"].unique()
        frontier = reached.with_columns(shared=pl.col("node").is_in(hubs.implode()))
        owned = pl.concat([owned, frontier.filter(~pl.col("shared"), "tied")["node"]])
        found.append(frontier.filter("shared").select("row", "path", value="node"))
    value = pl.col("value")
    return (
        pl.concat(found)
        .filter(value.str.strip_chars() != "", ~value.str.starts_with("_:"), ~_is_own_node(triples, ids))
        .with_columns(pl.col("path").str.slice(1))
        .unique()
        .cast(DESCRIPTION_VALUES)
    )


def _values(steps: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The steps that end a path. An IRI made from the entity's own is a node of that entity, however empty."""
    to, own = pl.col("to"), pl.lit(ids).gather(pl.col("row"))
    made_from_own = (to == own) | to.str.starts_with(own + "/") | to.str.starts_with(own + "#")
    value = pl.when(pl.col("kind") == "entity").then("<" + to + ">").otherwise(to)
    return steps.filter(
        pl.col("kind") != "node", pl.when(pl.col("kind") == "entity").then(to != own).otherwise(~made_from_own)
    ).select("row", "path", value=value)


def _is_own_node(triples: pl.DataFrame, ids: pl.Series) -> pl.Expr:
    """A code for one entity alone, on a host where the source mints its nodes: a node, though an empty one."""
    subjects = triples["subject"].unique()
    hosts = subjects.filter(~subjects.is_in(ids.implode())).str.extract(_HOST).drop_nulls().unique()
    value = pl.col("value")
    minted = value.str.extract(_HOST).is_in(hosts.implode()).fill_null(False) & value.str.contains(r"\d[^/]*/?$")
    return minted & (pl.col("row").n_unique().over("value") == 1)


def _ties() -> pl.Expr:
    """Whether a node hangs on the entity, rather than merely being mentioned by it."""
    return pl.col("tied") | pl.col("backward") | pl.col("points_to_entity")


def _edges(triples: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """Every step that a walk may take from `node`, to a `value`, an `entity` or another `node`."""
    facts = (
        triples.filter(~pl.col("predicate").is_in([SAME_AS, DIFFERENT_FROM]))
        .select("subject", "predicate", "object", "literal")
        .unique()
    )
    described = facts["subject"].unique().implode()
    facts = facts.filter(pl.col("predicate") != TYPE)
    inner = ~pl.col("literal") & pl.col("object").is_in(described)
    pointing = facts.filter(~pl.col("literal"), pl.col("object").is_in(ids.implode()))["subject"].implode()
    forward = facts.select(node="subject", step="/<" + pl.col("predicate") + ">", to="object", inner=inner)
    backward = facts.filter(inner).select(node="object", step="/^<" + pl.col("predicate") + ">", to="subject")
    kind = (
        pl.when(~pl.col("inner"))
        .then(pl.lit("value"))
        .when(pl.col("to").is_in(ids.implode()))
        .then(pl.lit("entity"))
        .otherwise(pl.lit("node"))
    )
    return (
        pl.concat([forward.with_columns(backward=False), backward.with_columns(inner=True, backward=True)])
        .with_columns(kind=kind, fan_out=pl.len().over("node", "step"), points_to_entity=pl.col("to").is_in(pointing))
        .filter(pl.col("fan_out") <= MAX_FAN_OUT)
        .with_columns(
            from_shared=~pl.col("backward") & (pl.col("kind") != "entity") & (pl.col("fan_out") <= MAX_SHARED_FAN_OUT)
        )
    )


def _enter(steps: pl.DataFrame, visited: pl.DataFrame, owned: pl.Series) -> pl.DataFrame:
    """The nodes that are new to each entity and open to it."""
    node = pl.col("node")
    return (
        steps.rename({"to": "node"})
        .join(visited, on=["row", "node"], how="anti")
        .filter(~node.is_in(owned.implode()), ~(pl.col("backward") & node.is_in(visited["node"].implode())))
        # One path to each node, forward if there is one: `^` sorts after `<`.
        .group_by("row", "node")
        .agg(pl.col("path").min(), pl.col("tied").any())
    )
