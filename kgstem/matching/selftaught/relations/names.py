"""Names that do not look alike: how they sound, and what the links so far say that their parts translate to."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from anyascii import anyascii
from scipy.sparse import csr_array

from kgstem.blocking import Pairs
from kgstem.blocking.neighbours import top_products
from kgstem.matching.selftaught.relations.graph import EntityGraph
from kgstem.matching.selftaught.relations.matrices import incidence, matrix, scaled, unit
from kgstem.sources.description import IRI
from kgstem.vocabulary import NAMING

FOLDS = 4
"""A name is translated by the links of the other folds, so that no link vouches for itself."""
LEAST_ASSOCIATION = 0.15
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"


@dataclass(frozen=True)
class Names:
    sounds: csr_array
    """The trigrams of each entity's names in Latin letters, as rows of length 1."""
    parts: csr_array
    """Their words and trigrams as written, or their characters and pairs of characters."""
    folds: np.ndarray
    is_target: np.ndarray

    @classmethod
    def of(cls, graph: EntityGraph) -> "Names":
        texts = graph.values.filter(~pl.col("value").str.contains(IRI), pl.col("value").str.len_chars() < 100)
        is_name = pl.col("path").str.contains(NAMING)
        texts = texts.filter(is_name | ~is_name.any().over("row")).select(
            "row", item=pl.col("value").str.to_lowercase()
        )
        latin = texts.with_columns(item=pl.Series([anyascii(text).lower() for text in texts["item"]], dtype=pl.String))
        sounds = incidence(_grams(_found(latin, r"\w+"), 3, padded=True), graph.size)
        words, unspaced = _found(texts, rf"[^\W{_UNSPACED}]+"), _found(texts, rf"[{_UNSPACED}]+")
        parts = pl.concat([words, _grams(words, 3, padded=True), _grams(unspaced, 1), _grams(unspaced, 2)])
        lots = np.bincount(texts["row"], texts["item"].hash() % FOLDS, graph.size)
        return cls(unit(_by_rarity(sounds)), incidence(parts, graph.size), lots % FOLDS, graph.is_target)

    def translated(self, links: Pairs) -> tuple[csr_array, csr_array]:
        """The source's names in the target's parts, and the target's as they are, as rows of length 1."""
        by_fold = [links[self.folds[links.left] == fold] for fold in range(FOLDS)]
        sides = [(self.parts[own.left], self.parts[own.right]) for own in by_fold]
        counts = [((a.T @ b).tocsr(), a.sum(axis=0), b.sum(axis=0)) for a, b in sides]
        together, in_source, in_target = (sum(each[1:], each[0]) for each in zip(*counts, strict=True))
        cells = together.tocoo()
        kept = (cells.data > 1) & (
            cells.data > LEAST_ASSOCIATION * np.sqrt(in_source[cells.row] * in_target[cells.col])
        )
        row, column, total = cells.row[kept], cells.col[kept], cells.data[kept]
        source = csr_array(self.parts.shape, dtype=np.float32)
        for fold, (own, own_source, own_target) in enumerate(counts if len(row) else []):
            seen = total - own[row, column]
            weights = (
                (seen > 1) * seen**1.5 / (in_source - own_source + 1)[row] / np.sqrt(in_target - own_target + 1)[column]
            )
            names = scaled(self.parts, (self.folds == fold) & ~self.is_target)
            source = source + top_products(names, matrix(row, column, weights, together.shape), 30, 0.03)
        target = scaled(self.parts, self.is_target)
        return unit(_by_rarity(source.minimum(1), target)), unit(_by_rarity(target))


def _found(texts: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return texts.with_columns(pl.col("item").str.extract_all(pattern)).explode("item").drop_nulls()


def _grams(words: pl.DataFrame, length: int, padded: bool = False) -> pl.DataFrame:
    item = pl.col("item")
    starts = words.with_columns(item=" " + item + " " if padded else item)
    starts = starts.with_columns(at=pl.int_ranges(item.str.len_chars().cast(pl.Int32) - length + 1)).explode("at")
    return starts.drop_nulls().select("row", item.str.slice("at", length))


def _by_rarity(rows: csr_array, counted: csr_array | None = None) -> csr_array:
    users = np.bincount((rows if counted is None else counted).indices, minlength=rows.shape[1])
    rarity = np.log((rows.shape[0] + 20) / 2 / np.maximum(users, 1)).clip(0.1).astype(np.float32)
    return csr_array((rows.data * rarity[rows.indices], rows.indices, rows.indptr), shape=rows.shape)
