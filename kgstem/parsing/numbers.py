"""Numbers as programs write them and as people type them."""

import polars as pl

_NUMBER = r"^[^\d+.,-]{0,4}(?<digits>[+-]?[\d.,]*\d)(?<power>e[+-]?\d+)?\D{0,12}$"
_GROUPED = {",": r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$", ".": r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"}
_DECIMAL = {".": r"^[+-]?\d*\.\d+$", ",": r"^[+-]?\d*,\d+$"}


def parse_numbers(values: pl.Series) -> pl.Series:
    """Float64, null where unreadable. The rest of the column settles whether 1,250 is a thousand or one and a bit."""
    numbers = values.cast(pl.Float64, strict=False)
    if numbers.null_count() > values.null_count():
        distinct = values.drop_nulls().unique()
        numbers = values.replace_strict(distinct, _typed_numbers(distinct), default=None, return_dtype=pl.Float64)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def _typed_numbers(values: pl.Series) -> pl.Series:
    text = values.str.to_lowercase().str.replace_all(r"[\s'’_]", "").str.replace("−", "-")
    digits, power = text.str.extract_groups(_NUMBER).struct.unnest()
    point = digits.str.contains(_DECIMAL["."]) | digits.str.contains(_GROUPED[","])
    comma = digits.str.contains(_DECIMAL[","]) | digits.str.contains(_GROUPED["."])
    column_has_commas = (comma & ~point).sum() > (point & ~comma).sum()
    with_point = digits.str.replace_all(",", "")
    with_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".")
    plain = (
        pl.when(comma & (~point | column_has_commas))
        .then(with_comma)
        .when(point | ~digits.str.contains("[.,]"))
        .then(with_point)
    )
    return pl.select((plain + power.fill_null("")).cast(pl.Float64, strict=False)).to_series()
