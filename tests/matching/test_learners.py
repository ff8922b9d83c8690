import json

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from kgstem.matching.learners import MISSING, Network, Trees


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    features = random.normal(size=(1500, 4)).astype(np.float32)
    labels = features[:, 0] * features[:, 1] > 0
    features[random.random(1500) < 0.2, 2] = features[:, 3] = np.nan
    return features, labels


def test_trees_predict_what_scikit_learn_does(data, monkeypatch):
    features, labels = data
    fitted, fit = [], HistGradientBoostingClassifier.fit
    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", lambda *a, **k: fitted.append(fit(*a, **k)))
    trees = Trees.fit(features, labels, trees=10)
    expected = fitted[0].decision_function(np.nan_to_num(features, nan=MISSING))
    assert trees.log_odds(features) == pytest.approx(expected, abs=1e-4)


def test_a_row_scores_the_same_in_any_batch(data):
    features, labels = data
    network = Network.fit(features, labels, epochs=3)
    in_sevens = np.concatenate([network.log_odds(features[start : start + 7]) for start in range(0, 1500, 7)])
    assert (in_sevens == network.log_odds(features)).all()


@pytest.mark.parametrize("learner", [Network, Trees])
def test_a_learner_learns_and_survives_json(data, learner):
    features, labels = data
    fitted = learner.fit(features, labels)
    restored = learner.from_json(json.loads(json.dumps(fitted.to_json())))
    assert ((restored.log_odds(features) > 0) == labels).mean() > 0.9
    assert np.median(np.abs(restored.log_odds(features) - fitted.log_odds(features))) < 1e-3
