import numpy as np
import pytest

from kgstem.reviewing.outlook import Risks, look_ahead


def outlook(wrong, answers, corrected=0.5):
    """Every other pair is linked, and the earlier answers were on pairs that the model gave an even chance."""
    codes = np.arange(len(wrong))
    history = [{"expected": 0.5, "corrected": n < corrected * answers, "errors": sum(wrong)} for n in range(answers)]
    return look_ahead(Risks(codes, codes % 2 == 0, np.array(wrong)), codes, {}, history)


@pytest.mark.parametrize(
    ("wrong", "answers", "advice"),
    [
        ([0.5] * 20, 0, "Keep going: about 1 in 2"),
        ([0.001] * 100, 0, "You can stop: the remaining"),
        ([0.02] * 100, 4, "Keep going for a few more"),
        ([0.02] * 100, 20, "You can stop: fewer than 1 in 10"),
        ([0.5] * 1000, 20, "Keep going"),
        ([0.5] * 1000, 60, "You can stop: the model has learned"),
    ],
)
def test_advice(wrong, answers, advice):
    assert outlook(wrong, answers).advice.startswith(advice)


def test_the_expected_errors_follow_the_answers():
    as_expected, worse = (outlook([0.1, 0.3] * 10, 40, corrected) for corrected in (0.5, 1))
    assert (as_expected.false_links, as_expected.missed_links) == pytest.approx((1, 3))
    assert worse.missed_links > 5
