"""Three ways to choose each form's sense and to say how sure the link is."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from kgstem.annotation.candidates import USE
from kgstem.annotation.features import pruning_features, ranking_features
from kgstem.arrays import sigmoid
from kgstem.matching.learners import Network

_TAGME_TOLERANCE = 0.3
_TAGME_MIN_COMMONNESS = 0.02


@dataclass(frozen=True)
class Learned:
    """Ranks and prunes as the KB's own links do. The confidence is the chance that its authors would link."""

    threshold: ClassVar = 0.35
    ranker: Network
    pruner: Network
    bounds: list[list[float]]
    """The least and greatest of each feature in training. Beyond them, a network's answer is arbitrary."""
    slope: float = 1.0
    shift: float = 0.0
    """Platt's calibration, fitted on the topic's own pages."""

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        return choose_by(self.ranker, candidates)

    def confidence(self, chosen: pl.DataFrame) -> pl.Series:
        features = pruning_features(chosen).clip(*np.array(self.bounds, np.float32))
        return pl.Series(sigmoid(self.slope * self.pruner.log_odds(features) + self.shift))


@dataclass(frozen=True)
class Tagme:
    """The commonest of the best-voted senses; the confidence is the mean of link probability and coherence."""

    threshold: ClassVar = 0.2

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        commonness = pl.col("commonness")
        usual = candidates.filter(commonness >= commonness.max().over(USE).clip(0, _TAGME_MIN_COMMONNESS))
        well_voted = usual.filter(pl.col("vote") >= (1 - _TAGME_TOLERANCE) * pl.col("vote").max().over(USE))
        return _best(well_voted.with_columns(sense_probability="commonness"))

    def confidence(self, chosen: pl.DataFrame) -> pl.Series:
        return (chosen["link_probability"] + chosen["vote"]) / 2


@dataclass(frozen=True)
class Names:
    """For a KB with too few links to learn from. Its weights are set by hand, so its confidence is not calibrated."""

    threshold: ClassVar = 0.35

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        fit = 1 + 4 * pl.col("vote") + pl.col("pointed_at") + pl.col("points_at")
        closeness = pl.col("similarity") - pl.col("similarity").max().over(USE)
        weight = pl.col("commonness") * fit * (12 * closeness).exp()
        # Namesakes beyond the bounded list of candidates take their share too.
        listed = (pl.len().over(USE) / pl.col("folded_rivals").clip(1)).clip(0, 1)
        return _best(candidates.with_columns(sense_probability=listed * weight / weight.sum().over(USE)))

    def confidence(self, chosen: pl.DataFrame) -> pl.Series:
        exact, words = pl.col("exact"), pl.col("words")
        is_named = pl.col("folded_label") | pl.col("folded_alias") | (pl.col("folded_links") > 0)
        as_written = pl.any_horizontal("exact_label", "exact_alias", "exact_short") | (pl.col("exact_links") > 0)
        looks_proper = exact.str.contains(r".\p{Lu}") | (pl.col("capital") & ~pl.col("opens"))
        lost_capitals = ~as_written & (~looks_proper | exact.str.contains(r"^\p{Ll}"))
        is_lower_name = as_written & exact.str.contains(r"^\p{Ll}")
        in_longer_name = (words <= 2) & (pl.col("after_capital") | pl.col("before_capital"))
        odds = (
            pl.when(is_named).then(0.0).when("folded_short").then(-1.0).otherwise(-4.0)
            + (words.clip(1, 3) * 1.5 - 2.5)
            + 2.0 * (looks_proper | is_lower_name)
            - 2.5 * lost_capitals
            - 2.5 * in_longer_name
            - 4.0 * (~exact.str.contains(r"\p{L}.*\p{L}") | exact.str.contains(r"^\p{L}?\p{Ll}$"))
            - 0.7 * (pl.col("stem_alone") / (pl.col("stem_total") + 2)).log1p() * (words == 1)
            + 2.0 * pl.col("vote")
        )
        return pl.Series(sigmoid(chosen.select(odds).to_series().to_numpy())) * chosen["sense_probability"]


Scorer = Learned | Tagme | Names
METHODS = ("learned", "tagme", "names")


def to_json(scorer: Scorer) -> dict[str, Any]:
    parts = {name: part.to_json() if isinstance(part, Network) else part for name, part in vars(scorer).items()}
    return {"method": type(scorer).__name__.lower(), **parts}


def from_json(data: dict[str, Any]) -> Scorer:
    if data["method"] == "learned":
        ranker, pruner = Network.from_json(data["ranker"]), Network.from_json(data["pruner"])
        return Learned(ranker, pruner, data["bounds"], data["slope"], data["shift"])
    return Tagme() if data["method"] == "tagme" else Names()


def choose_by(ranker: Network, candidates: pl.DataFrame) -> pl.DataFrame:
    probability = pl.Series(sigmoid(ranker.log_odds(ranking_features(candidates))))
    return _best(candidates.with_columns(sense_probability=probability))


def _best(candidates: pl.DataFrame) -> pl.DataFrame:
    """Each form's likeliest sense, and the `runner_up`'s probability as a share of its own."""
    probability = pl.col("sense_probability")
    same_use = pl.all_horizontal(pl.col(name) == pl.col(name).shift(-1) for name in USE)
    return (
        candidates.sort(*USE, "sense_probability", "entity", descending=[False, False, True, False])
        .with_columns(runner_up=pl.when(same_use).then(probability.shift(-1) / probability).fill_nan(0).fill_null(0))
        .filter(pl.struct(USE).is_first_distinct())
    )
