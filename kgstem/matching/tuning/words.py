"""Single words as evidence: labels can teach that "gym" left over in a name speaks against a match, and "inc" not."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from kgstem.fields.language.words import Words
from kgstem.matching.comparison import Comparison

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_KINDS = ("name", "category")
_TERMS = pl.Schema({"pair": pl.Int64, "term": pl.String})


def terms_of(comparison: Comparison) -> pl.DataFrame:
    """Each pair's words, marked with their field and with whether one entity has them or both."""
    pairs, found = comparison.pairs, [_TERMS.to_frame()]
    for name, column in comparison.entities.columns.items():
        both = np.flatnonzero((column.first[pairs.left] | column.first[pairs.right]) >= 0)
        if column.kind.field.kind in _KINDS and len(both):
            sides = (Words(column.lines["norm"].gather(column.first[end[both]])) for end in (pairs.left, pairs.right))
            words = pl.concat(pl.DataFrame({"pair": both[side.owner], "word": side.text}).unique() for side in sides)
            counted = words.group_by("pair", "word").len()
            found.append(counted.select("pair", term=pl.format("{} {} {}", pl.lit(name), "len", "word")))
    return pl.concat(found)


def term_matrix(terms: pl.DataFrame, size: int) -> tuple[list[str], "csr_array"]:
    """The terms that occur more than once, and which pairs have them."""
    from scipy.sparse import csr_array

    terms = terms.filter(pl.len().over("term") > 1).sort("term")
    known = terms["term"].unique(maintain_order=True).to_list()
    places = terms["pair"].to_numpy(), terms["term"].rle_id().to_numpy()
    return known, csr_array((np.ones(len(terms)), places), (size, len(known)))


def weigh_terms(terms: pl.DataFrame, weights: dict[str, float], size: int) -> np.ndarray:
    each = terms["term"].replace_strict(weights, default=0.0, return_dtype=pl.Float64)
    return np.bincount(terms["pair"].to_numpy(), each.to_numpy(), size)
