"""What every matcher must do, a user's own included."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

import kgstem
from kgstem import KgstemError
from kgstem.files import bundled
from kgstem.matching import Comparison, Matcher
from kgstem.matching.registry import matcher_from_json, matcher_to_json
from tests.support.shops import MAPPING, make_shops


@dataclass(frozen=True)
class TitleMatcher(Matcher):
    least: float = 0.8
    name = "by-title"

    def assess(self, comparison):
        return 20 * (np.nan_to_num(comparison.field("title")["similarity"])[:, None] - self.least)

    def to_json(self):
        return {"least": self.least}

    @classmethod
    def from_json(cls, data):
        return cls(data["least"])


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return make_shops(tmp_path_factory.mktemp("shops"))


@pytest.fixture(
    scope="module",
    params=["place-stack", "event", "self-taught", "nb", "linear", "stem-nb", "by-title", "tuned by-title"],
)
def run(request, shops):
    name = request.param
    if name.endswith("-stack"):
        links = kgstem.dedupe(bundled("gold") / "city", name.removesuffix("-stack"))
    else:
        gold = {"gold": shops.gold} if name.startswith(("stem", "tuned")) else {}
        links = kgstem.link(*shops.tables, MAPPING, matcher=name.split()[-1], **gold)
    assert links.links.provenance["matcher"] == name and f"Matcher     {name}" in links.summary()
    return links.run


def compared(run):
    return Comparison(run.job.entities, run.scored.blocked.statistics, run.scored.pairs)


def test_scores_are_probabilities(run):
    assert len(run.scores) == len(run.scored.pairs) and run.scores.min() >= 0 and 0.5 < run.scores.max() <= 1


def test_a_pair_is_assessed_the_same_in_any_chunk(run):
    some = slice(1, None, 3)
    assert run.scored.matcher.assess(compared(run)[some]) == pytest.approx(
        run.scored.assessed[some], abs=1e-3, nan_ok=True
    )


def test_no_pairs_get_no_scores(run):
    nothing, matcher = compared(run)[:0], run.scored.matcher
    assert len(matcher.decide(nothing.entities, nothing.pairs, matcher.assess(nothing))) == 0


def test_ids_are_no_evidence(run):
    renamed = replace(run.job.entities, ids="other " + run.job.entities.ids)
    matcher = run.scored.matcher.adapt(renamed, "n:m")
    assessed = matcher.assess(replace(compared(run), entities=renamed))
    assert assessed[:, 0] == pytest.approx(run.scored.assessed[:, 0], abs=1e-3)


def test_it_survives_json(run):
    entities, saved = run.job.entities, json.dumps(matcher_to_json(run.scored.matcher))
    matcher = matcher_from_json(json.loads(saved)).adapt(entities, "n:m")
    assert matcher.decide(entities, run.scored.pairs, matcher.assess(compared(run))) == pytest.approx(
        run.scores, abs=2e-3
    )


def test_a_matcher_given_in_python_is_tuned_saved_and_loaded(shops, tmp_path):
    path = tmp_path / "model.json"
    kgstem.train(*shops.tables, MAPPING, matcher=TitleMatcher(0.7), gold=shops.gold, output=path, folds=0)
    matcher = kgstem.link(*shops.tables, model=path).run.scored.matcher
    assert matcher.title == "tuned by-title" and matcher.prior == TitleMatcher(0.7)
    path.write_text(path.read_text().replace("by-title", "long-gone"))
    with pytest.raises(KgstemError, match="needs the matcher `long-gone`"):
        kgstem.link(*shops.tables, model=path)


def test_a_package_installs_a_matcher_by_an_entry_point(shops, tmp_path):
    (tmp_path / "sure.py").write_text(
        "import numpy as np\nfrom kgstem.matching import Matcher\n"
        "class Sure(Matcher):\n name = 'sure'\n def assess(self, pairs): return np.full((len(pairs), 1), 9.0)\n"
    )
    (tmp_path / "sure-1.dist-info").mkdir()
    (tmp_path / "sure-1.dist-info" / "METADATA").write_text("Name: sure\nVersion: 1\n")
    (tmp_path / "sure-1.dist-info" / "entry_points.txt").write_text("[kgstem.matchers]\nsure = sure:Sure\n")
    (tmp_path / "shops.yaml").write_text(json.dumps(MAPPING))
    command = [sys.executable, "-m", "kgstem", "link", *shops.tables, "-m", "shops.yaml", "--matcher", "sure"]
    done = subprocess.run([*command, "-o", "links.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Matcher     sure" in done.stderr


def test_a_model_that_asks_for_unknown_evidence_is_refused(shops, tmp_path):
    path = tmp_path / "model.json"
    kgstem.train(*shops.tables, MAPPING, matcher=TitleMatcher(), gold=shops.gold, output=path, folds=0)
    path.write_text(path.read_text().replace("title.similarity", "title.aura"))
    with pytest.raises(KgstemError, match=r"evidence `title\.aura`"):
        kgstem.link(*shops.tables, model=path)
