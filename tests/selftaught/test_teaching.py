import json
import random

import numpy as np
import polars as pl
import pytest

from benchmarks.catalogues import make_catalogues
from kgstem.fields import KINDS
from kgstem.mapping import Field
from kgstem.matching.selftaught import Described, Model, candidates, describe_entities, teach
from kgstem.sources.description import gather
from kgstem.sources.records import DESCRIPTION_VALUES, GEO_VALUES, VALUES
from kgstem.vocabulary import TYPE

LUDWIG = "Ludwig van Beethoven"


def side(*records):
    values = [(row, path, value) for row, record in enumerate(records) for path, value in record.items()]
    ids = pl.Series([f"e{row:04}" for row in range(len(records))])
    return Described(ids, pl.DataFrame(values, DESCRIPTION_VALUES, orient="row"))


def from_triples(triples):
    frame = pl.DataFrame(triples, ["subject", "predicate", "object", "literal"], orient="row")
    ids = frame.filter(predicate=TYPE)["subject"].sort()
    return Described(ids, gather(frame, ids, 4))


def linked(sides, cardinality="n:m"):
    return set(teach(sides, cardinality).pairs.filter(pl.col("score") >= 0.5).select("a", "b").rows())


@pytest.fixture(scope="module")
def catalogues():
    made = make_catalogues(300, alone=0.15, seed=7)
    sides = [from_triples(made.source), from_triples(made.target)]
    truth = {(sides[0].ids.index_of(a), sides[1].ids.index_of(b)) for a, b in made.links}
    return sides, truth, teach(sides, "1:1")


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
        ({"name": "Ada"}, {}, False),
        ({}, {}, False),
    ],
)
def test_two_entities_are_enough(first, second, same):
    assert linked([side(first), side(second)]) == ({(0, 0)} if same else set())
    assert linked([side(first, second)]) == ({(0, 1)} if same else set())


def test_siblings_are_told_apart_and_those_without_a_counterpart_stay_unlinked(catalogues):
    _, truth, taught = catalogues
    found = set(taught.pairs.filter(pl.col("score") >= 0.5).select("a", "b").rows())
    assert len(found & truth) / len(found) > 0.97
    assert len(found & truth) / len(truth) > 0.95


def test_movements_of_one_name_are_linked_through_their_works(catalogues):
    sides, truth, taught = catalogues
    movements = set(sides[0].values.filter(pl.col("path").str.contains(r"^<[^>]*partOf"))["row"])
    found = {
        pair for pair in taught.pairs.filter(pl.col("score") >= 0.5).select("a", "b").rows() if pair[0] in movements
    }
    assert found <= truth
    assert len(found) > 0.85 * sum(a in movements for a, _ in truth) > 30


def test_paths_are_paired_across_vocabularies(catalogues):
    ends = {(c.source.rpartition("/")[2], c.target.rpartition("/")[2]) for c in catalogues[2].model.channels}
    assert {("title>", "heading>"), ("name>", "by>"), ("year>", "on>"), ("opus>", "opusNumber>")} <= ends


def test_a_saved_model_scores_any_pair_as_the_run_did(catalogues):
    sides, _, taught = catalogues
    model = Model.from_json(json.loads(json.dumps(taught.model.to_json())))
    a, b, _, expected = (column.to_numpy() for column in taught.pairs.gather_every(97))
    np.testing.assert_allclose(model.log_odds(sides, a, b), expected, atol=1e-3)
    assert sum(model.reasons(sides, a[0], b[0]).values()) == pytest.approx(expected[0], abs=1e-3)


def people(count):
    chance = random.Random(1)

    def word():
        return "".join(chance.choices("bdfgklmnprst", k=4)).replace("", "a")

    return [{"name": f"{word()} {word()}", "born": str(chance.randrange(1900, 2000))} for _ in range(count)]


def test_unrelated_sources_give_no_links():
    everyone = people(200)
    assert linked([side(*everyone[:100]), side(*everyone[100:])], "1:1") == set()


@pytest.mark.parametrize("cardinality", ["1:n", "n:m"])
def test_a_source_entity_may_have_several_targets(cardinality):
    everyone = people(40)
    copies = [{"name": person["name"]} for person in everyone[:5]]
    expected = {(row, row) for row in range(40)} | {(row, 40 + row) for row in range(5)}
    assert linked([side(*everyone), side(*everyone, *copies)], cardinality) == expected


def test_a_common_name_alone_links_nothing():
    everyone = [*people(60), *[{"name": "Allegro"}] * 30]
    assert linked([side(*everyone), side(*everyone)]) == {(row, row) for row in range(60)}


def test_entities_with_only_common_terms_are_counted(monkeypatch):
    for limit in ("MIN_VISITS", "MAX_VISITS", "TOTAL_VISITS"):
        monkeypatch.setattr(candidates, limit, 20)
    taught = teach([side(*people(10), *[{"name": "Allegro"}] * 30)])
    assert taught.capped.sum() == 30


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
    def typed(*values):
        kinds = {"field": KINDS[kind](Field("field", kind))}
        raw = pl.DataFrame({"row": range(len(values)), "value": values}, VALUES)
        raw = raw.match_to_schema(GEO_VALUES, missing_columns="insert") if kind == "geo" else raw
        return describe_entities(pl.Series(values), kinds, {"field": kinds["field"].parse(raw, {})})

    assert linked([typed(value), typed(other, alike)]) == {(0, 1)}
