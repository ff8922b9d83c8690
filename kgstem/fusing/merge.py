"""From records and their clusters to one entity each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.fusing.routes import Reach, walk
from kgstem.fusing.rules import Choice, choose
from kgstem.rdf.numbered import NumberedGraph, ordered_once
from kgstem.rdf.terms import term

Plan = Sequence[Choice]
_ALIASES = (term("skos:altLabel")[1:-1], term("schema:alternateName")[1:-1])


@dataclass(frozen=True)
class Merged:
    graph: NumberedGraph
    stated: np.ndarray
    """Rows of `s`, `p`, `o` and a record: each value of a fused entity, with each record that it came from."""

    def origins(self) -> pl.DataFrame:
        """Distinct and in order. The rows of one triple have one `statement`."""
        s, p, o, record = self.stated.T
        triple = s.astype(np.int64) * len(self.graph.predicates) + p
        by_triple = np.lexsort((o, triple))
        is_new = np.diff(triple[by_triple], prepend=-1).astype(bool) | np.diff(o[by_triple], prepend=-1).astype(bool)
        statement = np.cumsum(is_new) - 1
        once = ordered_once(statement, record[by_triple])
        rows = by_triple[once]
        return self.graph.spelled(s[rows], p[rows], o[rows]).with_columns(
            record=record[rows], statement=statement[once]
        )


def merge(graph: NumberedGraph, members: pl.DataFrame, is_part: np.ndarray, plans: Sequence[Plan]) -> Merged:
    """`members` has the numbers of each `member` and of its `entity`, and its `rank`.

    Unless it has each member's `plan` too, a cluster follows the first plan in which it has a time, else the last.
    """
    nodes = members["member"].to_numpy()
    choices = [choice for plan in plans for choice in plan]
    reach = walk(graph, nodes, is_part, lambda route: any(choice.leads_on(route) for choice in choices))
    values = _values(graph, reach, members, plans)
    won = _winners(values, choices)
    offered, winning = (reach.with_ancestors(rows["row"].to_numpy()) for rows in (values, won))
    dropped = reach.with_descendants(offered & ~winning & reach.own) & reach.own
    kept = reach.own & ~dropped

    graph, subjects, to_points = _separate_points(graph, won, choices)
    renamed = np.arange(len(graph.terms), dtype=np.int32)
    renamed[nodes] = members["entity"].to_numpy()
    joined = _joined_parts(graph, reach, kept, members, won)
    renamed[joined["old"].to_numpy()] = joined["new"].to_numpy()
    s, o = renamed[subjects], renamed[graph.o]
    stays = (s != o) | (graph.s == graph.o)

    agreeing = _agreeing(values, won)
    leaves = np.flatnonzero(kept & ~reach.part)
    t = np.concatenate([reach.t[leaves], agreeing["t"].to_numpy()])
    records = np.concatenate([nodes[reach.member[leaves]], agreeing["record"].to_numpy()])
    stated = np.column_stack([s[t], graph.p[t], o[t], records])[stays[t]]

    stays[reach.t[dropped]] = False
    to_points[0] = renamed[to_points[0]]
    columns = (np.concatenate([old[stays], new]) for old, new in zip((s, graph.p, o), to_points, strict=True))
    return Merged(graph.holding(*columns), stated)


def _values(graph: NumberedGraph, reach: Reach, members: pl.DataFrame, plans: Sequence[Plan]) -> pl.DataFrame:
    """The rows that hold a field's value, with the field's place among all the plans' choices."""
    routes = [(number, route) for number, route in enumerate(reach.routes) if route and route[-1] not in _ALIASES]
    member_nodes, clusters = members["member"].to_numpy(), members["entity"].to_numpy()[reach.member]
    undecided, tables, first = np.ones(len(graph.terms), bool), [], 0
    for place_of_plan, plan in enumerate(plans):
        choice, role, timed = (
            np.full(len(reach.routes), -1),
            [""] * len(reach.routes),
            np.zeros(len(reach.routes), bool),
        )
        for number, route in routes:
            for place, own in reversed(list(enumerate(plan))):
                if found := own.role(route):
                    choice[number], role[number], timed[number] = first + place, found, own.field.kind == "time"
        follows = undecided & (graph.marked(clusters[timed[reach.route] & ~reach.part]) | (plan is plans[-1]))
        if "plan" in members:
            follows = graph.marked(members.filter(plan=place_of_plan)["entity"].to_numpy())
        rows = np.flatnonzero(follows[clusters] & (choice[reach.route] >= 0) & ~reach.part)
        t, member = reach.t[rows], reach.member[rows]
        columns = {
            "row": rows,
            "t": t,
            "s": graph.s[t],
            "node": graph.o[t],
            "o": graph.terms.gather(graph.o[t]),
            "member": member_nodes[member],
            "cluster": clusters[rows],
            "rank": members["rank"].gather(member),
            "choice": choice[reach.route[rows]],
            "role": pl.Series(role, dtype=pl.String).gather(reach.route[rows]),
            "edge": reach.edge[rows],
            "own": reach.own[rows],
            "direct": reach.parent[rows] < 0,
        }
        tables.append(pl.DataFrame(columns))
        undecided, first = undecided & ~follows, first + len(plan)
    values = pl.concat(tables)
    # A node stands for a field's value only where nothing inside it does.
    is_node = pl.Series(graph.sizes[values["node"].to_numpy()] > 0)
    if not is_node.any():
        return values
    outer = values.filter(is_node).join(
        values.select("member", "choice", node="s"), ["member", "choice", "node"], "anti"
    )
    return pl.concat([values.filter(~is_node), outer])


def _winners(values: pl.DataFrame, choices: list[Choice]) -> pl.DataFrame:
    won = values.clear()
    for (place,), offered in sorted(values.partition_by("choice", as_dict=True).items()):
        choice = choices[place]
        kin = [other for other in range(place) if choice.family and choices[other].family == choice.family]
        leaders = won.select("member", "choice").filter(pl.col("choice").is_in(kin))["member"]
        held = _among(offered["edge"], won["edge"]) | _among(offered["member"], leaders)
        won = pl.concat([won, choose(offered.with_columns(held=held), choice).select(values.columns)])
    return won


def _among(numbers: pl.Series, others: pl.Series) -> np.ndarray:
    return np.isin(numbers.to_numpy(), others.to_numpy(), kind="table")


def _joined_parts(
    graph: NumberedGraph, reach: Reach, kept: np.ndarray, members: pl.DataFrame, won: pl.DataFrame
) -> pl.DataFrame:
    """Where one record's address gave the street and another's the postcode, make them one node."""
    rows = np.flatnonzero(kept & reach.part & (reach.parent < 0))
    clusters = members["entity"].to_numpy()[reach.member[rows]].astype(np.int64)
    group = clusters * len(reach.routes) + reach.route[rows]
    edges = pl.DataFrame({"edge": rows, "group": group, "member": reach.member[rows], "old": graph.o[reach.t[rows]]})
    edges = edges.filter(pl.col("group").is_duplicated()).join(won.select("edge", "choice"), on="edge").unique()
    edges = edges.filter(
        (pl.len() == pl.col("choice").n_unique()).over("group"),
        (pl.col("edge").n_unique() == pl.col("member").n_unique()).over("group"),
    )
    return edges.select("old", new=pl.col("old").min().over("group"))


def _separate_points(
    graph: NumberedGraph, won: pl.DataFrame, choices: list[Choice]
) -> tuple[NumberedGraph, np.ndarray, np.ndarray]:
    """Coordinates that several records state directly would mix on one entity, so each point gets a node.

    The graph with those nodes, the subject that each triple then has, and the triples that lead to the points.
    """
    places = [place for place, choice in enumerate(choices) if choice.rule == "all"]
    direct = won.filter(pl.col("choice").is_in(places), pl.col("role") != "value", "direct")
    direct = direct.filter(pl.col("member").n_unique().over("cluster") > 1)
    if direct.is_empty():
        return graph, graph.s, np.zeros((3, 0), np.int32)
    owners, point = np.unique(direct["member"].to_numpy(), return_inverse=True)
    graph, points = graph.with_terms(pl.Series([f"_:point{number}" for number in range(len(owners))]))
    graph, location = graph.with_predicate(term("geo:location"))
    subjects = graph.s.copy()
    subjects[direct["t"].to_numpy()] = points[point]
    return graph, subjects, np.array([owners, np.full(len(owners), location), points])


def _agreeing(values: pl.DataFrame, won: pl.DataFrame) -> pl.DataFrame:
    """Winning triples, with each record that lost but has the very same value."""
    same = ["cluster", "choice", "node", "role"]
    lost = values.select(*same, record="member").filter(~_among(values["row"], won["row"]))
    return won.select(*same, "t", "own").filter("own").join(lost, on=same).select("t", "record")
