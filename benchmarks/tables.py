"""Time and memory of loading made places from each table format, beside the bare call of its library."""

import json
import multiprocessing
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import fastexcel
import icalendar
import polars as pl
import pyogrio
import recurring_ical_events

from benchmarks.common import print_table
from benchmarks.reading import made_places
from kgstem import sources
from kgstem.mapping import load_mapping

SIZES = (30_000, 300_000)
SLOW_TO_WRITE = 10
"""ODS files and calendars have this many times fewer rows, since their libraries take minutes."""


def bare_calendar(path: Path) -> object:
    return recurring_ical_events.of(icalendar.Calendar.from_ical(path.read_bytes())).between(2000, 2100)


def bare_geoparquet(path: Path) -> object:
    import shapely

    return shapely.from_wkb(pl.read_parquet(path)["geometry"].to_numpy())


BARE: dict[str, Callable[[Path], object]] = {
    "geojson": lambda path: json.loads(path.read_bytes()),
    "json": lambda path: json.loads(path.read_bytes()),
    "jsonl": lambda path: [json.loads(line) for line in path.read_text().splitlines()],
    "parquet": bare_geoparquet,
    "xlsx": lambda path: fastexcel.read_excel(path).load_sheet(0).to_polars(),
    "ods": lambda path: fastexcel.read_excel(path).load_sheet(0).to_polars(),
    "shp": pyogrio.raw.read,
    "gpkg": pyogrio.raw.read,
    "zip": pyogrio.raw.read,
    "ics": bare_calendar,
}


def write_files(folder: Path, size: int) -> None:
    import geopandas

    places, few = made_places(0, size), made_places(0, size // SLOW_TO_WRITE)
    places.write_json(folder / "a.json")
    places.write_ndjson(folder / "a.jsonl")
    places.with_columns(pl.col("id").str.tail(19)).write_excel(folder / "a.xlsx")  # Excel limits its links.
    points = geopandas.points_from_xy(places["lon"], places["lat"])
    layer = geopandas.GeoDataFrame(places.drop("lat", "lon").to_dict(as_series=False), geometry=points, crs=4326)
    for ending in ("geojson", "shp", "gpkg"):
        layer.to_file(folder / f"a.{ending}")
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for ending in ("shp", "shx", "dbf", "prj", "cpg"):
            archive.write(folder / f"a.{ending}", f"a.{ending}")
    geo = json.dumps({"primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB"}}})
    pl.DataFrame(layer.to_wkb().to_dict("list")).write_parquet(folder / "a.parquet", metadata={"geo": geo})
    geopandas.pd.DataFrame(few.to_dict(as_series=False)).to_excel(folder / "a.ods", index=False, engine="odf")
    event = "BEGIN:VEVENT\nUID:{}\nSUMMARY:{}\nDTSTART:20260501T200000Z\nGEO:{};{}\nLOCATION:{}\nEND:VEVENT\n"
    events = "".join(event.format(*row) for row in few.rows())
    (folder / "a.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(path: Path) -> tuple[object, ...]:
    side, opened = load_mapping("event" if path.suffix == ".ics" else "place").source, sources.open_source(path)
    loading = cpu_seconds(lambda: sources.open_source(path).table())
    whole = cpu_seconds(lambda: sources.read(opened, side))
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
    bare = cpu_seconds(lambda: BARE[path.suffix[1:]](path))
    return path.suffix, f"{len(opened.table().frame):,}", bare, loading, f"{loading / bare:.1f}", whole, f"{peak:,}"


def rows(sizes: list[int]) -> Iterator[tuple[object, ...]]:
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1, None, (), 1) as pool:
            pool.apply(write_files, (Path(folder), size))
            yield from (pool.apply(measure, (Path(folder, f"a.{ending}"),)) for ending in BARE)


def main() -> None:
    header = ("Format", "Rows", "Library, CPU s", "As a table, CPU s", "Ratio", "As entities, CPU s", "Peak MB")
    print_table("Table formats", header, rows([int(size) for size in sys.argv[1:]] or list(SIZES)))


if __name__ == "__main__":
    main()
