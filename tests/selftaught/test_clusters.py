"""Duplicates within one source, from two copies to hundreds."""

import random
from itertools import combinations

import polars as pl
import pytest

import kgstem
from tests.support.tables import ALL_VALUES, linked, made_word, people


def firms(count, seed=0):
    chance = random.Random(seed)
    return [{"name": f"{made_word(chance)} {made_word(chance)}", "town": made_word(chance)} for _ in range(count)]


def copies(firm, count):
    chance, written = random.Random(count), []
    for _ in range(count):
        at, form = chance.randrange(60), chance.choice(("", " Ltd", " N.V.", " Holding", " Europe"))
        written.append({"name": firm["name"][:at] + firm["name"][at + 1 :] + form, "town": firm["town"]})
    return written


def test_clusters_of_hundreds_are_found_without_comparing_all_pairs():
    first, second, *others = firms(500)
    table = pl.DataFrame([*copies(first, 300), *copies(second, 150), *others]).with_row_index("id")
    links = kgstem.dedupe(table, ALL_VALUES)
    found = [sorted(map(int, pair)) for pair in links.to_frame().select("source", "target").rows()]
    assert all(b < 300 or 300 <= a < b < 450 for a, b in found)
    assert len(found) > 0.85 * (300 * 299 // 2 + 150 * 149 // 2)
    assert len(links.run.scored.pairs) < len(links) / 4
    assert len(kgstem.dedupe(table, ALL_VALUES, max_cluster=200).run.resolution.held_back) == 1


def test_a_record_that_resembles_two_clusters_does_not_chain_them():
    first, second, *others = firms(100)
    bridge = {"name": f"{first['name']} {second['name']}"}
    found = linked([*copies(first, 12), *copies(second, 12), bridge, *others])
    assert {pair for pair in found if 24 not in pair} == {*combinations(range(12), 2), *combinations(range(12, 24), 2)}


@pytest.mark.parametrize("others", [0, 200])
def test_a_third_copy_supports_the_other_two(others):
    names = "Nora Quillfeather", "Nora Quillfeather", "Nora Quilfeather"
    rows = [{"name": name, "born": "1971"} for name in names] + people(others)
    assert linked(rows, threshold=0.7) == {(0, 1), (0, 2), (1, 2)}


@pytest.mark.parametrize("others", [0, 2000])
def test_unrelated_data_removes_no_link(others):
    few, unrelated = people(8, seed=2), people(others)
    assert linked(few + few + unrelated) == {(row, row + 8) for row in range(8)}
    assert linked(few + unrelated[::2], few + unrelated[1::2]) == {(row, row) for row in range(8)}
