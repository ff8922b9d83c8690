"""Takes out of a KB what violates the shapes, and as little else as it can."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.building.assembling import Kb
from kgstem.errors import KgstemError
from kgstem.fusing.routes import usual_iri
from kgstem.rdf.terms import lexical
from kgstem.validation.report import Validation, describe, group_causes
from kgstem.validation.shapes import Shapes
from kgstem.validation.validator import Validator

MAX_ROUNDS = 12
VIOLATIONS = pl.Schema(dict.fromkeys(("left out", "node", "value", "problem"), pl.String))
_ALL_CHECKED_AGAIN = 300_000


@dataclass(frozen=True)
class Conformed:
    kb: Kb
    validation: Validation
    """Of the KB as it is now, so without violations."""
    violations: pl.DataFrame


def conform(kb: Kb, validator: Validator | None) -> Conformed:
    """What is taken out may leave another node short of a value, so its surroundings are checked again."""
    if validator is None:
        return Conformed(kb, Validation(0, []), VIOLATIONS.to_frame())
    checked, failures = validator.check(kb.graph)
    found, warnings = [VIOLATIONS.to_frame()], failures.clear()
    for _ in range(MAX_ROUNDS):
        failures = _described(failures, validator.shapes)
        warnings = pl.concat([warnings, failures.filter(~pl.col("violates")).select(warnings.columns)], how="diagonal")
        if (violations := failures.filter("violates")).is_empty():
            warnings = warnings.filter(kb.graph.sizes[kb.graph.numbers(warnings["focus"])] > 0).unique()
            causes = group_causes(warnings, validator.shapes, kb.graph.to_frame().clear(), examples=3)
            return Conformed(kb, Validation(checked, causes), pl.concat(found).unique().sort(pl.all()))
        dropped, report = _blamed(kb, violations, validator.shapes)
        touched, kb = kb.graph.s[dropped], kb.without(dropped)
        found.append(report)
        failures = validator.check(kb.graph, _around(kb, touched) if len(dropped) > _ALL_CHECKED_AGAIN else None)[1]
    raise KgstemError(f"Nothing was changed. No part of the KB fits the shapes: {violations['problem'][0]}")


def _described(failures: pl.DataFrame, shapes: Shapes) -> pl.DataFrame:
    keys = [name for name in ("shape", "constraint", "message") if name in failures]
    kinds = failures.select(keys).unique()
    said = [
        describe(shapes, row["shape"], row["constraint"], row.get("message")) for row in kinds.iter_rows(named=True)
    ]
    violates = pl.Series([severity == "Violation" for severity, _, _ in said], dtype=pl.Boolean)
    kinds = kinds.with_columns(violates=violates, problem=pl.Series([text for _, text, _ in said], dtype=pl.String))
    return failures.join(kinds, keys, nulls_equal=True)


def _blamed(kb: Kb, violations: pl.DataFrame, shapes: Shapes) -> tuple[np.ndarray, pl.DataFrame]:
    """A bad value goes alone. So do the properties that made a node a shape's target. Failing that, the node goes."""
    graph, owners = kb.graph, kb.owners
    focus, value = (graph.numbers(violations[end].fill_null("")) for end in ("focus", "value"))
    width = np.int64(len(graph.terms))
    near = np.flatnonzero(graph.marked(owners[focus])[owners[graph.s]])
    keys, wanted = owners[graph.s[near]] * width + graph.o[near], owners[focus] * width + value
    is_value = (value >= 0) & (value != focus) & np.isin(wanted, keys)
    dropped = np.zeros(len(graph.s), bool)
    dropped[near[np.isin(keys, wanted[is_value])]] = True
    is_settled = is_value.copy()
    for shape in violations["shape"].unique():
        targeting = {usual_iri(predicate) for predicate in _targeting(shapes, shape)}
        stating = graph.uses(name for name in graph.predicates if usual_iri(name) in targeting)
        rows = (violations["shape"] == shape).to_numpy() & ~is_value & graph.marked(graph.s[stating])[focus]
        dropped |= stating & graph.marked(focus[rows])[graph.s]
        is_settled |= rows
    dropped |= kb.mentions(focus[~is_settled])
    is_entity = graph.marked(kb.nodes)[focus]
    what = np.where(is_settled, "value", np.where(is_entity, "entity", "node"))
    report = violations.select(
        pl.Series("left out", what),
        node=lexical(pl.lit(graph.terms.gather(owners[focus]))),
        value=pl.when(pl.Series(is_value)).then(lexical(pl.col("value"))),
        problem="problem",
    )
    return dropped, report


def _targeting(shapes: Shapes, shape: str) -> list[str]:
    holders = [shape, *(node for node in shapes.targeted() if shape in shapes.values(node, "property"))]
    return [predicate for node in holders for predicate in shapes.values(node, "targetSubjectsOf")]


def _around(kb: Kb, nodes: np.ndarray) -> np.ndarray:
    graph, marked = kb.graph, kb.graph.marked(nodes)
    for _ in range(3):
        marked[graph.s[marked[graph.o]]] = True
    marked[graph.o[marked[graph.s]]] = True
    return np.flatnonzero(marked)
