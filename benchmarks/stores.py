"""The made city from real stores, beside a bare dump and an earlier release. Whole processes.

usage: python -m benchmarks.stores [SIZE [EARLIER_PROGRAM]]      (the loaded stores are kept for the next run)
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.common import CACHE, made_city, print_table
from tests.support.programs import find_program
from tests.support.stores import running_oxigraph, running_virtuoso

ROW_CAP = 10_000
VENUES = 500
KGSTEM = [sys.executable, "-m", "kgstem"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    links: pl.DataFrame | None = None


def timed(command: list, output: Path | None = None) -> Timing:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as said:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=said).pid, 0)
        seconds = time.perf_counter() - started
        said.seek(0)
        assert status == 0, said.read().decode()
    links = pl.read_csv(output).select("source", "target").sort(pl.all()) if output else None
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6, links)


def loaded(name: str, size: int, load: Callable[[Path, Path], None]) -> Path:
    folder = CACHE / f"{name}-{size}"
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        load(unfinished, made_city(size) / "places.nt")
        unfinished.rename(folder)
    return folder


def load_oxigraph(folder: Path, file: Path) -> None:
    for words in (["load", "--file", file], ["optimize"]):
        subprocess.run([find_program("oxigraph"), *words, "--location", folder / "data"], check=True)


def load_virtuoso(folder: Path, file: Path) -> None:
    shutil.copy(file, folder)
    with running_virtuoso("virtuoso-t", folder, ROW_CAP) as server:
        server.sql("log_enable(2)", f"DB.DBA.TTLP_MT(file_open('{file.name}'), '', 'urn:city')", "checkpoint")
    (folder / file.name).unlink()


def some_venues(size: int, path: Path) -> str:
    """Writes the venues nearest to the city's first, and gives their box."""
    places = pl.read_parquet(made_city(size) / "places.parquet").drop_nulls(["lat", "lon"])
    away = pl.max_horizontal((pl.col(axis) - pl.col(axis).first()).abs() for axis in ("lat", "lon"))
    near = places.sort(away).head(VENUES).with_columns(pl.first() + "-copy")
    near.write_csv(path)
    return ",".join(str(edge(near[axis])) for edge in (min, max) for axis in ("lon", "lat"))


def rows(size: int, earlier: str | None, scratch: Path) -> Iterator[list[object]]:
    output = scratch / "links.csv"

    def run(program: list, *words: object) -> Timing:
        output.unlink(missing_ok=True)
        return timed([*program, *words, "-m", "place", "-o", output], output)

    def row(name: str, timing: Timing, other: Timing | None = None, same: Timing | None = None) -> list[object]:
        ratio = f"{timing.seconds / other.seconds:.2f}" if other else ""
        agrees = "" if same is None else "yes" if timing.links.equals(same.links) else "NO"
        return [name, f"{timing.seconds:.1f}", ratio, f"{timing.cpu_seconds:.1f}", f"{timing.gigabytes:.2f}", agrees]

    city, oxigraph = made_city(size) / "places.nt", loaded("oxigraph", size, load_oxigraph)
    virtuoso = loaded("virtuoso", size, load_virtuoso)
    yield row("N-Triples file", file := run(KGSTEM, "dedupe", city))
    with running_oxigraph(find_program("oxigraph"), oxigraph) as server:
        query = "query=CONSTRUCT WHERE { ?s ?p ?o }"
        dump = timed(["curl", "-sSf", "-H", "Accept: application/n-triples", "--data-urlencode", query, server.url])
        yield row("Bare dump of Oxigraph", dump)
        yield row("Oxigraph, against the dump", served := run(KGSTEM, "dedupe", server.url), dump, file)
        narrow = "link", scratch / "venues.csv", server.url, "--bbox=" + some_venues(size, scratch / "venues.csv")
        if before := earlier and run([earlier], *narrow):
            yield row(f"{VENUES} venues with --bbox, earlier release", before)
        yield row(f"{VENUES} venues with --bbox", run(KGSTEM, *narrow), before)
    yield row("Embedded store, against the server", run(KGSTEM, "dedupe", oxigraph / "data"), served, file)
    with running_virtuoso("virtuoso-t", virtuoso, ROW_CAP) as server:
        now = run(KGSTEM, "dedupe", server.url)
        if before := earlier and run([earlier], "dedupe", server.url):
            yield row(f"Virtuoso, {ROW_CAP:,} rows a reply, earlier release", before)
        yield row(f"Virtuoso, {ROW_CAP:,} rows a reply", now, before, file)


def main(size: int = 336_900, earlier: str | None = None) -> None:
    header = ["Source", "Seconds", "Ratio", "Client's CPU seconds", "Client's GB", "The file's links"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(f"{size:,} places from stores", header, rows(int(size), earlier, Path(scratch)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
