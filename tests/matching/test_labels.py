"""Labels only help."""

import itertools

import polars as pl

import kgstem
from training.places import make_records


def test_a_split_changes_that_cluster_and_leaves_the_rest():
    parts = {"Cafe Hitchcock": range(4), "Cafe Hitchcock Express": range(4, 16)}
    cafes = pl.DataFrame(
        {"id": f"cafe{n}", "label": name, "lat": "47.6", "lon": "-122.3"} for name, own in parts.items() for n in own
    )
    table = pl.concat([make_records(5, 300).drop("place", "side"), cafes], how="diagonal")
    apart = [(f"cafe{a}", f"cafe{b}", False) for a, b in itertools.product(*parts.values())]
    gold = pl.DataFrame(apart, ["source", "target", "match"], orient="row")

    def clusters(**options):
        return {frozenset(cluster) for cluster in kgstem.dedupe(table, "place", **options).clusters()}

    others = {cluster for cluster in clusters() if cluster.isdisjoint(cafes["id"])}
    assert len(others) > 10
    assert clusters(gold=gold) == others | {frozenset(f"cafe{n}" for n in own) for own in parts.values()}
