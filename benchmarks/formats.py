"""Time of each link format, and of evaluating, validating and fusing, on made places at two sizes."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

import kgstem
from benchmarks.common import print_table
from benchmarks.reading import as_ntriples, made_places
from kgstem.links import Links, read_gold, read_links, write_links
from kgstem.links.delimited import read_table
from kgstem.links.formats import FORMATS

LINK_COUNT = 100_000
SIZES = (30_000, 300_000)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def made_links(count: int) -> Links:
    """Each of the first places with one of the next."""
    pairs = pl.DataFrame({"source": made_places(0, count)["id"], "target": made_places(count, count)["id"]})
    return Links(pairs.with_columns(score=1 - pl.int_range(count) / count / 2, reason=pl.lit("matched")))


def formats(folder: Path) -> Iterator[tuple[object, ...]]:
    links = made_links(LINK_COUNT)
    for ending in (ending for ending, known in FORMATS.items() if known.writable):
        path = folder / f"links{ending}"
        written = seconds(partial(write_links, links, path))
        yield ending, written, seconds(partial(read_links, path)), f"{path.stat().st_size / 1e6:.0f}"


def jobs(folder: Path, size: int) -> dict[str, float]:
    """A third of the places have a duplicate."""
    places, links = made_places(0, size), made_links(size // 3)
    source, table, found, gold = (folder / name for name in ("places.nt", "places.csv", "links.nt", "gold.csv"))
    source.write_bytes(as_ntriples(places))
    places.write_csv(table)
    write_links(links, found)
    labels = links.frame.select(sign=pl.lit("+"), a="source", b="target", weight=1.0)
    labels.write_csv(gold, include_header=False)
    return {
        "Read a CSV table": seconds(lambda: read_table(table)),
        "Read gold": seconds(lambda: read_gold(gold)),
        "evaluate": seconds(lambda: str(kgstem.evaluate(found, gold))),
        "validate": seconds(lambda: kgstem.validate(source)),
        "fuse, RDF": seconds(lambda: kgstem.fuse(source, links=found, output=folder / "fused.nt")),
        "fuse, table": seconds(lambda: kgstem.fuse(table, links=found, output=folder / "fused.csv")),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs(folder, 30)  # Imports are not timed.
        print_table(f"Link files, {LINK_COUNT:,} links", ["Format", "Write, s", "Read, s", "MB"], formats(folder))
        times = [jobs(folder, size) for size in SIZES]
        rows = ([job, *(column[job] for column in times)] for job in times[0])
        print_table("Curation", ["Job", *(f"{size:,} places, s" for size in SIZES)], rows)


if __name__ == "__main__":
    main()
