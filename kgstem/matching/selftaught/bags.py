"""Both sides' values as sparse matrices over one vocabulary."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.matching.selftaught.terms import COMPOUND, SHORT_WORDS, find_spellings, list_terms, split_words
from kgstem.matching.selftaught.values import Described
from kgstem.sources.description import IRI

TERMS = pl.Schema({"term": pl.String, "weight": pl.Float32, "shared": pl.Boolean})
"""`weight` grows with rarity. A term is `shared` if both sides use it or, in one source, two entities."""
UNSHARED = 0.4
"""What a term that nothing can match counts in a profile: it may be a difference, or only a way of writing."""
UNSEEN_ENTITIES = 20
"""Counted with the real ones, so that in a tiny input a term is not common just because everyone has it."""


@dataclass(frozen=True)
class Vocabulary:
    terms: pl.DataFrame
    spellings: pl.DataFrame


@dataclass(frozen=True)
class PathValues:
    """What one path gives for each entity."""

    terms: csr_array
    """Entities by terms, 1 where present."""
    short: csr_array
    """Entities by short values, 1 where present."""


@dataclass(frozen=True)
class Bag:
    paths: dict[str, PathValues]
    profile: csr_array
    """Entities by terms, whatever the path: weighted, in rows of length 1."""


@dataclass(frozen=True)
class Bags:
    source: Bag
    target: Bag
    vocabulary: Vocabulary
    """Its terms are the columns of the matrices."""
    weights: np.ndarray
    rarest: float
    """The weight of a term that one entity alone has."""
    texts: np.ndarray
    """Each value's words, joined: the columns of `short`."""


def build_bags(sides: list[Described], known: Vocabulary | None = None) -> Bags:
    """From one side or two. Terms are weighed by the vocabulary `known`, or else by these values."""
    values, uses = pl.concat([side.values["value"] for side in sides]).value_counts().sort("value")
    words = split_words(values)
    spellings = known.spellings if known else find_spellings(words, uses)
    terms = list_terms(values, words, spellings)
    names = terms["term"].unique().sort()
    terms = terms.join(names.to_frame().with_row_index("column"), on="term")
    item_terms = incidence(terms["item"], terms["column"], (len(values), len(names)))
    short = (words.list.len().is_between(1, SHORT_WORDS) & ~values.str.contains(IRI)).to_numpy()
    items = values.to_frame().with_row_index("item")
    paths = [_by_path(side.values.join(items, on="value"), len(side.ids), item_terms, short) for side in sides]
    strengths = [_strengths(own, (len(side.ids), len(names))) for side, own in zip(sides, paths, strict=True)]
    weighed = _look_up(names, known.terms) if known else _weigh(names, strengths)
    shared = weighed["shared"].to_numpy()
    # A compound that nothing matches would only repeat what its words say.
    weights = weighed["weight"].to_numpy() * (shared | ~names.str.contains(COMPOUND).to_numpy())
    rarest = float((known.terms if known else weighed)["weight"].to_numpy().max(initial=1))
    # Among a handful of entities, a term is unshared for want of entities, not of a common way of writing.
    in_profile = np.where(
        shared, weights, (UNSHARED + (1 - UNSHARED) * few(np.exp(rarest) - UNSEEN_ENTITIES)) * weights
    )
    bags = [Bag(own, _unit_rows(strength, in_profile)) for own, strength in zip(paths, strengths, strict=True)]
    return Bags(bags[0], bags[-1], Vocabulary(weighed, spellings), weights, rarest, words.list.join(" ").to_numpy())


def few(entities: float) -> float:
    """Near 1 for so few entities that their statistics say nothing, and near 0 from a few dozen on."""
    return 1 / (1 + (entities / 10) ** 2)


def incidence(rows: pl.Series | np.ndarray, columns: pl.Series | np.ndarray, shape: tuple[int, int]) -> csr_array:
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return ones(csr_array((np.ones(len(rows), np.float32), places), shape=shape))


def ones(matrix: csr_array) -> csr_array:
    matrix.sum_duplicates()
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def _by_path(values: pl.DataFrame, count: int, item_terms: csr_array, short: np.ndarray) -> dict[str, PathValues]:
    paths = {}
    for (path,), group in sorted(values.partition_by("path", as_dict=True).items()):
        rows, items = group["row"].to_numpy(), group["item"].to_numpy()
        shape = (count, len(short))
        kept = short[items]
        paths[path] = PathValues(
            ones(incidence(rows, items, shape) @ item_terms), incidence(rows[kept], items[kept], shape)
        )
    return paths


def _strengths(paths: dict[str, PathValues], shape: tuple[int, int]) -> csr_array:
    """A term says less of an entity when it is one of many on its path, or that path one of many on its branch."""
    sizes = {path: np.diff(values.terms.indptr) for path, values in paths.items()}
    branches = {path: path.partition(">/")[0] for path in paths}
    forks: dict[str, np.ndarray] = {}
    for path, size in sizes.items():
        forks[branches[path]] = forks.get(branches[path], 0) + (size > 0)
    strongest = csr_array(shape, dtype=np.float32)
    for path, values in paths.items():
        crowd = np.maximum(sizes[path], 4) * np.maximum(forks[branches[path]], 1)
        data = np.repeat(crowd.astype(np.float32) ** -0.35, sizes[path])
        strongest = strongest.maximum(csr_array((data, values.terms.indices, values.terms.indptr), shape=shape))
    return strongest


def _weigh(names: pl.Series, sides: list[csr_array]) -> pl.DataFrame:
    users = [np.bincount(side.indices, minlength=len(names)) for side in sides]
    # A term that is all over one side identifies nothing, however rare on the other.
    share = np.max([used / (side.shape[0] + UNSEEN_ENTITIES) for used, side in zip(users, sides, strict=True)], axis=0)
    shared = users[0] > 1 if len(sides) == 1 else np.min(users, axis=0) > 0
    return pl.DataFrame({"term": names, "weight": -np.log(share), "shared": shared}).cast(TERMS)


def _look_up(names: pl.Series, known: pl.DataFrame) -> pl.DataFrame:
    found = names.to_frame().join(known, on="term", how="left", maintain_order="left")
    return found.with_columns(pl.col("weight").fill_null(known["weight"].max()), pl.col("shared").fill_null(False))


def _unit_rows(strengths: csr_array, weights: np.ndarray) -> csr_array:
    rows = strengths.copy()
    rows.data *= weights[rows.indices]
    rows.eliminate_zeros()
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows
