"""Which path of one entity says the same as which path of another."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kgstem.matching.selftaught.bags import Bags
from kgstem.matching.selftaught.terms import TermKind

MAX_CHANNELS = 32
MAX_MATCHES = 2000
_NAME_HINT = re.compile(r"(?i)(name|nom|title|titre|titel|label)[^/]*$")


@dataclass(frozen=True)
class Channel:
    """A path on each side. Within one source, both entities are read on both paths."""

    source: str
    target: str

    @property
    def title(self) -> str:
        return self.source if self.source == self.target else f"{self.source} ~ {self.target}"

    def values(self, bags: Bags) -> tuple[csr_array, csr_array]:
        if bags.is_target is None:
            return (bags.values(*{self.source: 0, self.target: 0}),) * 2
        return bags.values(self.source), bags.values(self.target)


@dataclass(frozen=True)
class Traits:
    """What a channel's values are like."""

    distinctness: float
    """The share of entities that the values tell apart, on the side where it is less."""
    measured: bool
    """Whether they are quantities, such as prices, which may be near without being equal."""
    name_likeness: float


def pair_paths(bags: Bags, a: np.ndarray, b: np.ndarray) -> dict[Channel, float]:
    """The channels that agree in the likely matches (a, b), or have one name: best first, with their similarity."""
    if not len(a):
        return {}
    step = len(a) // MAX_MATCHES + 1
    a, b = a[::step], b[::step]
    worth, is_namesake = pl.col("worth"), pl.col("source") == pl.col("target")
    rival = pl.min_horizontal(worth.max().over("source"), worth.max().over("target"))
    agrees = (worth >= rival / 2) & (worth >= 0.02 * len(a)) & (pl.col("agreement") >= 0.08)
    if bags.is_target is None:
        a, b = np.concatenate([a, b]), np.concatenate([b, a])
        agrees &= (pl.col("source") < pl.col("target")) & (pl.col("together") < 0.2)
    chosen = _agreements(bags, a, b).filter(agrees | is_namesake).sort(-worth, "source", "target").head(MAX_CHANNELS)
    return {Channel(p, q): agreement for p, q, agreement in chosen.select("source", "target", "agreement").iter_rows()}


def find_traits(bags: Bags, channel: Channel) -> Traits:
    items, sides = bags.items, channel.values(bags)
    if bags.is_target is not None:
        sides = sides[0][~bags.is_target], sides[1][bags.is_target]
    # Sums of random numbers stand for the sets of values.
    marks = np.random.default_rng(0).random(len(items.texts))
    sums = [total[total > 0] for total in (side @ marks for side in sides)]
    distinctness = min(len(np.unique(total.round(12))) / max(len(total), 1) for total in sums)
    coverage = min(len(total) / side.shape[0] for total, side in zip(sums, sides, strict=True))

    used = np.concatenate([side.indices for side in sides])
    numbers = items.numbers[used]
    measured = np.mean(~np.isnan(numbers)) > 0.8 and np.mean(numbers % 1 > 0) > 0.2
    words = np.diff(items.words.indptr)[used].mean()
    lettered = (items.words @ (bags.kinds == TermKind.WORD))[used].mean() / max(words, 1)
    length = min(words / 2, 1) ** 0.5 * min(15 / max(words, 1), 1) ** 2
    hint = 2 if _NAME_HINT.search(channel.source) or _NAME_HINT.search(channel.target) else 1
    return Traits(
        round(distinctness, 4), bool(measured), round(coverage * distinctness**0.5 * lettered * length * hint, 4)
    )


def _agreements(bags: Bags, a: np.ndarray, b: np.ndarray) -> pl.DataFrame:
    """For each two paths: their mean similarity, their `worth`, which also grows with coverage and rarity, and how
    often one entity has them `together`."""
    source, source_mass = _by_match(bags, a)
    target, target_mass = _by_match(bags, b)
    shared = (
        source.join(target.select("match", "term", q="p"), on=["match", "term"])
        .group_by("match", "p", "q")
        .agg(pl.col("weight").sum())
    )
    match, p, q, mass = (shared[name].to_numpy() for name in ("match", "p", "q", "weight"))
    similarity = mass / np.sqrt(source_mass[p, match] * target_mass[q, match])
    in_source, in_target = (csr_array(masses > 0, dtype=np.float32) for masses in (source_mass, target_mass))
    compared, together = (in_source @ in_target.T).toarray(), (in_source @ in_source.T).toarray()
    total, worth = np.zeros((2, *compared.shape))
    np.add.at(total, (p, q), similarity)
    np.add.at(worth, (p, q), similarity * np.log1p(mass))
    p, q = np.nonzero(compared)
    paths = pl.Series(bags.paths, dtype=pl.String)
    return pl.DataFrame(
        {
            "source": paths.gather(p),
            "target": paths.gather(q),
            "agreement": (total[p, q] / compared[p, q]).round(4),
            "worth": worth[p, q].round(4),
            "together": together[p, q] / np.maximum(np.minimum(together[p, p], together[q, q]), 1),
        }
    )


def _by_match(bags: Bags, rows: np.ndarray) -> tuple[pl.DataFrame, np.ndarray]:
    """The terms on each path `p` of each match; and their total weight, paths by matches."""
    cells = pl.DataFrame({"row": rows.astype(np.uint32)}).with_row_index("match").join(bags.cells, on="row")
    found = bags.items.terms[cells["item"].to_numpy()].tocoo()
    terms = cells.select("match", p="path")[found.row].with_columns(term=found.col, weight=bags.weights[found.col])
    terms = terms.filter(pl.col("weight") > 0).unique().cast({"weight": pl.Float64})
    masses = np.zeros((len(bags.paths), len(rows)))
    np.add.at(masses, (terms["p"].to_numpy(), terms["match"].to_numpy()), terms["weight"].to_numpy())
    return terms, masses
