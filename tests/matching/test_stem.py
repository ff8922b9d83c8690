import numpy as np
import pytest

import kgstem
from kgstem.matching.stem import voting_thresholds
from tests.support.shops import MAPPING, make_shops

# Matches score 0.88 and namesakes in another town 0.77, so the base matcher takes both at 0.75.
FIXED = {
    "fields": {
        "title": MAPPING["fields"]["title"] | {"low": 0.01, "high": 0.9},
        "town": MAPPING["fields"]["town"] | {"low": 0.4, "high": 0.6},
    }
}


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return make_shops(tmp_path_factory.mktemp("known")), make_shops(tmp_path_factory.mktemp("other"), seed=1)


def trained(shops, folder, mapping=FIXED, **options):
    known, other = shops
    options = {"gold": known.gold, "matcher": "stem-nb", "threshold": 0.75} | options
    kgstem.train(*known.tables, mapping, output=folder / "model.json", folds=0, **options)
    return kgstem.link(*other.tables, model=folder / "model.json")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.375, 0.4375, 0.5, 0.5625, 0.625]),
        ({"threshold": 0.7, "votes": 3, "amplitude": 0.2}, [0.6, 0.7, 0.8]),
        ({"threshold": 0.7, "votes": 1}, [0.7]),
        ({"threshold": 0.95, "votes": 2}, [0.9025, 0.9975]),
    ],
)
def test_thresholds_are_evenly_spaced_around_the_threshold(options, expected):
    np.testing.assert_allclose(voting_thresholds(options), expected)


@pytest.mark.parametrize("stacker", ["svm", "forest", "logistic"])
def test_votes_mend_a_badly_chosen_threshold(shops, tmp_path, stacker):
    other = shops[1]
    assert other.f1(kgstem.link(*other.tables, mapping=FIXED, matcher="nb", threshold=0.75)) < 0.7
    assert other.f1(trained(shops, tmp_path, stacker=stacker)) == 1


def test_votes_cannot_part_scores_between_the_same_thresholds(shops, tmp_path):
    assert shops[1].f1(trained(shops, tmp_path, amplitude=0.01)) < 0.7


def test_the_best_pairs_are_accepted_even_if_most_of_them_are_wrong(shops, tmp_path):
    matches = sorted(shops[0].matches)[::2]
    (tmp_path / "gold.csv").write_text("".join(f"+,{a},{b},1.0\n" for a, b in matches))
    titles = {"fields": {"title": FIXED["fields"]["title"]}}
    assert shops[1].f1(trained(shops, tmp_path, titles, gold=tmp_path / "gold.csv")) == pytest.approx(2 / 3)


def test_the_linear_matcher_votes_too(shops, tmp_path):
    assert shops[1].f1(trained(shops, tmp_path, MAPPING, matcher="stem-lin", threshold=0.5)) == 1


def test_gold_of_matches_alone(shops, tmp_path):
    (tmp_path / "gold.csv").write_text("".join(f"+,{a},{b},1.0\n" for a, b in sorted(shops[0].matches)))
    assert shops[1].f1(trained(shops, tmp_path, gold=tmp_path / "gold.csv")) == 1


def test_matches_without_a_vote_do_not_let_every_pair_in(shops, tmp_path):
    """Gold seldom lists the obvious non-matches, so its only pairs without a vote are matches that were missed."""
    missed = "".join(f"+,a{n},b{n + 2},1.0\n" for n in range(0, 24, 4))
    (tmp_path / "gold.csv").write_text(shops[0].gold.read_text() + missed)
    links = trained(shops, tmp_path, gold=tmp_path / "gold.csv")
    assert shops[1].f1(links) == 1
    assert 0 <= links.run.scores.min() < 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--matcher stem-nb --votes 0", "--votes is from 1 to 100"),
        ("--matcher stem-nb --threshold 0.9 --amplitude 0.25", "below 0.2"),
        ("--matcher stem-nb --amplitude 0", "--amplitude is above 0"),
        ("--matcher stem-nb --stacker tree", "svm, forest, logistic"),
        ("--matcher nb --votes 3", "Add --matcher stem-nb"),
        ("--matcher stem-lin", "Give --gold"),
        ("--matcher duke", "stem-lin, stem-nb, not duke"),
    ],
)
def test_bad_options_are_refused(shops, cli, arguments, message):
    outcome = cli("link", *shops[0].tables, "-m", "place", *arguments.split())
    assert outcome.code and message in " ".join(outcome.err.split())


def test_too_few_labels_are_refused(shops, tmp_path):
    (tmp_path / "gold.csv").write_text("+,a0,b0,1.0\n-,a0,b1,1.0\n")
    with pytest.raises(kgstem.KgstemError, match="at least 4 matches"):
        trained(shops, tmp_path, gold=tmp_path / "gold.csv")
