"""Memory does not grow with how long things last."""

import tracemalloc
from random import Random
from string import ascii_lowercase

import polars as pl
import pytest

import kgstem


def exhibitions(count, start, end):
    random = Random(0)
    names = ["".join(random.choices(ascii_lowercase, k=9)) + " works" for _ in range(count)]
    rows = [(f"{n}{copy}", name, start, end, f"Museum {n % 9}") for n, name in enumerate(names) for copy in "ab"]
    return pl.DataFrame(rows, ["id", "label", "start", "end", "venue"], orient="row")


def traced(table):
    tracemalloc.start()
    links = kgstem.dedupe(table, "event").to_frame()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return set(links.select("source", "target").rows()), peak


@pytest.mark.parametrize(("start", "end"), [("2025-01-01", "2025-12-31"), ("2025", None)])
def test_a_year_takes_little_more_memory_than_a_day(start, end):
    _, for_a_day = traced(exhibitions(150, "2025-01-01", "2025-01-01"))
    links, for_a_year = traced(exhibitions(150, start, end))
    assert for_a_year < 4 * for_a_day
    assert links == {(f"{n}a", f"{n}b") for n in range(150)}
