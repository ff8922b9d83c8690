"""The reconciliation service and the report, on the made city."""

import json
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import uvicorn

import kgstem
from benchmarks.common import made_city, print_table
from kgstem.links import read_gold
from kgstem.reconciliation import Service
from kgstem.verbs.serve import open_service
from kgstem.web import reconcile, server

QUERIES, BATCH = 600, 10
HEADER = ["Query", "Median ms", "95th percentile ms", "CPU ms", "Right first", "Right in 5", "Sure", "Sure and right"]


@contextmanager
def serving(service: Service) -> Iterator[httpx.Client]:
    with server.listen(server.LOOPBACK, 0) as listener:
        running = uvicorn.Server(uvicorn.Config(server.create_app(reconcile.router(service)), log_level="warning"))
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        with httpx.Client(base_url=f"http://{server.LOOPBACK}:{listener.getsockname()[1]}", trust_env=False) as client:
            yield client
        running.should_exit = True
        thread.join()


def misspelt(name: str, random: np.random.Generator) -> str:
    at = random.integers(len(name))
    return name[:at] + random.choice(list("aeinrst")) + name[at + 1 :]


def measure(client: httpx.Client, queries: list[dict], truth: list[set[str]]) -> list[object]:
    results, times, cpu = [], [], time.process_time()
    for start in range(0, len(queries), BATCH):
        batch = json.dumps({f"q{n}": query for n, query in enumerate(queries[start : start + BATCH])})
        started = time.perf_counter()
        reply = client.post("/reconcile", data={"queries": batch}).raise_for_status().json()
        times.append(1000 * (time.perf_counter() - started))
        results += [answer["result"] for answer in reply.values()]
    cpu = 1000 * (time.process_time() - cpu) / len(times)
    right = [[found["id"] in wanted for found in result] for result, wanted in zip(results, truth, strict=True)]
    first = np.array([any(hits[:1]) for hits in right])
    sure = np.array([any(found["match"] for found in result) for result in results])
    present = np.array(list(map(bool, truth)))
    shares = [float(np.mean(hits[present])) for hits in (first, np.array(list(map(any, right))))]
    return [*(f"{ms:.0f}" for ms in (*np.percentile(times, [50, 95]), cpu)), *shares, sure.sum(), (sure & first).sum()]


def reconciling(city: Path) -> None:
    """Records are taken out of the city and asked for. Half of them leave a duplicate behind, and half leave none.

    The city repeats its names in each district, so a name alone cannot put the right record first.
    """
    places, gold = pl.read_parquet(city / "places.parquet"), read_gold(city / "gold.csv").filter("match")
    twins = pl.concat([gold.select(id="source", twin="target"), gold.select(id="target", twin="source")])
    has_twin = pl.col("id").is_in(twins["id"].implode())
    asked = pl.concat(places.filter(which).sample(QUERIES // 2, seed=0) for which in (has_twin, ~has_twin))
    is_asked = asked["id"].implode()
    left = twins.filter(pl.col("id").is_in(is_asked), ~pl.col("twin").is_in(is_asked))
    truth = [set(left.filter(id=id_)["twin"]) for id_ in asked["id"]]

    started = time.perf_counter()
    service = open_service(places.filter(~pl.col("id").is_in(is_asked)), "place")
    title = f"Batches of {BATCH}, {QUERIES} queries, after a start of {time.perf_counter() - started:.1f} s"
    random, columns = np.random.default_rng(0), ("lat", "lon", "address", "postcode")
    sorts = {
        "Name": [{"query": name} for name in asked["label"]],
        "Misspelt name": [{"query": misspelt(name, random)} for name in asked["label"]],
        "Name, position and address": [
            {"query": row["label"], "properties": [{"pid": pid, "v": row[pid]} for pid in columns]}
            for row in asked.iter_rows(named=True)
        ],
    }
    with serving(service) as client:
        print_table(title, HEADER, ([sort, *measure(client, queries, truth)] for sort, queries in sorts.items()))


def reporting(city: Path) -> None:
    links = kgstem.dedupe(city / "places.parquet", "place")

    def timed(gold: Path | None) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            started, cpu = time.perf_counter(), time.process_time()
            links.report(page := Path(folder) / "report.html", gold=gold)
            figures = page.stat().st_size / 1e6, time.perf_counter() - started, time.process_time() - cpu
        return ["With gold" if gold else "Without gold", *(f"{figure:.2f}" for figure in figures)]

    print_table("The report", ["Report", "MB", "Seconds", "CPU seconds"], map(timed, (None, city / "gold.csv")))


def main() -> None:
    reconciling(made_city())
    reporting(made_city())


if __name__ == "__main__":
    main()
