"""Fields of every kind as one table of text, in which near values have something in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.fields.cleaners import clean
from kgstem.fields.entities import Column, Entities
from kgstem.sources.description import REFERENCE
from kgstem.sources.records import DESCRIPTION_VALUES

CELL_METRES = (100, 1000, 10_000)
DAY = 86_400
ANCHORS = pl.Schema({"source": pl.String, "target": pl.String})
"""The ids of entities that are confidently linked."""


@dataclass(frozen=True)
class Described:
    """A job's entities, as the self-taught matcher reads them."""

    ids: pl.Series
    values: pl.DataFrame
    """DESCRIPTION_VALUES. A typed field's path is its name, and another entity is `<id>`."""
    is_target: np.ndarray | None = None
    """None within one source."""

    @classmethod
    def of(cls, entities: Entities) -> "Described":
        """A description leaves to the typed fields the values that they read."""
        typed = {name: column for name, column in entities.columns.items() if not column.kind.gathers}
        parts = [
            column.lines.select("row", path=pl.lit(name), value=text)
            for name, column in typed.items()
            for text in _TEXTS.get(column.kind.field.kind, _words)(column)
        ]
        read = [column.lines.select("row", "value") for column in typed.values() if "value" in column.lines]
        for name in entities.columns.keys() - typed:
            rest = entities.columns[name].lines.select(DESCRIPTION_VALUES.names())
            parts.append(rest.join(pl.concat(read), on=["row", "value"], how="anti") if read else rest)
        values = pl.concat([part.cast(DESCRIPTION_VALUES) for part in parts]).drop_nulls()
        return cls(entities.ids, values, entities.is_target if entities.linking else None)

    @classmethod
    def of_sides(cls, *sides: tuple[pl.Series, pl.DataFrame]) -> "Described":
        """From the ids and the values of one source, or of two."""
        if len(sides) == 1:
            return cls(*sides[0])
        (source, first), (target, second) = sides
        values = pl.concat([first, second.with_columns(pl.col("row") + len(source))])
        return cls(pl.concat([source, target]), values, np.repeat([False, True], [len(source), len(target)]))

    def naming(self, anchors: pl.DataFrame) -> "Described":
        """Within one source, a reference is an opaque value, equal for one entity or for two that are linked.

        Between two sources, references are left to `relations`.
        """
        values = self.values.with_columns(target=pl.col("value").str.extract(REFERENCE))
        references = values.drop_nulls("target") if self.is_target is None else values.clear()
        references = references.join(anchors.group_by("target").min(), "target", "left")
        named = references.select("row", "path", value=opaque(pl.coalesce("source", "target")))
        return replace(self, values=pl.concat([values.filter(pl.col("target").is_null()).drop("target"), named]))


def opaque(*parts: pl.Expr) -> pl.Expr:
    """A value that is only ever equal to another or not: an IRI that ends in no word."""
    return pl.concat_str(pl.lit("urn:value"), *parts, pl.lit("0"), separator=":")


def _words(column: Column) -> list[pl.Expr]:
    """Capitals and punctuation are kept, since they mark acronyms and codes."""
    return [pl.lit(clean(column.lines["value"], column.kind.field.cleaners))]


def _codes(column: Column) -> list[pl.Expr]:
    return [pl.col("norm")]


def _cells(column: Column) -> list[pl.Expr]:
    """Two grids of each size, one shifted, so that a cell's border does not part neighbours."""
    return [
        opaque(pl.lit(f"{metres}+{shift}"), *((pl.col(axis) / metres + shift).floor() + 0.0 for axis in "xyz"))
        for metres in CELL_METRES
        for shift in (0, 0.5)
    ]


def _times(column: Column) -> list[pl.Expr]:
    start, length = pl.col("start"), pl.col("end") - pl.col("start")
    day = pl.from_epoch((start + pl.col("offset").fill_null(0)).cast(pl.Int64)).dt.strftime("%Y-%m-%d")
    return [
        pl.when(length > DAY).then(day.str.head(-6)).otherwise(day),
        pl.when(length < DAY).then(opaque(start // 60)),
    ]


def _numbers(column: Column) -> list[pl.Expr]:
    number = pl.col("start")
    whole = number.cast(pl.Int64, strict=False)
    return [pl.when(number == whole).then(whole.cast(pl.String)).otherwise(number.round_sig_figs(9).cast(pl.String))]


_TEXTS: dict[str, Callable[[Column], list[pl.Expr]]] = {
    "geo": _cells,
    "time": _times,
    "number": _numbers,
    "identifier": _codes,
}
