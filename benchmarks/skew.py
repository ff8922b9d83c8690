"""Places that crowd together or share a name."""

import time
from collections.abc import Iterator

import polars as pl

import kgstem
from benchmarks.common import made_city, print_table

SIZE = 100_000


def skewed() -> Iterator[tuple[str, pl.DataFrame]]:
    city = pl.read_parquet(made_city() / "places.parquet").sort("lon", "lat").tail(SIZE)
    yield "As they come", city
    centre = {axis: middle + (pl.col(axis) * 100 % 2) / 100 for axis, middle in (("lat", 43.7), ("lon", 7.27))}
    yield "Folded into two kilometres square", city.with_columns(**centre)
    branch = pl.int_range(pl.len()) % 20 == 0
    yield (
        "5,000 of them one chain",
        city.with_columns(label=pl.when(branch).then(pl.lit("Burger Hut")).otherwise("label")),
    )
    hotels = city.head(20_000).with_columns(label=pl.lit("Hotel"), lat=43.7, lon=7.27)
    yield '20,000 of them "Hotel", at one point', pl.concat([hotels, city.slice(20_000)])


def skew_rows() -> Iterator[tuple[object, ...]]:
    for name, table in skewed():
        started = time.perf_counter()
        links = kgstem.dedupe(table, mapping="place")
        yield name, f"{time.perf_counter() - started:.1f}", f"{len(links.run.scored.pairs):,}", f"{len(links):,}"


def main() -> None:
    print_table(f"Skew, {SIZE:,} places", ("Places", "Seconds", "Candidates", "Links"), skew_rows())


if __name__ == "__main__":
    main()
