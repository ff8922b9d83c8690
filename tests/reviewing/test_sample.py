import numpy as np
import polars as pl
import pytest

from kgstem.blocking import Pairs
from kgstem.reviewing.sample import Sample

SIZE = 4000
PAIRS = Pairs.of(np.arange(SIZE), np.arange(SIZE) + SIZE)
SCORES = np.random.default_rng(0).beta(0.2, 0.6, SIZE)
TRUTH = np.random.default_rng(1).random(SIZE) < SCORES


def draw(seed):
    sample = Sample.draw(pl.Series([f"{seed}/{row}" for row in range(2 * SIZE)]), PAIRS, SCORES)
    at = np.searchsorted(PAIRS.codes, sample.codes)
    return sample, list(zip(sample.codes.tolist(), TRUTH[at].tolist(), strict=True)), SCORES[at] >= 0.5


@pytest.mark.parametrize(("measure", "among"), [("precision", SCORES >= 0.5), ("recall", TRUTH)])
def test_estimates_centre_on_the_truth_and_intervals_hold_it(measure, among):
    truth = (TRUTH & (SCORES >= 0.5)).sum() / among.sum()
    draws = map(draw, range(200))
    shares = [getattr(sample.estimate(dict(answers[:60]), linked), measure) for sample, answers, linked in draws]
    assert np.mean([share.value for share in shares]) == pytest.approx(truth, abs=0.02)
    assert np.mean([share.low <= truth <= share.high for share in shares]) >= 0.88


def test_labels_that_chance_did_not_ask_for_do_not_count():
    sample, answers, linked = draw(0)
    picked = dict(answer for answer in answers[41:] if not answer[1])
    assert sample.estimate(dict(answers[:40]) | picked, linked) == sample.estimate(dict(answers[:40]), linked)


def test_too_few_answers_give_no_estimate_and_unsure_is_no_answer():
    sample, answers, linked = draw(0)
    estimate = sample.estimate(dict.fromkeys(dict(answers[:50])) | dict(answers[:3]), linked)
    assert (estimate.answers, estimate.precision, estimate.recall) == (3, None, None)
