"""The places in a table of events."""

import re

import polars as pl

from kgstem.sources.content_ids import venue_ids
from kgstem.sources.tables.roles import CLOCK_WITHIN, column_key, headers_of, words_of
from kgstem.sources.tables.table import Table, as_text
from kgstem.sources.values import name_and_address

_A_TITLE, _A_VENUE = "^t[iy]t|summary|event|veranstaltung", "venue|sall?[ae]|zaal|veranstaltung|spiel|recinto"
_OF_THE_VENUE = ("address", "postcode", "town", "country", "lat", "lon", "x", "y")


def venues_of(table: Table) -> pl.DataFrame | None:
    """A row for each event, with its venue's `id` and columns. None unless the table plainly lists events at venues."""
    roles = table.roles
    if not {"label", "start", "venue"} <= roles.keys() or roles["label"] == roles["venue"]:
        return None

    def text(column: str) -> pl.Series:
        cells = as_text(table.frame[column])
        return cells.list.first() if cells.dtype == pl.List else cells

    # A list of places may have a `location` too, and the date of each opening or of each edit.
    label, start, venue = ("".join(words_of(roles[role][0])) for role in ("label", "start", "venue"))
    timed = any(text(column).str.contains(CLOCK_WITHIN).any() for column in roles["start"])
    signs = timed + ("end" in roles) + (start not in headers_of("alone"))
    if signs + 2 * bool(re.search(_A_TITLE, label)) + 2 * bool(re.search(_A_VENUE, venue)) < 3:
        return None
    columns = {role: text(roles[role][0]) for role in ("venue", *_OF_THE_VENUE) if role in roles}
    if geometry := table.geometry or next(iter(roles.get("geo", ())), None):
        columns["geometry"] = text(geometry)
    venues = pl.DataFrame(columns)
    whole = pl.when(pl.col("venue").is_not_null()).then(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True))
    own = [column for column in table.frame.columns if column_key(column) in ("venueid", "placeid", "locationid")]
    ids = venue_ids(venues.select(whole).to_series())
    name, address = name_and_address(pl.col("venue"))
    address = pl.coalesce("address", address) if "address" in venues else address
    ids = text(own[0]).fill_null(ids) if own else ids
    return venues.with_columns(id=ids, name=name, address=address).drop("venue")
