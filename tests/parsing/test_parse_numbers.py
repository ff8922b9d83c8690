import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem.parsing.numbers import parse_numbers


def parse(values):
    return parse_numbers(pl.Series(values, dtype=pl.String)).to_list()


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["1.250", "-3", "1e3", None], [1.25, -3, 1000, None]),
        (["1,250", "7"], [1250, 7]),
        (["1,250", "2,5"], [1.25, 2.5]),
        (["1.250", "2,5"], [1250, 2.5]),
        (["1.250", "1.250.000"], [1250, 1_250_000]),
        (["0,250", "1 250,5", "1'250.5", "12,34,567"], [0.25, 1250.5, 1250.5, 1_234_567]),
        (["$1,250.50", "12 €", "−4", " 5 ", "1,5E3"], [1250.5, 12, -4, 5, 1500]),
        (["", "n/a", "NaN", "inf", "1.2.3", "3-5", "1e999"], [None] * 7),
        (["NaN", "1"], [None, 1]),
        ([], []),
    ],
)
def test_numbers(values, numbers):
    assert parse(values) == numbers


@given(st.lists(st.integers(-(10**11), 10**11)), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_convention_gives_the_same_numbers(cents, marks):
    numbers = [amount / 100 for amount in cents]
    assert parse([f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]) == numbers
