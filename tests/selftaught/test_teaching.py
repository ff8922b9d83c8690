"""The self-taught matcher on small tables, through the pipeline but for inference."""

import pickle

import numpy as np
import pytest

import kgstem
from benchmarks.catalogues import as_ntriples, make_catalogues
from kgstem.matching import Comparison
from tests.support.tables import linked, people

LUDWIG = "Ludwig van Beethoven"


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    made, folder = make_catalogues(300, alone=0.15, seed=7), tmp_path_factory.mktemp("catalogues")
    for name, triples in (("a.nt", made.source), ("b.nt", made.target)):
        (folder / name).write_text(as_ntriples(triples))
    links = kgstem.link(folder / "a.nt", folder / "b.nt", cardinality="1:1")
    return made, set(links.to_frame().select("source", "target").rows()), links.run


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"name": "Ada Lovelace"}, {"name": "Lovelace, Ada"}, True),
        ({"name": "Ada Lovelace"}, {"name": "Ada Lovelase"}, True),
        ({"title": "Sonata no. 2", "by": LUDWIG}, {"title": "Sonate n° II", "by": "Beethoven, Ludwig van"}, True),
        ({"title": "红楼梦", "by": "曹雪芹"}, {"title": "红楼梦", "by": "曹雪芹"}, True),
        ({"title": "Piano Sonata no. 1", "by": LUDWIG}, {"title": "Piano Sonata no. 2", "by": LUDWIG}, False),
        ({"title": "Sonata", "rank": "1", "by": LUDWIG}, {"title": "Sonata", "rank": "2", "by": LUDWIG}, False),
        ({"title": "Fidelio", "by": LUDWIG}, {"title": "Egmont", "by": LUDWIG}, False),
        ({"name": "John Smith", "born": "1815-12-10"}, {"name": "John Smith", "born": "1939-07-02"}, False),
        ({"name": "..."}, {"name": "..."}, False),
        ({"name": "Ada"}, {"name": None}, False),
    ],
)
def test_two_entities_are_enough(first, second, same):
    assert linked([first], [second]) == ({(0, 0)} if same else set())
    assert linked([first, second]) == ({(0, 1)} if same else set())


def test_siblings_are_told_apart_and_those_without_a_counterpart_stay_unlinked(catalogues):
    made, found, _ = catalogues
    assert len(found & made.links) / len(found) > 0.97
    assert len(found & made.links) / len(made.links) > 0.95


def test_movements_of_one_name_are_linked_through_their_works(catalogues):
    made, found, _ = catalogues
    movements = {subject for subject, predicate, _, _ in made.source if predicate.endswith("partOf")}
    found = {pair for pair in found if pair[0] in movements}
    assert found <= made.links
    assert len(found) > 0.85 * sum(a in movements for a, _ in made.links) > 30


def test_a_matcher_sent_to_another_process_scores_any_pair_as_the_run_did(catalogues):
    scored, entities = catalogues[2].scored, catalogues[2].job.entities
    matcher, some = pickle.loads(pickle.dumps(scored.matcher)), slice(None, None, 17)
    again = matcher.assess(Comparison(entities, scored.blocked.statistics, scored.pairs[some]))
    np.testing.assert_allclose(again, scored.assessed[some], atol=1e-3)


def test_unrelated_sources_give_no_links():
    everyone = people(200)
    assert linked(everyone[:100], everyone[100:], cardinality="1:1") == linked(everyone) == set()


@pytest.mark.parametrize("cardinality", ["1:n", "n:m"])
def test_a_source_entity_may_have_several_targets(cardinality):
    everyone = people(40)
    copies = [{"name": person["name"]} for person in everyone[:5]]
    expected = {(row, row) for row in range(40)} | {(row, 40 + row) for row in range(5)}
    assert linked(everyone, everyone + copies, cardinality=cardinality) == expected


def test_a_common_name_alone_links_nothing():
    everyone = [*people(60), *[{"name": "Allegro"}] * 30]
    assert linked(everyone, everyone) == {(row, row) for row in range(60)}


@pytest.mark.parametrize(
    ("kind", "value", "alike", "other"),
    [
        ("time", "2020-05-01T20:00+02:00", "2020-05-01T18:00Z", "2021-07-09T20:00+02:00"),
        ("number", "12345.0", "12,345", "54321"),
        ("geo", "43.6961, 7.2716", "POINT(7.27161 43.69611)", "48.85, 2.35"),
        ("identifier", "AB-123-x", "ab123X", "CD-456-y"),
    ],
)
def test_typed_values_are_compared_by_meaning(kind, value, alike, other):
    mapping = {"domain": "general", "fields": {"field": {"kind": kind, "columns": "field"}}}
    assert linked([{"field": value}], [{"field": other}, {"field": alike}], mapping=mapping) == {(0, 1)}
