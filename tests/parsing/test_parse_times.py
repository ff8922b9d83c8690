from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstem.errors import KgstemError
from kgstem.parsing.times import DAY, parse_times


def parse(*values, order=None):
    return parse_times(pl.Series(values, dtype=pl.String), order).rows(named=True)


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


SPELLINGS = {
    "2024-05-21": [
        *("21/05/2024", "5/21/2024", "21.5.24", "21-05-2024", "2024/5/21", "20240521", " 2024-05-21 ", "21-May-24"),
        *("May 21st, 2024", "Tuesday 21 May 2024", "mar. 21 mai 2024", "21 de mayo de 2024", "2024年5月21日"),
        *("21. Mai 2024", "21MAY2024", "2024 May 21"),
    ],
    "2024-08-01T20:00": [
        *("1er août 2024 à 20h", "Aug 1, 2024 8pm", "Aug 1, 2024 at 8:00 p.m.", "1.8.2024, 20.00 Uhr"),
        *("August 1, 2024 8-10pm", "1 Aug 2024 20:00 – 22:00", "8 PM, 1 August 2024", "1 août 2024, 20 h 00"),
        *("2024-08-01 8:00 PM", "20240801T2000", "Aug 1, 2024 8:00 PM - 1:00 AM"),
    ],
    "2024-08-01T11:00": ["Aug 1, 2024 11-1pm", "Aug 1, 2024 11am to 1pm"],
    "2024-08-01T12:00": ["Aug 1, 2024 12 pm", "Aug 1, 2024 at noon"],
    "2024-05-21T18:00:00Z": ["20240521T180000Z", "Tue, 21 May 2024 18:00:00 GMT", "1716314400", "1716314400000"],
    "2024-05-21T20:00:00+02:00": [
        *("2024-05-21T20:00:00.000+0200", "2024-05-21 20:00:00+02", "2024-05-21T20:00:00+02:00[Europe/Paris]"),
        *("21 May 2024 20:00:00 CEST", "21 May 2024 20:00:00 UTC+2"),
    ],
    "2024-05-21T20:00:00-07:00": ["2024-05-21 20:00:00 -0700", "May 21, 2024 8:00:00 PM PDT"],
    "2024-05": ["May 2024", "05/2024"],
    "1830": ["c. 1830", "1830.0"],
}


@pytest.mark.parametrize("clean", SPELLINGS)
def test_typed_dates_equal_the_clean_one(clean):
    expected, *typed = parse(clean, *SPELLINGS[clean])
    assert expected["start"] is not None
    assert [text for text, found in zip(SPELLINGS[clean], typed, strict=True) if found != expected] == []


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2024", (2024, 1, 1), (2025, 1, 1)),
        ("2024-02", (2024, 2, 1), (2024, 3, 1)),
        ("2024-02-29", (2024, 2, 29), (2024, 3, 1)),
        ("2024-02-29T20:00", (2024, 2, 29, 20), (2024, 2, 29, 20, 1)),
        ("2024-02-29T00:00:00+01:00", (2024, 2, 28, 23), (2024, 2, 29, 23)),
        ("2024-05-01/2024-05-03", (2024, 5, 1), (2024, 5, 4)),
        ("1 May 2024 – 3 May 2024", (2024, 5, 1), (2024, 5, 4)),
        ("1830-1835", (1830, 1, 1), (1836, 1, 1)),
    ],
)
def test_precision_is_kept(text, start, end):
    [span] = parse(text)
    assert (span["start"], span["end"]) == (seconds(*start), seconds(*end))


def test_midnight_and_zone_are_told_apart_from_a_plain_date():
    spans = parse("2024-05-01", "2024-05-01T00:00:00-04:00")
    assert [(span["midnight"], span["offset"]) for span in spans] == [(False, None), (True, -4 * 3600)]


def test_a_year_before_the_common_era():
    early, late = parse("-0038", "0038")
    assert early["end"] - early["start"] == 365 * DAY
    assert round((late["start"] - early["start"]) / DAY / 365.25) == 76


def test_unreadable_and_impossible_values_are_null():
    values = [None, "", "soon", "2023-02-29", "2024-13-01", "2024-05-01T25:00", "0000-00-00", "9999-12-31", "20:00"]
    values += ["May 21", "31/31/2024", "1970-01-01T00:00:00Z", "٢٠٢٤", "12"]
    assert [span["start"] for span in parse(*values)] == [None] * len(values)
    assert parse() == []


def test_the_column_or_the_option_settles_day_and_month():
    assert parse("01/02/2024", "13/02/2024")[0]["start"] == seconds(2024, 2, 1)
    assert parse("01/02/2024", "02/13/2024")[0]["start"] == seconds(2024, 1, 2)
    assert parse("01/02/2024", order="mdy")[0]["start"] == seconds(2024, 1, 2)
    assert parse("01/02/2024", order="dmy")[0]["start"] == seconds(2024, 2, 1)


@pytest.mark.parametrize("others", [[], ["13/02/2024", "02/13/2024"]])
def test_an_ambiguous_date_is_refused(others):
    with pytest.raises(KgstemError, match=r"'01/02/2024'.*--date-order"):
        parse("01/02/2024", *others)


@given(st.datetimes(datetime(1000, 1, 2), datetime(2999, 1, 1)), st.lists(st.integers(-48, 56), min_size=1))
def test_equal_instants_are_equal_in_any_zone(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    zoned = [moment.astimezone(timezone(timedelta(minutes=15 * quarter))) for quarter in quarters]
    texts = [text for time in zoned for text in (time.isoformat(), time.strftime("%a, %d %b %Y %H:%M:%S %z"))]
    assert {span["start"] for span in parse(*texts)} == {moment.timestamp()}


@given(st.lists(st.text("0123456789-/:. TZ+amph٢", max_size=25) | st.text(max_size=10)))
def test_any_text_gives_a_span_or_nothing(texts):
    spans = parse(*texts, order="dmy")
    assert len(spans) == len(texts)
    assert all(span["start"] is None or span["start"] < span["end"] for span in spans)
