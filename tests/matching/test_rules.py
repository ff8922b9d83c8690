"""The naive Bayes and linear matchers, against their formulas worked by hand."""

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError
from tests.support.shops import MAPPING, make_shops


def score(fields, left, right, matcher):
    tables = [
        pl.DataFrame([{"id": side, **values}], dict.fromkeys(["id", *values], pl.String))
        for side, values in (("a", left), ("b", right))
    ]
    (found,) = kgstem.link(*tables, mapping={"fields": fields}, matcher=matcher).run.scores
    return pytest.approx(found, abs=2e-5)


def bayes(*chances):
    agree, differ = 1, 1
    for chance in chances:
        agree, differ = agree * chance, differ * (1 - chance)
    return agree / (agree + differ)


DUKE = {
    "title": {"kind": "text", "comparator": "levenshtein", "low": 0.2, "high": 0.9},
    "town": {"kind": "text", "comparator": "exact", "low": 0.3, "high": 0.6},
}


@pytest.mark.parametrize(
    ("title", "town", "expected"),
    [
        ("abcdefghij", "osk", bayes(0.9, 0.6)),
        ("abcdefghxx", "osk", bayes(0.4 * 0.8**2 + 0.5, 0.6)),
        ("abcdexxxxx", "tern", bayes(0.4 * 0.5**2 + 0.5, 0.3)),
        ("abcdxxxxxx", "tern", bayes(0.2, 0.3)),
        ("abcdefghij", None, 0.9),
    ],
    ids=["equal", "similar", "half alike", "under half alike", "missing"],
)
def test_naive_bayes(title, town, expected):
    assert score(DUKE, {"title": "abcdefghij", "town": "osk"}, {"title": title, "town": town}, "nb") == expected


SILK = {
    "title": {"kind": "text", "comparator": "edits", "tolerance": 2, "weight": 3},
    "seats": {"kind": "number", "tolerance": 10, "weight": 1},
}


@pytest.mark.parametrize(
    ("title", "seats", "mean"),
    [
        ("abcdefghij", "100", 1),
        ("abcdefghix", "100", (3 * 0.5 + 1) / 4),
        ("abcdefgxxx", "105", (3 * -0.5 + 0.5) / 4),
        ("abcdefghij", "900", (3 - 1) / 4),
        ("abcdefghix", None, 0.5),
    ],
    ids=["equal", "within tolerance", "past tolerance", "past twice the tolerance", "missing"],
)
def test_linear(title, seats, mean):
    left, right = {"title": "abcdefghij", "seats": "100"}, {"title": title, "seats": seats}
    assert score(SILK, left, right, "linear") == (mean + 1) / 2


@pytest.mark.parametrize("matcher", ["nb", "linear"])
def test_nothing_to_compare_is_no_link(matcher):
    tables = (
        pl.DataFrame({"id": ["a"], "title": ["salt"], "town": [""]}),
        pl.DataFrame({"id": ["b"], "title": [""], "town": ["osk"]}),
    )
    assert kgstem.link(*tables, mapping=MAPPING, matcher=matcher).to_frame().is_empty()


def test_the_closest_of_several_values_counts(tmp_path):
    (tmp_path / "a.ttl").write_text(
        '<urn:a> a <urn:Shop> ; <urn:title> "zzz", "salt" . <urn:b> a <urn:Shop> ; <urn:title> "salt", "qqq" .'
    )
    mapping = {"class": "urn:Shop", "fields": {"title": DUKE["title"] | {"path": "<urn:title>"}}}
    assert kgstem.dedupe(tmp_path / "a.ttl", mapping=mapping, matcher="nb").to_frame()["score"].to_list() == [0.9]


def test_cleaners_come_before_the_comparator():
    values = {"code": "tel 0412"}, {"code": "04-12"}
    field = DUKE["town"]
    assert score({"code": field}, *values, "nb") == 0.3
    assert score({"code": field | {"cleaners": ["digits"]}}, *values, "nb") == 0.6


def test_a_description_is_left_out():
    values = {"title": "salt", "note": "shop"}, {"title": "tern", "note": "shop"}
    assert score({"title": DUKE["title"], "rest": {"kind": "description"}}, *values, "nb") == 0.2
    with pytest.raises(KgstemError, match="not a description"):
        score({"rest": {"kind": "description"}}, *values, "nb")


def test_a_comparator_of_another_kind_is_refused():
    with pytest.raises(KgstemError, match=r"metres does not fit the field title.*levenshtein"):
        score({"title": {"kind": "text", "comparator": "metres"}}, {"title": "a"}, {"title": "b"}, "nb")


@pytest.mark.parametrize("matcher", ["nb", "linear"])
def test_parameters_learned_from_gold_serve_on_other_shops(tmp_path, matcher):
    known, other = make_shops(tmp_path / "known"), make_shops(tmp_path / "other", seed=1)
    kgstem.train(*known.tables, MAPPING, gold=known.gold, matcher=matcher, output=tmp_path / "model.json", folds=0)
    assert other.f1(kgstem.link(*other.tables, mapping=MAPPING, matcher=matcher)) < 0.7
    assert other.f1(kgstem.link(*other.tables, model=tmp_path / "model.json")) == 1


def test_what_the_mapping_sets_is_not_learned(tmp_path):
    shops = make_shops(tmp_path)
    fields = MAPPING["fields"] | {"town": MAPPING["fields"]["town"] | {"low": 0.49}}
    run = kgstem.link(*shops.tables, mapping={"fields": fields}, matcher="nb", gold=shops.gold).run
    before, after = run.scored.blocked.matcher.rules, run.scored.matcher.rules
    assert after["town"].low == 0.49
    assert after["town"].high != before["town"].high
