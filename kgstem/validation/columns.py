"""The common part of SHACL Core, checked a column at a time. pySHACL takes whatever this does not cover."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kgstem.mapping.paths import predicates_of
from kgstem.rdf.terms import term
from kgstem.validation import literals
from kgstem.validation.data import Data
from kgstem.validation.order import in_order
from kgstem.validation.shapes import TARGETS, Shapes

FAILURES = pl.Schema({"shape": pl.String, "constraint": pl.String, "focus": pl.String, "value": pl.String})
_COUNTS = ("minCount", "maxCount", "minLength", "maxLength")
_PAIRED = ("lessThan", "lessThanOrEquals", "disjoint")
_LISTS, _NESTED = ("or", "and"), ("not", "node", "property")
CONSTRAINTS = {
    *_COUNTS,
    *_PAIRED,
    *_LISTS,
    *_NESTED,
    *literals.BOUNDS,
    "datatype",
    "nodeKind",
    "class",
    "pattern",
    "in",
    "hasValue",
}
_PASSIVE = {
    *TARGETS,
    "path",
    "flags",
    "message",
    "severity",
    "deactivated",
    "name",
    "description",
    "order",
    "group",
    "defaultValue",
}
MAX_DEPTH = 32


def needed_predicates(shapes: Shapes) -> set[str] | None:
    """The predicates that the shapes look at, or None if they use something that only pySHACL checks."""
    if any(term("sh:ConstraintComponent") in node.get(term("rdf:type"), ()) for node in shapes.nodes.values()):
        return None
    needed = {term("rdf:type")[1:-1], term("rdfs:subClassOf")[1:-1]}
    level = set(shapes.targeted())
    for _ in range(MAX_DEPTH):
        inner: set[str] = set()
        for shape in level:
            needed |= (predicates_of(path) or set()) if (path := shapes.path_of(shape)) else set()
            for name, values in shapes.nodes.get(shape, {}).items():
                if not all(_is_covered(shapes, shape, name, value) for value in values):
                    return None
                if name in (*_PAIRED, "targetSubjectsOf", "targetObjectsOf"):
                    needed |= {value[1:-1] for value in values}
                inner |= set(values) if name in _NESTED else set()
                inner |= {item for head in values for item in shapes.items(head)} if name in _LISTS else set()
        if not inner:
            return needed
        level = inner
    return None  # A shape refers to itself.


def _is_covered(shapes: Shapes, shape: str, name: str, value: str) -> bool:
    probe = pl.DataFrame({"term": [value]})
    if name in _COUNTS:
        return shapes.text[value].isdecimal()
    if name in literals.BOUNDS:
        return probe.select(literals.NUMBER).item() is not None
    if name == "property":  # Failures inside a property shape's own properties would belong to another focus.
        return not shapes.values(shape, "path")
    if name == "datatype":
        return value[1:-1] in literals.SPELLINGS
    if name == "pattern":
        return probe.select(literals.TERM.str.contains(_pattern(shapes, shape, value), strict=False)).item() is not None
    return name.startswith("<") or name in CONSTRAINTS | _PASSIVE


def _pattern(shapes: Shapes, shape: str, value: str) -> str:
    flags = shapes.first_text(shape, "flags")
    return (f"(?{flags})" if flags else "") + shapes.text[value]


def focus_nodes(shapes: Shapes, shape: str, data: Data) -> pl.Series:
    found = []
    for kind, value in shapes.targets(shape):
        if kind in ("targetSubjectsOf", "targetObjectsOf"):
            found.append(data.edges(value)["s" if kind == "targetSubjectsOf" else "o"])
        else:
            found.append(data.instances(value) if kind == "targetClass" else data.numbers([value]))
    nodes = pl.concat(found)
    return (nodes if data.focus is None else nodes.filter(np.isin(nodes.to_numpy(), data.focus))).unique()


def check(shapes: Shapes, data: Data) -> pl.DataFrame:
    """FAILURES, with terms as text."""
    found = [FAILURES.to_frame()]
    for target in shapes.targeted():
        for shape, constraint, pairs in _Checker(shapes, data).failures(target, focus_nodes(shapes, target, data)):
            terms = {end: data.terms.gather(pairs[end]) for end in ("focus", "value")}
            found.append(
                pl.DataFrame(terms)
                .with_columns(shape=pl.lit(shape), constraint=pl.lit(constraint))
                .select(FAILURES.names())
            )
    return pl.concat(found)


class _Checker:
    def __init__(self, shapes: Shapes, data: Data) -> None:
        self.shapes, self.data = shapes, data

    def failures(self, shape: str, focus: pl.Series) -> Iterator[tuple[str, str, pl.DataFrame]]:
        """The shape, the constraint and the pairs of focus and value, for each constraint that something fails."""
        if focus.is_empty() or self.shapes.first_text(shape, "deactivated") == "true":
            return
        pairs = self.data.values(focus, self.shapes.path_of(shape))
        nodes = pairs["value"].unique()
        for name, parameters in self.shapes.nodes.get(shape, {}).items():
            for parameter in parameters if name in CONSTRAINTS else ():
                if name == "property":
                    yield from self.failures(parameter, nodes)
                    continue
                if name in ("minCount", "maxCount", "hasValue"):
                    wrong = self._miscounted(name, parameter, focus, pairs)
                elif name in _PAIRED:
                    wrong = self._clashing(name, parameter, pairs)
                else:
                    wrong = pairs.filter(pl.col("value").is_in(self._rejected(shape, name, parameter, nodes).implode()))
                if wrong.height:
                    yield shape, name, wrong

    def _miscounted(self, name: str, parameter: str, focus: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
        if name == "hasValue":
            pairs = pairs.filter(pl.col("value").is_in(self.data.numbers([parameter]).implode()))
        limit = 1 if name == "hasValue" else int(self.shapes.text[parameter])
        counts = focus.to_frame("focus").join(pairs.group_by("focus").len(), on="focus", how="left").fill_null(0)
        wrong = counts.filter(pl.col("len") > limit if name == "maxCount" else pl.col("len") < limit)
        return wrong.select("focus").with_columns(value=pl.lit(None, pl.UInt32))

    def _clashing(self, name: str, predicate: str, pairs: pl.DataFrame) -> pl.DataFrame:
        if name == "disjoint":
            return pairs.join(self.data.edges(predicate), left_on=["focus", "value"], right_on=["s", "o"], how="semi")
        both = pairs.join(self.data.edges(predicate), left_on="focus", right_on="s")
        lesser, greater = (self.data.terms.gather(both[end]) for end in ("value", "o"))
        return both.filter(~in_order(lesser, greater, strictly=name == "lessThan")).drop("o")

    def _rejected(self, shape: str, name: str, parameter: str, nodes: pl.Series) -> pl.Series:
        if name in ("node", "and"):
            inner = [parameter] if name == "node" else self.shapes.items(parameter)
            return pl.concat([nodes.clear(), *(self._failing(part, nodes) for part in inner)])
        if name == "or":
            for option in self.shapes.items(parameter):
                nodes = self._failing(option, nodes)
            return nodes
        if name in ("not", "class"):
            allowed = self._failing(parameter, nodes) if name == "not" else self.data.instances(parameter)
            return nodes.filter(~nodes.is_in(allowed.implode()))
        passes = self.data.terms.gather(nodes).to_frame().select(self._test(shape, name, parameter).fill_null(False))
        return nodes.filter(~passes.to_series())

    def _failing(self, shape: str, nodes: pl.Series) -> pl.Series:
        """The nodes that do not conform to a shape."""
        return pl.concat([nodes.clear(), *(pairs["focus"] for _, _, pairs in self.failures(shape, nodes))]).unique()

    def _test(self, shape: str, name: str, parameter: str) -> pl.Expr:
        text = self.shapes.text[parameter]
        match name:
            case "datatype":
                return literals.has_datatype(text)
            case "nodeKind":
                return literals.has_node_kind(text)
            case "pattern":
                return literals.TEXT.str.contains(_pattern(self.shapes, shape, parameter))
            case "in":
                return literals.TERM.is_in(self.shapes.items(parameter))
            case "minLength":
                return literals.TEXT.str.len_chars() >= int(text)
            case "maxLength":
                return literals.TEXT.str.len_chars() <= int(text)
        return literals.BOUNDS[name](literals.NUMBER, float(text))
