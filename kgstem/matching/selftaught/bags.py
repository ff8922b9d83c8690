"""Entities as sparse matrices: by their terms, and by their values on each path."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.arrays import spans
from kgstem.matching.selftaught.terms import SHORT_WORDS, TITLES, Spellings, TermKind, list_terms, readable, split_words
from kgstem.matching.selftaught.values import Described
from kgstem.sources.description import IRI

UNSHARED = 0.5
"""What a term that nothing can match counts in a vector: it may be a difference, or only a way of writing."""
UNSEEN_ENTITIES = 20
"""Counted with the real ones, so that in a tiny input a term is not common just because everyone has it."""
TRIGRAM_LETTERS = 100
_LETTER_CODES = np.zeros(256, np.int32)
_LETTER_CODES[np.frombuffer(b"abcdefghijklmnopqrstuvwxyz0123456789", np.uint8)] = np.arange(36)


@dataclass(frozen=True)
class Vocabulary:
    """What is counted over a whole job."""

    terms: pl.DataFrame
    """In order of `term`, with a `weight` that grows with rarity, and `shared` if a pair of entities can have it."""
    spellings: Spellings
    trigram_weights: np.ndarray
    rarest: float
    """The weight of a term that one entity alone has."""

    def find(self, terms: pl.Series) -> np.ndarray:
        """Each term's place, or -1."""
        known = self.terms["term"]
        if known.is_empty() or terms.is_empty():
            return np.full(len(terms), -1)
        at = known.search_sorted(terms).clip(0, len(known) - 1)
        return np.where(known.gather(at) == terms, at.cast(pl.Int64), -1)


@dataclass(frozen=True)
class Items:
    """The distinct values."""

    texts: np.ndarray
    """Their words, joined."""
    openings: np.ndarray
    """A hash of their first three letters."""
    is_short: np.ndarray
    numbers: np.ndarray
    """NaN where a value is more than a number."""
    years: np.ndarray
    """NaN where a value is no year or date."""
    terms: csr_array
    words: csr_array
    """Only the words and numbers that are written in the value."""
    trigrams: csr_array


@dataclass(frozen=True)
class Bags:
    size: int
    is_target: np.ndarray | None
    paths: list[str]
    cells: pl.DataFrame
    """`row`, `item` and the number of a `path`."""
    items: Items
    vocabulary: Vocabulary
    terms: pl.DataFrame
    """The columns of the matrices: `term`, `kind`, `weight`, `shared`, and its `place` in the vocabulary or -1."""
    vectors: csr_array
    """Entities by terms, whatever the path: weighted, in rows of length 1."""
    _values: dict[tuple[str, ...], csr_array] = field(default_factory=dict)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.terms["weight"].to_numpy()

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.terms["kind"].to_numpy()

    @cached_property
    def is_small_number(self) -> np.ndarray:
        """Years are left out: sources differ on them more often than on what they count."""
        return self.terms["term"].str.contains(r"^(\d{1,3}|[3-9]\d{3}|1[0-4]\d\d|2[1-9]\d\d)$").to_numpy()

    def values(self, *paths: str) -> csr_array:
        """Entities by items, on these paths or else on all."""
        if paths not in self._values:
            numbers = [number for number, path in enumerate(self.paths) if path in paths]
            cells = self.cells.filter(pl.col("path").is_in(numbers)) if paths else self.cells
            self._values[paths] = incidence(cells["row"], cells["item"], (self.size, len(self.items.texts)))
        return self._values[paths]


def build_bags(described: Described, known: Vocabulary | None = None) -> Bags:
    """Terms are weighed by the vocabulary `known`, or else by these values."""
    size, table = len(described.ids), described.values
    values, uses = table["value"].value_counts().filter(~pl.col("value").str.contains(r"^0(\.0*)?$")).sort("value")
    paths = table["path"].unique().sort()
    cells = table.join(values.to_frame().with_row_index("item"), on="value")
    cells = cells.select("row", "item", pl.col("path").cast(pl.Enum(paths)).to_physical().cast(pl.UInt32)).unique()

    texts = readable(values)
    words = split_words(texts)
    spellings = known.spellings if known else Spellings.find(texts, words, uses)
    found = list_terms(values, texts, words, spellings)
    terms = found.group_by("term").agg(pl.col("kind").first()).sort("term")
    items = _items(values, words, found.join(terms.select("term").with_row_index("column"), on="term"), len(terms))

    strengths = _strengths(cells, paths, items, size)
    vocabulary = known or _count(terms, strengths, described.is_target, spellings, items)
    place = vocabulary.find(terms["term"]) if known else np.arange(len(terms))
    shared = np.append(vocabulary.terms["shared"], False)[place]
    weights = np.append(vocabulary.terms["weight"], np.float32(vocabulary.rarest))[place]
    # A compound that nothing matches would only repeat what its words say.
    weights *= shared | ~np.isin(terms["kind"], (TermKind.WHOLE, TermKind.NUMBERED))
    vectors = unit_rows(strengths, np.where(shared, weights, UNSHARED * weights))
    terms = terms.with_columns(weight=weights, shared=shared, place=place)
    return Bags(size, described.is_target, paths.to_list(), cells, items, vocabulary, terms, vectors)


def incidence(rows: pl.Series | np.ndarray, columns: pl.Series | np.ndarray, shape: tuple[int, int]) -> csr_array:
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return ones(csr_array((np.ones(len(rows), np.float32), places), shape=shape))


def ones(matrix: csr_array) -> csr_array:
    matrix.sum_duplicates()
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: csr_array, weights: np.ndarray) -> csr_array:
    matrix.sum_duplicates()
    rows = csr_array((matrix.data * weights[matrix.indices], matrix.indices, matrix.indptr), matrix.shape, copy=True)
    rows.eliminate_zeros()
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows


def _items(values: pl.Series, words: pl.Series, found: pl.DataFrame, terms: int) -> Items:
    written, shape = found.filter("written"), (len(values), terms)
    number = values.str.extract(r"^\W*(\d[\d,]*(?:\.\d+)?)\s*$").str.replace_all(",", "").cast(pl.Float64, strict=False)
    return Items(
        words.list.join(" ").to_numpy(),
        words.list.join("").str.head(3).hash().to_numpy(),
        (words.list.len().is_between(1, SHORT_WORDS) & ~values.str.contains(IRI)).to_numpy(),
        number.to_numpy(),
        values.str.extract(r"^\W*(1\d{3}|20\d\d)(?:-\d\d-\d\d|[01]\d[0-3]\d)?\W*$").cast(pl.Float32).to_numpy(),
        incidence(found["item"], found["column"], shape),
        incidence(written["item"], written["column"], shape),
        _trigrams(words.list.join("").str.head(TRIGRAM_LETTERS)),
    )


def _trigrams(texts: pl.Series) -> csr_array:
    lengths = texts.str.len_bytes().to_numpy().astype(np.int64)
    letters = _LETTER_CODES[np.frombuffer(texts.str.join().item().encode(), np.uint8)]
    item, at = spans(np.cumsum(lengths) - lengths, np.maximum(lengths - 2, 0))
    return incidence(item, (letters[at] * 36 + letters[at + 1]) * 36 + letters[at + 2], (len(texts), 36**3))


def _strengths(cells: pl.DataFrame, paths: pl.Series, items: Items, size: int) -> csr_array:
    """A term says less of an entity when it is one of many on its path, or that path one of many on its branch."""
    branches = paths.str.replace(">/.*", ">").rank("dense")
    row, item, path = (cells[name].to_numpy() for name in ("row", "item", "path"))
    on_path = pl.DataFrame({"key": row.astype(np.int64) << 32 | path, "terms": np.diff(items.terms.indptr)[item]})
    crowd = on_path.select(pl.col("terms").sum().over("key").clip(5)).to_series().to_numpy().astype(np.float32)
    if branches.n_unique() < len(paths):
        forks = on_path.with_columns(branch=row.astype(np.int64) << 32 | branches.to_numpy()[path])
        crowd *= forks.select(pl.col("key").is_first_distinct().sum().over("branch")).to_series().to_numpy()
    # The fourth root of a sum of fourth powers: much as the strongest, where a term is on several paths.
    places = row.astype(np.int32), item.astype(np.int32)
    strengths = csr_array((crowd ** (-0.35 * 4), places), shape=(size, len(items.texts))) @ items.terms
    strengths.data **= 0.25
    return strengths


def _count(
    terms: pl.DataFrame, strengths: csr_array, is_target: np.ndarray | None, spellings: Spellings, items: Items
) -> Vocabulary:
    sides = [strengths] if is_target is None else [strengths[~is_target], strengths[is_target]]
    users = [np.bincount(side.indices, minlength=len(terms)) for side in sides]
    # A term that is all over one side identifies nothing, however rare on the other.
    share = np.max([used / (side.shape[0] + UNSEEN_ENTITIES) for used, side in zip(users, sides, strict=True)], axis=0)
    weights = -np.log(share) * np.where(terms["term"].is_in(TITLES), 0.3, 1)
    shared = users[0] > 1 if is_target is None else np.min(users, axis=0) > 0
    trigram_users = np.bincount(items.trigrams.indices, minlength=36**3)
    return Vocabulary(
        terms.select("term", weight=weights.astype(np.float32), shared=shared),
        spellings,
        np.log((len(items.texts) + UNSEEN_ENTITIES) / (trigram_users + 1)).astype(np.float32),
        float(np.log(max(side.shape[0] for side in sides) + UNSEEN_ENTITIES)),
    )
