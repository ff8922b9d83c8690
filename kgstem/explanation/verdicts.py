"""What became of a pair, and why."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.blocking.thresholds import too_far
from kgstem.explanation.profiles import Profiles
from kgstem.pipeline.run import Run
from kgstem.resolve import Outcome

OUTCOMES = {
    Outcome.LINKED: "linked",
    Outcome.BELOW_THRESHOLD: "below the threshold",
    Outcome.BEATEN: "beaten by a rival",
    Outcome.FORBIDDEN: "forbidden by a constraint",
    Outcome.WEAK_BRIDGE: "cut as a weak bridge",
    Outcome.HELD_BACK: "held back",
}
CHAINED, NEVER_COMPARED = "joined through a chain", "never compared"
RELATED_SCORE, MAX_RELATED = 0.1, 3


@dataclass(frozen=True)
class Verdict:
    outcome: str
    reason: str
    others: list[str] = field(default_factory=list)
    """The ids that the reason turns on: a rival pair, a whole chain, or two things known to differ."""


@dataclass(frozen=True)
class Judge:
    run: Run
    profiles: Profiles

    def verdict(self, a: int, b: int, alone: float) -> Verdict:
        """`alone` is the pair's score without its rivals."""
        at = int(self.run.scored.pairs.find(np.array([a]), np.array([b]))[0])
        own = self._scored(at, alone) if at >= 0 else self._unscored(a, b)
        if own.outcome == OUTCOMES[Outcome.LINKED] or self.run.resolution.cluster[a] != self.run.resolution.cluster[b]:
            return own
        chain = _chain(self.run, a, b)
        through = f"Links join them through {', then '.join(self._titles(chain[1:-1]))}."
        if self.run.job.entities.linking:
            reason = f"{own.reason} {through} Between two sources, a chain makes no link."
            return Verdict(own.outcome, reason, own.others or _ids(self.run, chain))
        links = self.run.resolution
        score = links.scores[links.links.find(np.array([a]), np.array([b]))[0]]
        given = f"The link file gives them {score:.3f}, the score of their cluster's weakest link."
        return Verdict(CHAINED, f"{through} {own.reason} {given}", _ids(self.run, chain))

    def _scored(self, at: int, alone: float) -> Verdict:
        pairs, policy, score = self.run.scored.pairs, self.run.job.settings.policy, self.run.scores[at]
        a, b, outcome = int(pairs.left[at]), int(pairs.right[at]), Outcome(self.run.resolution.outcomes[at])
        reaches = "reaches" if score >= policy.threshold else "is below"
        digits = 5 if round(score, 3) == policy.threshold else 3
        reason = f"Their score, {score:.{digits}f}, {reaches} the threshold of {policy.threshold:g}."
        if _holds(self.run.constraints.confirmed, a, b):
            reason = f"A label says that they are the same, whatever their score of {score:.3f}."
            reason += " The link file gives them 1." if outcome == Outcome.LINKED else ""
        others: list[int] = []
        if outcome == Outcome.FORBIDDEN:
            others = list(self.run.resolution.clashes.get(at, (a, b)))
            known = (
                "They" if set(others) == {a, b} else "A link would join {} and {}, which".format(*self._titles(others))
            )
            reason += f" {known} are known to differ: {self._difference(*others)}."
        elif outcome == Outcome.BEATEN:
            others, rival = self._rival(at, policy.cardinality)
            reason += f" But the cardinality is {policy.cardinality}, and {rival or 'a rival'} was chosen instead."
        elif outcome == Outcome.BELOW_THRESHOLD and alone >= policy.threshold:
            others, rival = self._rival(at)
            reason += f" They would pass alone, but compete with {rival}." if rival else ""
        elif outcome == Outcome.WEAK_BRIDGE:
            sizes = [int((self.run.resolution.cluster == self.run.resolution.cluster[row]).sum()) for row in (a, b)]
            reason += (
                f" But a link would join clusters of {sizes[0]} and {sizes[1]} whose other members agree too little."
            )
        elif outcome == Outcome.HELD_BACK:
            reason += " But their cluster is too large. --max-cluster raises the limit."
        return Verdict(OUTCOMES[outcome], reason, _ids(self.run, others))

    def _unscored(self, a: int, b: int) -> Verdict:
        entities, pair = self.run.job.entities, Pairs.of(np.array([a]), np.array([b]))
        if entities.linking and entities.is_target[a] == entities.is_target[b]:
            side = "target" if entities.is_target[a] else "source"
            return Verdict(NEVER_COMPARED, f"Both are in the {side}, and only pairs across the two sides are compared.")
        if self.run.constraints.forbid(pair)[0]:
            reason = f"They are known to differ: {self._difference(a, b)}. They were never compared."
            return Verdict(OUTCOMES[Outcome.FORBIDDEN], reason, _ids(self.run, [a, b]))
        if too_far(entities, pair)[0]:
            cause = "they lie further apart than the mapping's max_distance"
        elif any(a in block and b in block for block in self.run.scored.blocked.candidates.capped):
            cause = "they share a block that was too large to compare in full"
        else:
            cause = "the index found too little in common"
        return Verdict(NEVER_COMPARED, f"They were never compared, because {cause}.")

    def _rival(self, at: int, cardinality: str | None = None) -> tuple[list[int], str]:
        """The best stronger pair of either entity; with a cardinality, the link that took this pair's place."""
        pairs, pair = self.run.scored.pairs, self.run.scored.pairs[at : at + 1]
        ends = {"1:n": pair.right, "n:1": pair.left}.get(cardinality or "", np.append(pair.left, pair.right))
        rivals = np.setdiff1d(np.flatnonzero(np.isin(pairs.left, ends) | np.isin(pairs.right, ends)), [at])
        if cardinality:
            rivals = rivals[~np.isin(self.run.resolution.outcomes[rivals], [Outcome.BEATEN, Outcome.BELOW_THRESHOLD])]
        else:
            rivals = rivals[self.run.scores[rivals] > self.run.scores[at]]
        if not len(rivals):
            return [], ""
        best = rivals[np.argmax(self.run.scores[rivals])]
        rows = [int(pairs.left[best]), int(pairs.right[best])]
        return rows, f"the pair {' and '.join(self._titles(rows))} ({self.run.scores[best]:.3f})"

    def _difference(self, a: int, b: int) -> str:
        labels = self.run.job.labels.filter(~pl.col("match"))
        if _holds(Pairs.of(labels["left"].to_numpy(), labels["right"].to_numpy()), a, b):
            return "a label says so"
        if _holds(self.run.constraints.different, a, b):
            return "the data says owl:differentFrom"
        tags = self.run.constraints.tags
        theirs = tags.filter(row=a).join(tags.filter(row=b).select(other="tag"), how="cross")
        tag, other = (
            theirs.join(self.run.constraints.clashing_tags, ["tag", "other"]).select("tag", "other").sort("tag").row(0)
        )
        if tag == other:
            return "they have one publisher, and --clean-publishers is set"
        return f"the classes {tag} and {other} are disjoint"

    def related(self, a: int, b: int) -> list[str]:
        """The best other pairs of either entity."""
        pairs, scores = self.run.scored.pairs, self.run.scores
        found = np.flatnonzero(np.isin(pairs.left, [a, b]) != np.isin(pairs.right, [a, b]))
        found = found[scores[found] >= RELATED_SCORE]
        best = found[np.argsort(-scores[found], kind="stable")][:MAX_RELATED]
        left, right = pairs.left[best], pairs.right[best]
        titles = self._titles(np.where(np.isin(left, [a, b]), right, left).tolist()) if len(best) else []
        return [
            f"{title} scores {score:.3f} with the {'first' if is_first else 'second'}."
            for title, score, is_first in zip(titles, scores[best], (left == a) | (right == a), strict=True)
        ]

    def _titles(self, rows: list[int]) -> list[str]:
        """What a constraint names may be no entity of the job, and then has only its id."""
        entities = [row for row in rows if row < len(self.run.job.entities)]
        found = dict(zip(entities, self.profiles.titles(entities), strict=True))
        return [found[row] if row in found else self.run.node_ids[row] for row in rows]


def _chain(run: Run, a: int, b: int) -> list[int]:
    """The fewest links from one to the other."""
    pairs, cluster = run.scored.pairs, run.resolution.cluster
    links = pairs[(run.resolution.outcomes == Outcome.LINKED) & (cluster[pairs.left] == cluster[a])]
    starts, ends = np.append(links.left, links.right), np.append(links.right, links.left)
    paths, queue = {a: [a]}, [a]
    for row in queue:
        for step in ends[starts == row].tolist():
            if step not in paths:
                paths[step] = [*paths[row], step]
                queue.append(step)
    return paths[b]


def _holds(pairs: Pairs, a: int, b: int) -> bool:
    return bool(pairs.find(np.array([a]), np.array([b]))[0] >= 0)


def _ids(run: Run, rows: list[int]) -> list[str]:
    return [run.node_ids[row] for row in rows]
