"""--state: the links of a full run, for less work, in clusters that keep their numbers."""

import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kgstem
from benchmarks.nightly import agreement, nights
from kgstem import KgstemError
from kgstem.matching.stack.stack import Stack
from kgstem.pipeline.nightly import snapshot, updating
from tests.support.made import as_triples, labels_for, made_events, made_places, notes

TRUTH = made_places(700)
PLACES = TRUTH.drop("thing")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tonight(*sources, mapping="place", **options):
    with notes() as told:
        links = (kgstem.link if len(sources) == 2 else kgstem.dedupe)(*sources, mapping, state="state", **options)
    return links, " ".join(told)


def test_nights_agree_with_full_runs_for_a_share_of_the_work(monkeypatch):
    assessed, in_chunks = [], updating.in_chunks
    monkeypatch.setattr(updating, "in_chunks", lambda *given: assessed.append(len(given[3])) or in_chunks(*given))
    first, *later = nights(made_places(2000).drop("thing"), 3)
    assert "no earlier run" in tonight(first)[1]
    for city in later:
        links, told = tonight(city)
        assert "Matching everything" not in told
    full = kgstem.dedupe(city, "place")
    assert agreement(links.to_frame(), full.to_frame()) > 0.995
    assert 0 < max(assessed) < len(full.run.scored.pairs) / 5
    for name, tallies in full.run.scored.blocked.statistics.items():
        kept = links.run.scored.blocked.statistics[name]
        assert kept.values == tallies.values
        for term, counts in tallies.counts.items():
            assert np.array_equal(kept.counts[term].terms, counts.terms)
            assert np.array_equal(kept.counts[term].counts, counts.counts)


def test_new_changed_and_gone():
    before = tonight(PLACES)[0]
    pairs = [pair for pair in before.clusters() if len(pair) == 2]
    (gone, _), (changed, _) = pairs[:2]
    after = PLACES.filter(pl.col("id") != gone).with_columns(
        label=pl.when(id=changed).then(pl.lit("Quite Another Thing")).otherwise("label"),
        lat=pl.when(id=changed).then(40.0).otherwise("lat"),
    )
    twin = PLACES.filter(id=pairs[2][0]).with_columns(id=pl.lit("http://example.org/new"))
    links, told = tonight(pl.concat([after, twin]))
    assert "1 new, 1 changed, 1 gone" in told
    assert not {gone, changed} & {member for cluster in links.clusters() for member in cluster}
    assert sorted([*pairs[2], twin["id"][0]]) in links.clusters()
    assert "Quite Another Thing" in str(links.explain(*pairs[1]))


def test_a_word_that_was_unique_finds_a_newcomer():
    old = pl.DataFrame({"id": "urn:old", "label": "Old Xanthippe Rooms", "lat": [10.0], "lon": 10.0})
    new = pl.DataFrame({"id": "urn:new", "label": "The Xanthippe Room", "lat": [10.001], "lon": 10.0})
    tonight(pl.concat([PLACES, old], how="diagonal"))
    run = tonight(pl.concat([PLACES, old, new], how="diagonal"))[0].run
    rows = run.job.entities.rows_of(pl.Series(["urn:old", "urn:new"]))
    assert run.scored.pairs.find(rows[:1], rows[1:])[0] >= 0


def test_a_capped_block_closes_ranks_when_members_go():
    chain = pl.DataFrame({"id": [f"urn:branch:{number:03}" for number in range(100)], "label": "Burger Barn"})
    tonight(pl.concat([chain, PLACES.head(200)], how="diagonal"))
    city = pl.concat([chain.head(40), chain.tail(55), PLACES.head(200)], how="diagonal")
    links, told = tonight(city)
    assert "Matching everything" not in told
    assert np.array_equal(links.run.scored.pairs.codes, kgstem.dedupe(city, "place").run.scored.pairs.codes)


def test_first_pair_after_a_night_with_none():
    lonely = pl.DataFrame({"id": list("abcdefghijkl"), "label": [f"{c * 7}" for c in "bcdfghjklmnp"], "lon": 7.0})
    lonely = lonely.with_columns(lat=pl.int_range(pl.len()) + 10.0)
    assert len(tonight(lonely)[0].run.scored.pairs) == 0
    assert len(tonight(lonely)[0]) == 0
    links, told = tonight(pl.concat([lonely, lonely.head(1).with_columns(id=pl.lit("z"))]))
    assert (links.clusters(), told) == ([["a", "z"]], "Since the last run: 1 new, 0 changed, 0 gone.")


def test_nothing_changed_but_the_order_of_rows():
    before = tonight(PLACES)[0]
    links, told = tonight(PLACES.reverse())
    assert told == "Since the last run: 0 new, 0 changed, 0 gone."
    assert_frame_equal(links.to_frame(), before.to_frame(), abs_tol=2e-4)
    assert links.summary().splitlines()[:-1] == before.summary().splitlines()[:-1]


def test_linking_events():
    events = made_events(600)
    source, target = events[::2], events[1::2]
    tonight(source.slice(5), target.head(-5), mapping="event", cardinality="1:1")
    links, told = tonight(source, target.slice(3), mapping="event", cardinality="1:1")
    assert told == "Since the last run: 10 new, 0 changed, 3 gone."
    full = kgstem.link(source, target.slice(3), "event", cardinality="1:1")
    assert agreement(links.to_frame(), full.to_frame()) > 0.98
    assert set(pl.read_csv("state/clusters.csv")["side"]) == {"source", "target"}


def test_what_was_learned_is_kept_until_the_labels_change():
    gold = labels_for(TRUTH, "gold.csv")
    before = tonight(PLACES, gold=gold)[0]
    links, told = tonight(PLACES, gold=gold)
    assert "Matching everything" not in told
    assert links.run.scored.matcher.name == "tuned"
    assert agreement(links.to_frame(), before.to_frame()) > 0.995
    assert "the labels changed" in tonight(PLACES, gold=labels_for(TRUTH, "gold.csv", 5))[1]


def _other_built_in(monkeypatch):
    to_json = Stack.to_json
    monkeypatch.setattr(Stack, "to_json", lambda self: to_json(self) | {"retrained": True})


def _other_hashing(monkeypatch):
    hash_rows = pl.DataFrame.hash_rows
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda self: hash_rows(self, seed=1))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"threshold": 0.9}, "the options changed"),
        ({"mapping": {"fields": {"label": {"kind": "name"}, "geo": {"kind": "geo"}}}}, "the mapping changed"),
        (_other_built_in, "the model changed"),
        (_other_hashing, "polars' hashing changed"),
        (lambda patch: patch.setattr("kgstem.pipeline.environment.__version__", "9"), "kgstem's version changed"),
        (lambda patch: patch.setattr(snapshot, "VERSION", 2), "the format of the state changed"),
        (lambda _: Path("state/snapshot.zip").write_bytes(b"PK"), "is damaged"),
    ],
)
def test_other_conditions_give_a_full_run(change, reason, monkeypatch):
    places = PLACES.head(300)
    tonight(places)
    options = change if isinstance(change, dict) else {}
    if callable(change):
        change(monkeypatch)
    links, told = tonight(places, **options)
    assert "Matching everything" in told
    assert reason in told
    assert_frame_equal(
        links.to_frame().drop("cluster"), kgstem.dedupe(places, **{"mapping": "place"} | options).to_frame()
    )


def test_one_flipped_bit_is_noticed():
    tonight(PLACES)
    path = Path("state/snapshot.zip")
    with zipfile.ZipFile(path) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".arrow", ".npy"}
        at = archive.getinfo("assessed.npy").header_offset + 1000
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)
    assert "is damaged" in tonight(PLACES)[1]


def test_drift_adds_up_to_a_full_run():
    told = [tonight(PLACES.slice(gone))[1] for gone in (0, 70, 140, 145)]
    assert ["since the last full run" in text for text in told] == [False, False, True, False]


def test_the_self_taught_matcher_runs_in_full_and_keeps_its_numbers():
    mapping = {"fields": {"label": {"kind": "name"}, "address": {"kind": "address"}}}
    before = tonight(PLACES, mapping=mapping)[0].to_frame()
    links, told = tonight(PLACES.filter(pl.col("id") != before["source"][0]), mapping=mapping)
    assert "self-taught" in told
    both = links.to_frame().join(before, ["source", "target"])
    assert len(both) > 100
    assert (both["cluster"] == both["cluster_right"]).mean() > 0.98


def test_numbers_survive_growth_merges_splits_and_absence():
    def night(**members):
        """Each keyword is a name, and its letters are the ids that have it."""
        rows = [(own, f"Hotel {name}", 40.0 + len(name), 7.0) for name, ids in members.items() for own in ids]
        links = tonight(pl.DataFrame(rows, ["id", "label", "lat", "lon"], orient="row"))[0]
        listed = dict(pl.read_csv("state/clusters.csv").group_by("cluster").agg(pl.col("id").sort().str.join()).rows())
        assert all(source in listed[number] for source, number in links.to_frame()["source", "cluster"].rows())
        return listed

    assert night(Ritz="cd", Negresco="efg") == {1: "cd", 2: "efg"}
    assert night(Ritz="cd", Negresco="afg", Savoy="bh") == {1: "cd", 2: "afg", 3: "bh"}
    assert night(Ritz="cd", Negresco="afgbh") == {1: "cd", 2: "abfgh"}
    assert night(Ritz="c", Negresco="fgh", Savoy="ab") == {2: "fgh", 4: "ab"}
    assert night(Ritz="cz", Savoy="ab") == {1: "cz", 4: "ab"}
    assert night(Negresco="fg") == {2: "fg"}


def test_publishing_sends_only_the_difference():
    before = tonight(PLACES)[0]
    before.publish("store", graph="urn:links")
    gone = next(pair for pair in before.clusters() if len(pair) == 2)[0]
    report = tonight(PLACES.filter(pl.col("id") != gone))[0].publish("store", graph="urn:links")
    assert (report.added, report.removed) == (0, 1)


def test_a_failed_save_leaves_the_last_state(monkeypatch):
    tonight(PLACES)
    saved = Path("state/snapshot.zip").read_bytes()

    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(KgstemError, match="No space left"):
        patch.setattr(np, "save", disk_full)
        tonight(PLACES.slice(2))
    assert Path("state/snapshot.zip").read_bytes() == saved
    assert len(list(Path("state").iterdir())) == 4
    assert "3 gone" in tonight(PLACES.slice(3))[1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("state", "a file", "is a file"),
        ("state/clusters.csv", "mine", "is no state of kgstem's"),
        ("state/kgstem-state.json", "[]", "is not kgstem's"),
        ("state/kgstem-state.json", json.dumps({"format": "kgstem-state", "version": 99}), "Upgrade kgstem"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(name, content, message):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content)
    with pytest.raises(KgstemError, match=message):
        tonight(PLACES)
    assert [(str(path), path.read_text()) for path in Path().rglob("*") if path.is_file()] == [(name, content)]


def test_damaged_numbers_are_not_replaced_unasked():
    tonight(PLACES.head(200))
    Path("state/numbers.parquet").write_bytes(b"nonsense")
    with pytest.raises(KgstemError, match="delete it to number the clusters afresh"):
        tonight(PLACES.head(200))


def test_state_and_the_users_files_keep_apart(cli):
    Path("city").mkdir()
    Path("city/places.nt").write_text(as_triples(PLACES.head(5)))
    PLACES.head(200).write_csv("places.csv")
    assert "part of the input" in cli("dedupe", "city", "-m", "place", "--state", "city/state").err
    assert cli("dedupe", "places.csv", "-m", "place", "--state", "state").code == 0
    assert cli("dedupe", "places.csv", "-m", "place", "--state", "state", "-o", "state/clusters.csv").code == 1
