"""From a reviewer's verdicts to what the model then thinks."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.pipeline.job import Job
from kgstem.pipeline.run import Run, conclude
from kgstem.pipeline.scoring import Blocked, score
from kgstem.reviewing.choosing import is_implied, most_informative
from kgstem.reviewing.outlook import Risks
from kgstem.reviewing.sample import Sample, Verdicts


@dataclass(frozen=True)
class Opinion:
    """The little that a review needs of a run."""

    queue: np.ndarray
    """The codes of the pairs to ask about, the most informative first."""
    scores: np.ndarray
    """For each of the queue."""
    sample_linked: np.ndarray
    risks: Risks
    links: int
    clusters: pl.DataFrame
    """`rows` and the score of the `weakest` link. The most doubtful of three or more come first."""


@dataclass(frozen=True)
class Learner:
    job: Job
    blocked: Blocked
    sample: Sample

    def learn(self, verdicts: Verdicts) -> Opinion:
        apart = set(self.sample.codes.tolist())
        taught = self._job_with({code: same for code, same in verdicts.items() if code not in apart})
        blind = conclude(taught, score(taught, self.blocked))
        obeying = blind if apart.isdisjoint(verdicts) else conclude(self._job_with(verdicts), blind.scored)
        return self.opinion(blind, obeying, verdicts)

    def opinion(self, blind: Run, obeying: Run, verdicts: Verdicts) -> Opinion:
        """`blind` knows none of the sample's answers. `obeying` has the same scores, and follows every verdict."""
        order = most_informative(obeying, np.fromiter(verdicts, np.int64), self.sample.codes)
        linked = np.isin(self.sample.codes, blind.resolution.links.codes)
        queue, scores = obeying.scored.pairs.codes[order], obeying.scores[order]
        risks = Risks.of(obeying, is_implied(obeying))
        return Opinion(queue, scores, linked, risks, len(obeying.resolution.links), _clusters(obeying))

    def _job_with(self, verdicts: Verdicts) -> Job:
        pairs = Pairs(np.array(sorted(code for code, same in verdicts.items() if same is not None), np.int64))
        match = pl.Series([verdicts[code] for code in pairs.codes.tolist()], dtype=pl.Boolean)
        return replace(self.job, labels=pl.DataFrame({"left": pairs.left, "right": pairs.right, "match": match}))


def _clusters(run: Run) -> pl.DataFrame:
    resolution, links = run.resolution, run.resolution.links
    ends = np.concatenate([links.left, links.right])
    return (
        pl.DataFrame({"rows": ends, "cluster": resolution.cluster[ends], "weakest": np.tile(resolution.scores, 2)})
        .group_by("cluster")
        .agg(pl.col("rows").unique().sort(), pl.col("weakest").min())
        .sort(pl.col("rows").list.len() < 3, "weakest", "cluster")
        .drop("cluster")
    )
