"""The ids that registers such as Wikidata and GeoNames give to things."""

import polars as pl

_SPELLINGS = (
    (r"^https?://(www\.|m\.|sws\.)?|/+$", ""),
    (r"^(?:wd:|wikidata\.org/(?:entity|wiki)/(?:special:entitydata/)?)?(q\d+)$", "wikidata.org/$1"),
    (r"^(?:geonames\.org/)?(\d+)(?:\.0|/.*)?$", "geonames.org/$1"),
)


def authority_ids(values: pl.Series) -> pl.Series:
    """`host/code`, as in `wikidata.org/q90`, from an IRI, a page's URL or a bare id. Bare digits are GeoNames'."""
    ids = values.str.strip_chars().str.to_lowercase()
    for pattern, replacement in _SPELLINGS:
        ids = ids.str.replace_all(pattern, replacement)
    return ids
