"""Cleaners: what a field's `cleaners` may name. They run in order, before the kind's own parsing."""

from collections.abc import Callable

import polars as pl

from kgstem.fields.language.normalise import normalise, to_ascii
from kgstem.parsing.authorities import authority_ids

_TRACKING = r"[?&](amp;)?(utm_\w*|(fb|g|d|msc?)c?lk?id|mc_[ce]id|igshid|_g[al]|aff\w*|ref|referrer|source)=[^&]*"


def _postcode(values: pl.Series) -> pl.Series:
    # Spreadsheets add ".0" and drop leading zeros; a ZIP code may carry four more digits.
    bare = values.str.strip_chars().str.strip_suffix(".0").str.replace(r"^(\d{5})-\d{4}$", "$1")
    return bare.str.strip_chars_start("0")


def _phone(values: pl.Series) -> pl.Series:
    # The last eight digits are the same with or without a country or trunk code.
    number = values.str.strip_suffix(".0").str.replace(r"(?i)(ext\.?|x|#|poste)\s*\d+$", "")
    digits = number.str.replace_all(r"\D", "").str.tail(8)
    return digits.set(digits.str.len_bytes() < 6, "")


def _url(values: pl.Series) -> pl.Series:
    bare = values.str.strip_chars().str.to_lowercase().str.replace(r"^(https?://)?(www\d?\.)?", "")
    kept = bare.str.replace(r"#.*", "").str.replace_all(_TRACKING, "").str.replace(r"^([^?&]*)&", "$1?")
    return kept.str.replace(r"(/(index\.\w+)?)?\??$", "")


CLEANERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "alphanumeric": lambda values: values.str.replace_all(r"[^\pL\pN]+", " ").str.strip_chars(),
    "ascii": to_ascii,
    "authority": authority_ids,
    "code": lambda values: values.str.to_lowercase().str.replace_all(r"[^\pL\pN]+", ""),
    "digits": lambda values: values.str.replace_all(r"\D", ""),
    "drop_brackets": lambda values: values.str.replace_all(r"\s*(\([^)]*\)|\[[^\]]*\])", ""),
    "local_name": lambda values: values.str.replace(r"^\w+://.*[/#]([^/#]+)/?$", "$1"),
    "lowercase": lambda values: values.str.to_lowercase(),
    "normalise": normalise,
    "numeric": lambda values: values.str.replace_all(r"[^\d.,]", ""),
    "phone": _phone,
    "postcode": _postcode,
    "sort_words": lambda values: values.str.extract_all(r"\S+").list.sort().list.join(" "),
    "strip_html": lambda values: values.str.replace_all(r"<[^>]*>", " "),
    "trim": lambda values: values.str.replace_all(r"\s+", " ").str.strip_chars(),
    "unaccented": lambda values: values.str.normalize("NFD").str.replace_all("[\u0300-\u036f]", ""),
    "url": _url,
}


def clean(values: pl.Series, names: tuple[str, ...]) -> pl.Series:
    if not names:
        return values
    cleaned = originals = values.unique()
    for name in names:
        cleaned = CLEANERS[name](cleaned)
    return values.replace_strict(originals, cleaned, return_dtype=pl.String)
