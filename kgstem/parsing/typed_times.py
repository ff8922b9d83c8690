"""The parts of dates that are not ISO 8601: as people type them, and as spreadsheets, feeds and calendars save them."""

import polars as pl

from kgstem.errors import KgstemError

PARTS = pl.Schema({**dict.fromkeys(("year", "month", "day", "hour", "minute", "second"), pl.Int64), "zone": pl.String})

# English, French, German, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january jan janvier janv januar janner enero ene gennaio gen janeiro januari",
    "february feb fevrier fevr fev februar febrero febbraio fevereiro februari",
    "march mar mars marz maerz mrz marzo marco maart mrt",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "june jun juin juni junio giugno giu junho",
    "july jul juillet juil juli julio luglio lug julho",
    "august aug aout agosto ago augustus",
    "september sep sept septembre septiembre settembre set setembro",
    "october oct octobre oktober okt octubre ottobre ott outubro out",
    "november nov novembre noviembre novembro",
    "december dec decembre dezember dez diciembre dic dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = "|".join(_MONTHS)
# Only abbreviations with one common meaning: CST, IST and BST each name several zones, and count as no zone.
_ZONES = {
    **dict.fromkeys(("z", "utc", "gmt"), "+0000"),
    **{"cet": "+0100", "cest": "+0200", "eet": "+0200", "eest": "+0300", "jst": "+0900", "sgt": "+0800"},
    **{"est": "-0500", "edt": "-0400", "cdt": "-0500", "mst": "-0700", "mdt": "-0600", "pst": "-0800", "pdt": "-0700"},
}
_REWRITES = (
    (r"\[.*\]$", ""),
    (r"^(\d{4})(\d\d)(\d\d)(t|\s|$)", "$1-$2-$3$4"),
    (r"(\d)t(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4}|$)", "$1 $2:$3:$4$5"),
    (r"(\d)t(\d)", "$1 $2"),
    (r"(\d{4})\s*[年년]\s*(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일]", "$1-$2-$3 "),
    (r"\b([ap])\.\s?m\b\.?|(\d)([ap])\.?m\b\.?", "$2 $1${3}m"),
    (r"\bnoon\b|\bmidi\b", "12:00"),
    (r"\b(\d\d?)\.(\d\d)\s*(uhr|[ap]m|h\b)", "$1:$2 $3"),
    (r"(\d{4},?\s.*\b\d\d?)\.(\d\d)$", "$1:$2"),
    (r"\b(\d\d?)\s?h\s?(\d\d)\b", "$1:$2"),
    (r"(^|[^\d:])(\d\d?)\s*(?:h|uhr)\b", "$1$2:00"),
    (r"(\s\d\d?)((?:\s*[-–]\s*|\sto\s)\d\d?(?::\d\d)?\s*[ap]m)", "$1:00$2"),
    (r"(^|[^\d:])(\d\d?)\s*([ap]m)\b", "$1$2:00 $3"),
    (r"(\d)(st|nd|rd|th|er|o)\b", "$1"),
    (r"^(\d{4})\.0$", "$1"),
)
_CLOCK = (
    r"\b(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)?(?:[.,]\d+)?)?\s*(?<half>[ap]m\b)?"
    r"(?:\s*(?:[-–]|to)\s*(?<until>\d\d?):\d\d\s*(?<until_half>[ap]m)\b|(?:\s*–\s*|\s+-\s+|\sto\s)\d\d?:\d\d)?"
    rf"\s*(?:(?:utc|gmt)?(?<shift>[+-]\d\d?(?::?\d\d)?)\b|(?<zone>{'|'.join(_ZONES)})\b)?"
)
_YEAR_FIRST = r"^\D*(?<year>\d{4})(?:[-/. ]+(?<month>\d\d?)(?:[-/. ]+(?<day>\d\d?))?)?\D*$"
_YEAR_LAST = r"^\D*(?:(?<a>\d\d?)(?<mark>[-/. ])\s*)?(?<b>\d\d?)[-/. ]+(?<year>\d{4}|\d\d)\D*$"
_BESIDE_NAME = r"^\D*(?:(?<day>\d\d?)\D+(?<year>\d{4}|\d\d)|(?<first>\d{4})(?:\D+(?<then>\d\d?))?)\D*$"


def typed_parts(values: pl.Series, date_order: str | None) -> pl.DataFrame:
    """PARTS for each value, with no year where it is unreadable."""
    stamps = values.str.extract(r"^(1\d{9})(?:\d{3})?$").cast(pl.Int64, strict=False)
    text = pl.select(pl.from_epoch(pl.lit(stamps)).dt.strftime("%F %TZ").fill_null(values)).to_series()
    text = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{Mn}", "").str.normalize("NFC")
    for pattern, replacement in _REWRITES:
        text = text.str.replace_all(pattern, replacement)
    dates = _dates(text.str.replace_all(_CLOCK, " "), values, date_order)
    return dates.hstack(_clocks(text)).cast(PARTS)


def _groups(text: pl.Series, pattern: str) -> pl.DataFrame:
    return text.str.extract_groups(pattern).struct.unnest()


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False)


def _clocks(text: pl.Series) -> pl.DataFrame:
    hour = _number("hour")
    # In "11:00-1:00 pm" only the end is in the afternoon.
    shared_half = pl.when(hour % 12 <= _number("until") % 12).then("until_half")
    half = pl.coalesce("half", shared_half, pl.col("until_half").replace({"am": "pm", "pm": "am"}))
    shift = pl.col("shift").str.replace(r"^([+-])(\d(:?\d\d)?)$", "${1}0$2")
    return _groups(text, _CLOCK).select(
        hour=pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * (half == "pm")),
        minute=_number("minute"),
        second=_number("second"),
        zone=pl.coalesce(shift, pl.col("zone").replace(_ZONES)),
    )


def _dates(text: pl.Series, values: pl.Series, date_order: str | None) -> pl.DataFrame:
    # The last name, since "mar." before a date is a Tuesday.
    named = text.str.extract(rf"^.*(?:\b|\d)({_MONTH})(?:\b|\d)").replace_strict(_MONTHS, default=None)
    beside = _groups(text, _BESIDE_NAME).select(
        year=pl.coalesce(_full_year(), _number("first")), month=named, day=pl.coalesce(_number("day"), _number("then"))
    )
    year_first = _groups(text, _YEAR_FIRST).select(_number(name) for name in beside.columns)
    year_last = _day_and_month(_groups(text.set(named.is_not_null(), None), _YEAR_LAST), values, date_order)
    choice = pl.when(named.is_not_null()).then(beside.to_struct()).when(year_first["year"].is_not_null())
    return pl.select(choice.then(year_first.to_struct()).otherwise(year_last.to_struct())).to_series().struct.unnest()


def _full_year() -> pl.Expr:
    year = _number("year")
    return pl.when(pl.col("year").str.len_chars() > 2).then(year).otherwise(1950 + (year + 50) % 100)


def _day_and_month(groups: pl.DataFrame, values: pl.Series, date_order: str | None) -> pl.DataFrame:
    a, b = _number("a"), _number("b")
    only_dmy, only_mdy = a.is_between(13, 31) & (b <= 12), b.is_between(13, 31) & (a <= 12)
    if date_order is None:
        seen_dmy, seen_mdy = groups.select(dmy=only_dmy.any(), mdy=only_mdy.any()).row(0)
        # Dots are used where the day comes first.
        open_to_doubt = (a <= 12) & (b <= 12) & (a != b) & (a * b > 0) & ((pl.col("mark") != ".") | seen_mdy)
        doubtful = values.filter(groups.select(open_to_doubt).to_series())
        if seen_dmy == seen_mdy and len(doubtful):
            raise KgstemError(
                f"The date {doubtful.min()!r} may have its day or its month first. "
                "Say which with --date-order dmy or --date-order mdy."
            )
        date_order = "mdy" if seen_mdy else "dmy"
    day_first = a.is_null() | only_dmy | (~only_mdy & (date_order == "dmy"))
    return groups.select(
        year=pl.when(a.is_not_null() | (pl.col("year").str.len_chars() == 4)).then(_full_year()),
        month=pl.when(day_first).then(b).otherwise(a),
        day=pl.when(day_first).then(a).otherwise(b),
    )
