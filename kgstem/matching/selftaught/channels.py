"""Which path of the source says the same as which path of the target."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from kgstem.matching.selftaught.bags import UNSEEN_ENTITIES, Bag, Bags, PathValues

MAX_CHANNELS = 32
MAX_MATCHES = 2000
EXPECTED_AGREEMENT = 0.7


@dataclass(frozen=True)
class Channel:
    """A path on each side."""

    source: str
    target: str
    agreement: float
    """The mean similarity of their values in likely matches."""
    distinctness: float
    """The share of entities that the values tell apart, on the side where it is less."""


def pair_paths(bags: Bags, a: np.ndarray, b: np.ndarray) -> list[Channel]:
    """The pairs of paths that agree in the likely matches (a, b), best first; then any that have the same name."""
    if not len(a):
        return []
    step = len(a) // MAX_MATCHES + 1
    a, b = a[::step], b[::step]
    if bags.source is bags.target:
        a, b = np.concatenate([a, b]), np.concatenate([b, a])
    worth = pl.col("worth")
    rival = pl.min_horizontal(worth.max().over("source"), worth.max().over("target"))
    agrees = (worth >= rival / 2) & (worth >= 0.02 * len(a)) & (pl.col("agreement") >= 0.08)
    chosen = (
        _agreements(bags, a, b)
        .filter(agrees | (pl.col("source") == pl.col("target")))
        .sort(-worth, "source", "target")
        .head(MAX_CHANNELS)
    )
    return [
        Channel(p, q, agreement, min(_distinctness(bags.source.paths[p]), _distinctness(bags.target.paths[q])))
        for p, q, agreement in chosen.select("source", "target", "agreement").iter_rows()
    ]


def trust_namesakes(channels: list[Channel], bags: Bags) -> list[Channel]:
    """For when the likely matches may be mere siblings, which differ on just the paths that matter.

    Short values on a path of one name are then expected to agree, unless they are each record's own number.
    """

    def trusted(channel: Channel) -> bool:
        values = bags.source.paths[channel.source]
        holders = np.count_nonzero(np.diff(values.terms.indptr))
        brief = 2 * np.count_nonzero(np.diff(values.short.indptr)) > holders
        own_number = holders >= UNSEEN_ENTITIES and channel.distinctness > 0.98 and channel.agreement < 0.02
        return bool(channel.source == channel.target and brief and not own_number)

    return [replace(c, agreement=max(c.agreement, EXPECTED_AGREEMENT)) if trusted(c) else c for c in channels]


def _agreements(bags: Bags, a: np.ndarray, b: np.ndarray) -> pl.DataFrame:
    """For each pair of paths, its mean similarity, and its `worth`, which also grows with coverage and rarity."""
    source, source_mass = _by_match(bags.source, a, bags.weights)
    target, target_mass = _by_match(bags.target, b, bags.weights)
    shared = (
        source.join(target.select("match", "term", q="p"), on=["match", "term"])
        .group_by("match", "p", "q")
        .agg(pl.col("weight").sum())
    )
    match, p, q, mass = (shared[name].to_numpy() for name in ("match", "p", "q", "weight"))
    similarity = mass / np.sqrt(source_mass[p, match] * target_mass[q, match])
    together = (source_mass > 0).astype(float) @ (target_mass > 0).astype(float).T
    total, worth = np.zeros((2, *together.shape))
    np.add.at(total, (p, q), similarity)
    np.add.at(worth, (p, q), similarity * np.log1p(mass))
    p, q = np.nonzero(together)
    return pl.DataFrame(
        {
            "source": pl.Series(list(bags.source.paths)).gather(p),
            "target": pl.Series(list(bags.target.paths)).gather(q),
            "agreement": (total[p, q] / together[p, q]).round(4),
            "worth": worth[p, q].round(4),
        }
    )


def _by_match(bag: Bag, rows: np.ndarray, weights: np.ndarray) -> tuple[pl.DataFrame, np.ndarray]:
    """The terms on each path `p` of each match; and their total weight, paths by matches."""
    stacked = csr_array(vstack([values.terms[rows] for values in bag.paths.values()]))
    cells = stacked.tocoo()
    path, match = np.divmod(cells.row.astype(np.int64), len(rows))
    terms = pl.DataFrame({"p": path, "match": match, "term": cells.col, "weight": weights[cells.col].astype(float)})
    return terms.filter(pl.col("weight") > 0), (stacked @ weights).reshape(len(bag.paths), len(rows))


def _distinctness(values: PathValues) -> float:
    # Sums of random numbers stand for the sets of terms.
    sets = values.terms @ np.random.default_rng(0).integers(1, 2**40, values.terms.shape[1])
    return round(len(np.unique(sets[sets > 0])) / int((sets > 0).sum()), 4)
