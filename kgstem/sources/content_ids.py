"""Ids for what has none, made from its content. They are stored in links and labels, so they must never change."""

from hashlib import blake2b

import polars as pl

from kgstem.vocabulary import MINTED

FROM_CONTENT, COPIES = "made from content", "exact copies merged"


def digests(texts: pl.Series) -> pl.Series:
    """Not polars' own hash, which may differ from one release to the next."""
    found = [None if text is None else blake2b(text.encode(), digest_size=10).hexdigest() for text in texts.to_list()]
    return pl.Series(texts.name, found, pl.String)


def content_ids(texts: pl.Series) -> pl.Series:
    return (MINTED + digests(texts)).alias(texts.name)


def venue_ids(texts: pl.Series) -> pl.Series:
    """For venues that are only text on events."""
    return content_ids("venue " + texts.str.strip_chars()).alias(texts.name)
