"""iCalendar: a row for each event, and for each occurrence of one that recurs."""

import datetime
import math
import re
import warnings
from collections import Counter
from typing import Any

import icalendar
import polars as pl
import recurring_ical_events

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.limits import MAX_OCCURRENCES
from kgstem.sources.source import File
from kgstem.sources.tables.table import Table

_TEXTS = {"title": "SUMMARY", "venue": "LOCATION", "url": "URL", "description": "DESCRIPTION"}
_SCHEMA = pl.Schema(dict.fromkeys(("id", "start", "end", "lat", "lon", *_TEXTS), pl.String))
_DAYS = {"SECONDLY": 1 / 86_400, "MINUTELY": 1 / 1_440, "HOURLY": 1 / 24}
_EVER = datetime.date(1600, 1, 1), datetime.date(3000, 1, 1)
_STAMP = "%Y%m%dT%H%M%S"
_DAY = datetime.timedelta(days=1)


def load(file: File, options: ReadOptions) -> Table:
    try:
        horizon = datetime.date.fromisoformat(options.get("horizon") or f"{datetime.date.today().year + 1}-12-31")
    except ValueError as error:
        raise KgstemError(f"--horizon is a date such as 2030-12-31, not {options['horizon']}.") from error
    rows: list[tuple[str | None, ...]] = []
    skipped: Counter[str] = Counter()
    try:
        with warnings.catch_warnings(action="ignore"):
            calendars = icalendar.Calendar.from_ical(_tidied(file.text(options)).encode(), multiple=True)
            if not calendars:
                raise ValueError("it has no END:VCALENDAR")
            for calendar in calendars:
                events = [event for event in calendar.walk("VEVENT") if "DTSTART" in event]
                skipped["events without a start"] += len(calendar.walk("VEVENT")) - len(events)
                for event, recurs in _occurrences(calendar, events, horizon, file, skipped):
                    if str(event.get("STATUS")).upper() == "CANCELLED":
                        skipped["cancelled events"] += 1
                    else:
                        rows.append(_row(event, recurs))
    except (ValueError, TypeError, AttributeError, KeyError, OverflowError) as error:
        raise KgstemError(f"{file} is not a valid calendar: {str(error)[:200]}") from error
    frame = pl.DataFrame(rows, _SCHEMA, orient="row").sort("start", "id")
    return Table(file.name, frame, skipped=dict(+skipped), id_column="id")


def _tidied(text: str) -> str:
    """Without spaces at the end of a line, unless the next line continues it."""
    return re.sub(r"[ \t]+\n(?![ \t])", "\n", text.replace("\r\n", "\n").replace("\r", "\n"))


def _occurrences(
    calendar: Any, events: list[Any], horizon: datetime.date, file: File, skipped: Counter[str]
) -> list[tuple[Any, bool]]:
    series = {event.get("UID") for event in events if any(key in event for key in ("RRULE", "RDATE", "RECURRENCE-ID"))}
    if sum(_most_occurrences(event, horizon) for event in events) > MAX_OCCURRENCES:
        raise KgstemError(f"{file} has rules for over {MAX_OCCURRENCES:,} events, the limit. Give a nearer --horizon.")
    if series:
        progress.note(f"{file}: recurring events are read up to {horizon}. --horizon sets another day.")
    singles = [event for event in events if event.get("UID") not in series]
    versions = Counter((event.get("UID"), event.get("SEQUENCE")) for event in singles)
    for event in singles:  # Some feeds give every date of a show one UID.
        if "UID" in event and versions[event["UID"], event.get("SEQUENCE")] > 1:
            event["UID"] = f"{event['UID']}/{event['DTSTART'].dt:{_STAMP}}"
    found = []
    for recurs, until in ((False, _EVER[1]), (True, horizon + _DAY)):
        part = icalendar.Calendar(calendar)
        part.subcomponents = [event for event in events if (event.get("UID") in series) == recurs]
        found += [(event, recurs) for event in recurring_ical_events.of(part).between(_EVER[0], until)]
    skipped["earlier versions of events"] += len(singles) - sum(not recurs for _, recurs in found)
    return found


def _most_occurrences(event: Any, horizon: datetime.date) -> float:
    rules = event.get("RRULE", [])
    total = 0.0
    for rule in rules if isinstance(rules, list) else [rules]:
        last = min([horizon.toordinal(), *(until.toordinal() for until in rule.get("UNTIL", []))])
        frequency, days = rule["FREQ"][0], max(last - event["DTSTART"].dt.toordinal(), 0) + 1
        share = 1 if frequency in (*_DAYS, "DAILY") else len(rule.get("BYDAY", "x")) / 7
        within = math.prod(len(rule.get(part, "x")) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        total += min([days * share * within / _DAYS.get(frequency, 1), *rule.get("COUNT", [])])
    return total


def _row(event: Any, recurs: bool) -> tuple[str | None, ...]:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    if type(end) is datetime.date:  # A whole day ends on the next.
        end -= _DAY
    uid = str(event.get("UID", "")) or None
    if uid and recurs:  # An occurrence that is moved keeps its id.
        uid += "/" + event.get("RECURRENCE-ID", event["DTSTART"]).dt.strftime(_STAMP)
    point = [getattr(event.get("GEO"), axis, None) for axis in ("latitude", "longitude")]
    texts = (event.get(key) for key in _TEXTS.values())
    cells = (*point, *(text[0] if isinstance(text, list) else text for text in texts))
    return (
        uid,
        start.isoformat(),
        end.isoformat() if end > start else None,
        *(None if c is None else str(c) for c in cells),
    )
