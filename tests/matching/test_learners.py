import json

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from kgstem.matching.learners import Network, Trees, fit_logistic


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    features = random.normal(size=(1500, 4)).astype(np.float32)
    labels = features[:, 0] * features[:, 1] > 0
    features[random.random(1500) < 0.2, 2] = features[:, 3] = np.nan
    return features, labels


def test_trees_learn_as_well_as_those_of_scikit_learn(data):
    features, labels = data
    features, labels = features[:, :3], labels ^ (np.arange(len(labels)) % 10 == 0)
    theirs = HistGradientBoostingClassifier(max_depth=5, random_state=0).fit(features[:1000], labels[:1000])
    ours = Trees.fit(features[:1000], labels[:1000]).log_odds(features[1000:]) > 0
    assert (ours == labels[1000:]).mean() > theirs.score(features[1000:], labels[1000:]) - 0.02


def test_logistic_regression_agrees_with_scikit_learn(data):
    features, labels = data[0][:, :2].astype(float), data[0][:, 0] > data[0][:, 1] ** 2
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels).coef_[0]
    assert fit_logistic(features, labels) == pytest.approx(expected, abs=1e-3)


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
