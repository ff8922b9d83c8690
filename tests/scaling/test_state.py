"""--state: the links of a full run, in clusters that keep their numbers."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kgstem
from kgstem import KgstemError
from tests.support.made import as_triples, made_events, made_places, notes

TRUTH = made_places(700)
PLACES = TRUTH.drop("thing")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tonight(*sources, mapping="place", **options):
    with notes() as told:
        links = (kgstem.link if len(sources) == 2 else kgstem.dedupe)(*sources, mapping, state="state", **options)
    return links, " ".join(told)


def test_the_links_are_exactly_a_full_runs():
    tonight(PLACES.slice(20))
    assert_frame_equal(tonight(PLACES)[0].to_frame().drop("cluster"), kgstem.dedupe(PLACES, "place").to_frame())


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
    assert_frame_equal(links.to_frame().drop("cluster"), full.to_frame())
    assert set(pl.read_csv("state/clusters.csv")["side"]) == {"source", "target"}


def test_other_hashing_claims_no_change(monkeypatch):
    tonight(PLACES)
    monkeypatch.setattr("kgstem.pipeline.environment.__version__", "9")
    assert tonight(PLACES.slice(2))[1] == "Since the last run: 0 new, 2 gone."


def test_the_self_taught_matcher_keeps_its_numbers():
    mapping = {"fields": {"label": {"kind": "name"}, "address": {"kind": "address"}}}
    before = tonight(PLACES, mapping=mapping)[0].to_frame()
    links = tonight(PLACES.filter(pl.col("id") != before["source"][0]), mapping=mapping)[0]
    both = links.to_frame().join(before, ["source", "target"])
    assert len(both) > 100
    assert (both["cluster"] == both["cluster_right"]).mean() > 0.98


def test_numbers_survive_growth_merges_splits_and_absence():
    def night(**members):
        """Each keyword is a name, and its letters are the ids that have it."""
        rows = [(own, f"Hotel {name}", 40.0 + len(name), 7.0) for name, ids in members.items() for own in ids]
        links = tonight(pl.DataFrame(rows, ["id", "label", "lat", "lon"], orient="row"), allow_removal=True)[0]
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
    saved = Path("state/numbers.parquet").read_bytes()

    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(KgstemError, match="No space left"):
        patch.setattr(pl.DataFrame, "write_parquet", disk_full)
        tonight(PLACES.slice(2))
    assert Path("state/numbers.parquet").read_bytes() == saved
    assert len(list(Path("state").iterdir())) == 6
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
