"""What each field does to a score: the pair is scored alone, with and without it. This works for any matcher."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.arrays import runs
from kgstem.blocking import Pairs
from kgstem.explanation.profiles import short_paths
from kgstem.fields.entities import Entities
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Matcher
from kgstem.pipeline.run import Run


@dataclass(frozen=True)
class Effects:
    alone: np.ndarray
    """Each pair's score if it had no rival."""
    without: dict[str, np.ndarray]
    """By field, that score if neither entity had the field."""


def field_effects(run: Run, left: np.ndarray, right: np.ndarray) -> Effects:
    entities, matcher = _copies(run, left, right), run.scored.matcher
    pairs = Pairs.of(np.arange(len(left)), len(left) + np.arange(len(left)))

    def score(entities: Entities) -> np.ndarray:
        assessed = matcher.assess(Comparison(entities, run.scored.blocked.statistics, pairs))
        return decide_apart(matcher, entities, pairs, assessed)

    return Effects(score(entities), {name: score(entities.without(name)) for name in entities.columns})


def decide_apart(matcher: Matcher, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
    """Each left entity's pairs as a job of their own, since a matcher adapts to all that it decides at once."""
    jobs = (slice(start, start + length) for start, length in zip(*runs(pairs.left), strict=True))
    return np.concatenate([matcher.decide(entities, pairs[job], assessed[job]) for job in jobs], dtype=np.float64)


def path_effects(run: Run, left: int, right: int) -> dict[str, float]:
    """The parts of a pair's log-odds, largest first, since one field may hold all that the matcher read."""
    entities, pair = _copies(run, np.array([left]), np.array([right])), Pairs.of(np.array([0]), np.array([1]))
    if not (parts := run.scored.matcher.parts(Comparison(entities, run.scored.blocked.statistics, pair))):
        return {}
    terms = pl.DataFrame({"name": short_paths(pl.Series(list(parts), dtype=pl.String)), "part": list(parts.values())})
    terms = terms.group_by("name", maintain_order=True).sum()
    return dict(terms.sort(-pl.col("part").abs(), maintain_order=True).rows())


def _copies(run: Run, left: np.ndarray, right: np.ndarray) -> Entities:
    """Each pair has entities of its own, so that no pair is another's rival."""
    entities = run.job.entities.take(np.concatenate([left, right]))
    return replace(entities, is_target=np.repeat([False, entities.linking], len(left)))
