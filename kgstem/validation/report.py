"""Failures grouped by cause."""

from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from kgstem.mapping.names import compact, local_name
from kgstem.mapping.paths import to_sparql
from kgstem.validation.shapes import Shapes

EXAMPLE_CHARACTERS = 100
_SEVERITIES = ["Violation", "Warning", "Info"]


@dataclass(frozen=True)
class Cause:
    severity: str
    message: str
    path: str | None
    constraints: list[str]
    count: int
    """How many nodes fail."""
    examples: list[dict[str, str | None]]
    """`node` and, where one is to blame, its `value`. A blank node comes with the IRI that it is `part_of`."""


@dataclass(frozen=True)
class Validation:
    checked: int
    """How many nodes the shapes target."""
    causes: list[Cause]

    @property
    def conforms(self) -> bool:
        """No violations. Warnings do not count."""
        return not self.count("Violation")

    def count(self, severity: str) -> int:
        return sum(cause.count for cause in self.causes if cause.severity == severity)

    def to_dict(self) -> dict[str, Any]:
        return {
            "conforms": self.conforms,
            "violations": self.count("Violation"),
            "warnings": self.count("Warning"),
            **asdict(self),
        }

    def __str__(self) -> str:
        lines = []
        for cause in self.causes:
            lines.append(f"{cause.severity} × {cause.count:,}: {cause.message}")
            for example in cause.examples:
                node = f"in {example['part_of']}" if example["part_of"] else example["node"]
                value = example["value"] if example["value"] != example["node"] else None
                lines.append(f"  {node}  {value or ''}".rstrip())
        violations, warnings = self.count("Violation"), self.count("Warning")
        totals = f"Nodes checked: {self.checked:,}. Violations: {violations:,}. Warnings: {warnings:,}."
        return "\n".join([*lines, *([""] if lines else []), totals])


def group_causes(failures: pl.DataFrame, shapes: Shapes, triples: pl.DataFrame, examples: int) -> list[Cause]:
    """Failures with one severity, path and message have one cause. The gravest and commonest come first."""
    if "message" not in failures.columns:
        failures = failures.with_columns(message=pl.lit(None, pl.String))
    groups: dict[tuple[str, str, str | None], list[pl.DataFrame]] = {}
    for (shape, constraint, message), rows in _with_owners(failures, triples).group_by(
        "shape", "constraint", "message"
    ):
        groups.setdefault(describe(shapes, shape, constraint, message), []).append(rows)
    causes = []
    for key, parts in groups.items():
        rows = pl.concat(parts)
        nodes = rows.sort(pl.coalesce("part_of", "focus"), "value", "focus").unique(
            "focus", keep="first", maintain_order=True
        )
        shown = nodes.head(examples).select("part_of", node="focus", value=pl.col("value").str.head(EXAMPLE_CHARACTERS))
        causes.append(Cause(*key, sorted(rows["constraint"].unique()), nodes.height, shown.to_dicts()))
    return sorted(
        causes, key=lambda cause: ([*_SEVERITIES, cause.severity].index(cause.severity), -cause.count, cause.message)
    )


def describe(shapes: Shapes, shape: str, constraint: str, message: str | None) -> tuple[str, str, str | None]:
    """A failure's severity, message and path."""
    path = shapes.path_of(shape)
    path_text = to_sparql(path, compact) if path else None
    parameters = [value for value in shapes.values(shape, constraint) if not value.startswith("_:")]
    rule = " ".join([f"sh:{constraint}", *(compact(v[1:-1]) if v[0] == "<" else shapes.text[v] for v in parameters)])
    subject = path_text or (f"A node of {compact(shape[1:-1])}" if shape[0] == "<" else "A node")
    message = message or shapes.first_text(shape, "message") or f"{subject} fails {rule}."
    return local_name(shapes.first_text(shape, "severity") or "Violation"), message, path_text


def _with_owners(failures: pl.DataFrame, triples: pl.DataFrame) -> pl.DataFrame:
    """A blank node's name means nothing to the user, so find the nearest IRI that leads to it."""
    parents = triples.filter(pl.col("o").str.starts_with("_:")).group_by(part_of="o").agg(parent=pl.col("s").min())
    failures = failures.with_columns(part_of="focus")
    for _ in range(4):
        failures = (
            failures.join(parents, on="part_of", how="left")
            .with_columns(part_of=pl.coalesce("parent", "part_of"))
            .drop("parent")
        )
    found = pl.col("part_of").str.starts_with("<") & (pl.col("part_of") != pl.col("focus"))
    return failures.with_columns(part_of=pl.when(found).then("part_of"))
