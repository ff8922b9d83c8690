"""Two methods that use a KB's links to choose each form's sense and to say how sure the link is."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from kgstem.annotation.candidates import USE, find_candidates
from kgstem.annotation.features import as_matrix, pruning_features, ranking_features
from kgstem.annotation.index import TextIndex, with_anchors
from kgstem.annotation.passages import PASSAGE_CHARACTERS
from kgstem.annotation.spotting import without_overlaps
from kgstem.arrays import sigmoid
from kgstem.matching.learners import Classifier

_TAGME_TOLERANCE = 0.3
_TAGME_MIN_COMMONNESS = 0.02


@dataclass(frozen=True)
class Learned:
    """Ranks and prunes as the KB's own links do. The confidence is the chance that its authors would link."""

    threshold: ClassVar = 0.35
    ranker: Classifier
    pruner: Classifier
    pulls: dict[str, dict[str, float]]
    """For the `previous` and the `next` token: how much more often than usual a form beside it is a link."""
    bounds: list[list[float]]
    """The least and greatest of each feature in training. Beyond them, a network's answer is arbitrary."""
    slope: float = 1.0
    shift: float = 0.0
    """Platt's calibration, fitted on the topic's own pages."""

    def choose(self, candidates: pl.DataFrame) -> pl.DataFrame:
        return choose_by(self.ranker, candidates)

    def confidence(self, chosen: pl.DataFrame) -> pl.Series:
        features = as_matrix(with_pulls(chosen, self.pulls), pruning_features(), self.pruner.inputs)
        odds = self.pruner.learner.log_odds(features.clip(*np.array(self.bounds, np.float32)))
        return pl.Series(sigmoid(self.slope * odds + self.shift))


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


Scorer = Learned | Tagme


@dataclass(frozen=True)
class IndexLinker:
    passage_characters: ClassVar = PASSAGE_CHARACTERS
    index: TextIndex
    scorer: Scorer

    @property
    def method(self) -> str:
        return type(self.scorer).__name__.lower()

    @property
    def threshold(self) -> float:
        return self.scorer.threshold

    @property
    def names(self) -> pl.DataFrame:
        return self.index.senses.filter(pl.col("label") | pl.col("alias")).select("entity", name="exact")

    def taught(self, anchors: pl.DataFrame) -> "IndexLinker":
        return IndexLinker(with_anchors(self.index, anchors), self.scorer)

    def spot(self, texts: pl.Series, threshold: float) -> pl.DataFrame:
        spots, candidates = find_candidates(self.index, texts)
        if candidates.is_empty():
            return candidates
        chosen = self.scorer.choose(candidates)
        chosen = chosen.select(*USE, "entity", "runner_up", "words", confidence=self.scorer.confidence(chosen))
        # A spot whose claim is below the threshold can displace none that reaches it.
        chosen = chosen.with_columns(claim=pl.col("confidence") * pl.col("words")).filter(pl.col("claim") >= threshold)
        return without_overlaps(spots.join(chosen, on=USE))

    def disambiguate(self, texts: pl.Series, mentions: pl.DataFrame) -> pl.DataFrame:
        spots, candidates = find_candidates(self.index, texts, mentions)
        if candidates.is_empty():
            return candidates
        confidence = pl.col("sense_probability") * pl.col("likeness") ** 3
        return spots.join(
            self.scorer.choose(candidates).select(*USE, "entity", "runner_up", confidence=confidence), on=USE
        )


def to_json(scorer: Scorer) -> dict[str, Any]:
    parts = {name: part.to_json() if isinstance(part, Classifier) else part for name, part in vars(scorer).items()}
    return {"method": type(scorer).__name__.lower(), **parts}


def from_json(data: dict[str, Any]) -> Scorer:
    if data["method"] == "learned":
        ranker, pruner = Classifier.from_json(data["ranker"]), Classifier.from_json(data["pruner"])
        return Learned(ranker, pruner, data["pulls"], data["bounds"], data["slope"], data["shift"])
    return Tagme()


def with_pulls(chosen: pl.DataFrame, pulls: dict[str, dict[str, float]]) -> pl.DataFrame:
    return chosen.with_columns(
        pl.col(side).replace_strict(values, default=0.0, return_dtype=pl.Float64).alias(f"{side}_pull")
        for side, values in pulls.items()
    )


def choose_by(ranker: Classifier, candidates: pl.DataFrame) -> pl.DataFrame:
    probability = pl.Series(sigmoid(ranker.learner.log_odds(as_matrix(candidates, ranking_features(), ranker.inputs))))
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
