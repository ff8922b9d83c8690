"""`kgstem train` and `--model`."""

import json

import pytest
from polars.testing import assert_frame_equal

import kgstem
from kgstem import KgstemError
from tests.support.shops import MAPPING, make_shops


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return make_shops(tmp_path_factory.mktemp("shops"))


@pytest.fixture(scope="module")
def model(shops):
    path = shops.gold.with_name("model.json")
    kgstem.train(*shops.tables, MAPPING, gold=shops.gold, matcher="stem-nb", output=path, folds=0)
    return path


@pytest.mark.parametrize("matcher", ["stack", "nb", "linear", "stem-nb", "stem-lin"])
def test_a_saved_model_scores_as_the_run_with_labels_does(shops, tmp_path, matcher):
    kgstem.train(*shops.tables, MAPPING, gold=shops.gold, matcher=matcher, output=tmp_path / "model.json", folds=0)
    direct = kgstem.link(*shops.tables, mapping=MAPPING, gold=shops.gold, matcher=matcher)
    saved = kgstem.link(*shops.tables, model=tmp_path / "model.json", gold=shops.gold)
    assert saved.run.scores == pytest.approx(direct.run.scores, abs=1e-3)
    assert_frame_equal(saved.to_frame(), direct.to_frame())


def test_train_then_link_on_the_command_line(shops, tmp_path, cli):
    (tmp_path / "shops.yaml").write_text(json.dumps(MAPPING))
    options = "-m", tmp_path / "shops.yaml", "--matcher", "nb", "--gold", shops.gold
    outcome = cli("train", *shops.tables, *options, "-o", tmp_path / "model.json")
    assert "recall 1.000" in outcome.out and "F1 1.000 (open world" in outcome.out
    other = make_shops(tmp_path / "other", seed=1)
    assert cli("link", *other.tables, "--model", tmp_path / "model.json", "-o", tmp_path / "links.csv").code == 0
    rows = (tmp_path / "links.csv").read_text().splitlines()[1:]
    assert {tuple(row.split(",")[:2]) for row in rows} == other.matches


def test_validation_is_on_labels_that_were_held_out(shops, tmp_path):
    """A run obeys its labels, so labels that no values explain would otherwise score 1."""
    (tmp_path / "gold.csv").write_text("".join(f"+,a{n},b{(n + 6) % 48},1.0\n" for n in range(48)))
    found = kgstem.train(*shops.tables, MAPPING, gold=tmp_path / "gold.csv", matcher="nb", output=tmp_path / "m.json")
    assert found.world == "closed" and found.mean("f1") < 0.2


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"title": {"kind": "name"}}, "it needs the text field `town`"),
        ({"title": {"kind": "name"}, "town": {"kind": "category"}}, "`town`, which is category here"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(shops, model, fields, reason):
    with pytest.raises(KgstemError, match=reason):
        kgstem.link(*shops.tables, mapping={"fields": fields}, model=model)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "[]", "not a model"),
        (lambda text: text.replace('"levenshtein"', '"psychic"'), "damaged"),
        (lambda text: text.replace('"by_votes":[', '"by_votes":[0.5,'), "damaged"),
        (lambda text: text.replace('"version":2', '"version":99'), "version 99. Upgrade"),
    ],
)
def test_other_files_are_refused(shops, model, tmp_path, change, message):
    (tmp_path / "model.json").write_text(change(model.read_text()))
    with pytest.raises(KgstemError, match=message):
        kgstem.link(*shops.tables, model=tmp_path / "model.json")


def test_a_model_brings_its_own_matcher(shops, model):
    with pytest.raises(KgstemError, match="leave out --votes or --model"):
        kgstem.link(*shops.tables, model=model, votes=3)


def test_training_never_overwrites_its_gold(shops):
    with pytest.raises(KgstemError, match="it is the input"):
        kgstem.train(*shops.tables, MAPPING, gold=shops.gold, output=shops.gold)
