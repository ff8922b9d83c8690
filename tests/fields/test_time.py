import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem.fields.statistics import Tallies, TermCounts
from kgstem.fields.time import Time
from kgstem.mapping.model import Field

KIND = Time(Field("start", "time"))


def compare(first, second, *others):
    lines = KIND.parse(pl.DataFrame({"value": [first, second, *others]}).with_row_index("row"), {})
    counts = {name: TermCounts.tally(terms).repeated() for name, terms in KIND.terms(lines).items()}
    evidence = KIND.compare(lines[0], lines[1], Tallies(len(lines), counts))
    return {name: float(values[0]) for name, values in evidence.items()}


@pytest.mark.parametrize(
    "times",
    [
        ("2024-05-10T20:00+02:00", "2024-05-10T18:00Z"),
        ("2024-05-10T20:00+02:00", "2024-05-10T20:00"),
        ("2024-05-10T23:30-07:00", "2024-05-10"),
        ("2024-05-10T00:00-07:00", "2024-05-10T21:00-07:00"),
        ("2024", "2024-12-31T20:00"),
        ("-0038", "-0038-03-15"),
        ("2024-05-10T20:00", "2024-05-11T03:00Z", "2024-05-11T10:00-07:00", "2024-05-12T10:00-07:00"),
        ("2024-05-10T07:00Z", "2024-05-11T03:00Z", "2024-05-11T10:00-07:00", "2024-05-12T10:00-07:00"),
    ],
)
def test_times_that_agree(times):
    assert compare(*times)["similarity"] == 1


@pytest.mark.parametrize(
    "times",
    [
        ("2024-05-10T14:00+02:00", "2024-05-10T20:00+02:00"),
        ("2024-05-10T20:00", "2024-05-17T20:00"),
        ("2024-05-10", "2024-05-11"),
        ("2024-05-10T20:00-07:00", "2024-05-11"),
        ("2023", "2024"),
    ],
)
def test_times_that_differ(times):
    assert compare(*times)["similarity"] < 0.25


def test_local_time_marked_as_utc_is_noticed():
    assert compare("2024-05-10T20:00-07:00", "2024-05-10T20:00Z")["zone_explains"]
    assert not compare("2024-05-10T20:00-07:00", "2024-05-10T21:00Z")["zone_explains"]


CLOCKS = [f"T{clock}{zone}" for clock in ("00:00", "02:00", "18:00", "20:00") for zone in ("", "Z", "+02:00")]
TIMES = st.builds("2024-05-1{}{}".format, st.integers(0, 2), st.sampled_from(["", *CLOCKS]))


@given(TIMES, TIMES, st.lists(TIMES, max_size=6))
def test_evidence_is_finite_and_the_same_in_either_order(first, second, others):
    evidence = compare(first, second, *others)
    assert np.isfinite(list(evidence.values())).all()
    assert evidence == pytest.approx(compare(second, first, *others), abs=1e-5)
