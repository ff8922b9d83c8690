"""Fields of every kind as one table of text, in which near values have something in common."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from kgstem.fields.kind import Kind
from kgstem.sources.records import DESCRIPTION_VALUES

CELL_METRES = (100, 1000, 10_000)
DAY = 86_400


@dataclass(frozen=True)
class Described:
    ids: pl.Series
    values: pl.DataFrame
    """DESCRIPTION_VALUES. A typed field's path is its name."""


def describe_entities(ids: pl.Series, kinds: dict[str, Kind], lines: dict[str, pl.DataFrame]) -> Described:
    """From each field's parsed lines. A description leaves to the typed fields the values that they read."""
    gathered = [name for name, kind in kinds.items() if kind.field.kind == "description"]
    typed = {name: lines[name] for name in kinds if name not in gathered}
    parts = [
        own.select("row", path=pl.lit(name), value=text)
        for name, own in typed.items()
        for text in _TEXTS.get(kinds[name].field.kind, _words)()
    ]
    for name in gathered:
        rest = lines[name].select(DESCRIPTION_VALUES.names())
        for own in typed.values():
            rest = rest.join(own, on=["row", "value"], how="anti") if "value" in own else rest
        parts.append(rest)
    return Described(ids, pl.concat([part.cast(DESCRIPTION_VALUES) for part in parts]).drop_nulls().unique())


def opaque(*parts: pl.Expr) -> pl.Expr:
    """A value that is only ever equal to another or not: an IRI that ends in no word."""
    return pl.concat_str(pl.lit("urn:value"), *parts, pl.lit("0"), separator=":")


def _words() -> list[pl.Expr]:
    return [pl.col("norm")]


def _cells() -> list[pl.Expr]:
    """Two grids of each size, one shifted, so that a cell's border does not part neighbours."""
    return [
        opaque(pl.lit(f"{metres}+{shift}"), *((pl.col(axis) / metres + shift).floor() + 0.0 for axis in "xyz"))
        for metres in CELL_METRES
        for shift in (0, 0.5)
    ]


def _times() -> list[pl.Expr]:
    start, length = pl.col("start"), pl.col("end") - pl.col("start")
    day = pl.from_epoch((start + pl.col("offset").fill_null(0)).cast(pl.Int64)).dt.strftime("%Y%m%d")
    return [
        pl.when(length > DAY).then(day.str.head(-4)).otherwise(day),
        pl.when(length < DAY).then(opaque(start // 60)),
    ]


def _numbers() -> list[pl.Expr]:
    """Small whole numbers count things or years, and are equal or not. Others are measurements."""
    number = pl.col("start")
    counted = (number == number.round()) & number.is_between(0, 9999)
    rounded = (opaque(pl.lit(digits), number.round_sig_figs(digits)) for digits in (2, 3, 9))
    return [pl.when(counted).then(number.cast(pl.Int64, strict=False)), *(pl.when(~counted).then(r) for r in rounded)]


_TEXTS: dict[str, Callable[[], list[pl.Expr]]] = {"geo": _cells, "time": _times, "number": _numbers}
