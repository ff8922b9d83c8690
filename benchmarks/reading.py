"""Time and memory of reading made places into records, for each kind of source, each in a process of its own."""

import gzip
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyoxigraph

from benchmarks.common import print_table
from kgstem import sources
from kgstem.mapping import load_mapping
from kgstem.vocabulary import PREFIXES, TYPE

PLACES = 50_000
OTHER_TRIPLES = 10_000_000
GEO, SCHEMA = PREFIXES["geo"], PREFIXES["schema"]


def made_places(first: int, count: int) -> pl.DataFrame:
    number = pl.int_range(first, first + count)
    return pl.select(
        id=pl.format("http://example.org/place/{}", number.hash()),
        label=pl.format("Place number {}", number),
        lat=43 + number % 9973 / 10_000,
        lon=7 + number % 9967 / 10_000,
        address=pl.format("{} Long Street", number % 500),
    )


def as_ntriples(places: pl.DataFrame, kind: str = "Place") -> bytes:
    statements = [
        pl.format(f"<{{}}> <{TYPE}> <{SCHEMA}{kind}> .\n", "id"),
        pl.format(f'<{{}}> <{SCHEMA}name> "{{}}" .\n', "id", "label"),
        pl.format(f'<{{}}> <{SCHEMA}address> "{{}}" .\n', "id", "address"),
        pl.format(f'<{{}}> <{GEO}lat> "{{}}" .\n', "id", "lat"),
        pl.format(f'<{{}}> <{GEO}long> "{{}}" .\n', "id", "lon"),
    ]
    return places.select(pl.concat_str(statements).str.join("")).item().encode()


def write_sources(folder: Path) -> Iterator[Path]:
    places = made_places(0, PLACES)
    lines = as_ntriples(places)
    contents = {"places.nt": lines, "places.nt.gz": gzip.compress(lines, 6), "places.csv": places.write_csv().encode()}
    for ending in ("ttl", "rdf", "jsonld"):
        triples = pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_TRIPLES)
        syntax = pyoxigraph.RdfFormat.from_extension(ending)
        contents[f"places.{ending}"] = pyoxigraph.serialize(triples, format=syntax, prefixes=PREFIXES) or b""
    for name, content in contents.items():
        (folder / name).write_bytes(content)
        yield folder / name
    places.write_parquet(folder / "places.parquet")
    yield folder / "places.parquet"


def write_dump(path: Path) -> Path:
    """Ten places after many other things that use the same properties."""
    with path.open("wb") as dump:
        for first in range(10, OTHER_TRIPLES // 5, 100_000):
            dump.write(as_ntriples(made_places(first, 100_000), "Person"))
        dump.write(as_ntriples(made_places(0, 10)))
    return path


def measure(path: Path, as_graph: bool) -> tuple[str, float, float, str]:
    source: object = path
    if as_graph:
        import rdflib

        source = rdflib.Graph().parse(path)
    side = load_mapping("place").source
    wall, cpu = time.perf_counter(), time.process_time()
    count = len(sources.read(source, side).ids)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
    return f"{count:,}", wall, cpu, f"{peak:,}"


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for path in write_sources(folder):
            yield path.name, *pool.apply(measure, (path, False))
        yield "rdflib.Graph, already loaded", *pool.apply(measure, (folder / "places.nt", True))
        yield f"among {OTHER_TRIPLES:,} other triples", *pool.apply(measure, (write_dump(folder / "dump.nt"), False))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ("Source", "Entities", "Seconds", "CPU seconds", "Peak MB")
        print_table("Reading places with five triples each", header, rows(Path(folder)))


if __name__ == "__main__":
    main()
