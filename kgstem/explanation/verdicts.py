"""What became of a pair, and why."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.blocking.thresholds import too_far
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


@dataclass(frozen=True)
class Verdict:
    outcome: str
    reason: str
    others: list[str] = field(default_factory=list)
    """The ids that the reason turns on: a rival pair, a whole chain, or two things known to differ."""


def judge(run: Run, a: int, b: int, alone: float) -> Verdict:
    """`alone` is the pair's score without its rivals."""
    at = int(run.scored.pairs.find(np.array([a]), np.array([b]))[0])
    own = _scored(run, at, alone) if at >= 0 else _unscored(run, a, b)
    if own.outcome == OUTCOMES[Outcome.LINKED] or run.resolution.cluster[a] != run.resolution.cluster[b]:
        return own
    chain = _ids(run, _chain(run, a, b))
    through = f"Links join them through {', then '.join(chain[1:-1])}."
    if run.job.entities.linking:
        reason = f"{own.reason} {through} Between two sources, a chain makes no link."
        return Verdict(own.outcome, reason, own.others or chain)
    return Verdict(CHAINED, f"{through} {own.reason}", chain)


def _scored(run: Run, at: int, alone: float) -> Verdict:
    pairs, policy, score = run.scored.pairs, run.job.settings.policy, run.scores[at]
    a, b, outcome = int(pairs.left[at]), int(pairs.right[at]), Outcome(run.resolution.outcomes[at])
    reaches = "reaches" if score >= policy.threshold else "is below"
    reason = f"Their score, {score:.3f}, {reaches} the threshold of {policy.threshold:g}."
    if _holds(run.constraints.confirmed, a, b):
        reason = f"A label says that they are the same, whatever their score of {score:.3f}."
    others: list[int] = []
    if outcome == Outcome.FORBIDDEN:
        others = list(run.resolution.clashes.get(at, (a, b)))
        known = "They" if set(others) == {a, b} else "A link would join {} and {}, which".format(*_ids(run, others))
        reason += f" {known} are known to differ: {_difference(run, *others)}."
    elif outcome == Outcome.BEATEN:
        others, rival = _rival(run, at, policy.cardinality)
        reason += f" But the cardinality is {policy.cardinality}, and {rival or 'a rival'} was chosen instead."
    elif outcome == Outcome.BELOW_THRESHOLD and alone >= policy.threshold:
        others, rival = _rival(run, at)
        reason += f" They would pass alone, but compete with {rival}." if rival else ""
    elif outcome == Outcome.WEAK_BRIDGE:
        sizes = [int((run.resolution.cluster == run.resolution.cluster[row]).sum()) for row in (a, b)]
        reason += f" But a link would join clusters of {sizes[0]} and {sizes[1]} whose other members agree too little."
    elif outcome == Outcome.HELD_BACK:
        reason += f" But their cluster has more than {policy.max_cluster} members. --max-cluster raises the limit."
    return Verdict(OUTCOMES[outcome], reason, _ids(run, others))


def _unscored(run: Run, a: int, b: int) -> Verdict:
    entities, pair = run.job.entities, Pairs.of(np.array([a]), np.array([b]))
    if entities.linking and entities.is_target[a] == entities.is_target[b]:
        side = "target" if entities.is_target[a] else "source"
        return Verdict(NEVER_COMPARED, f"Both are in the {side}, and only pairs across the two sides are compared.")
    if run.constraints.forbid(pair)[0]:
        reason = f"They are known to differ: {_difference(run, a, b)}. They were never compared."
        return Verdict(OUTCOMES[Outcome.FORBIDDEN], reason, _ids(run, [a, b]))
    if too_far(entities, pair)[0]:
        cause = "they lie further apart than the mapping's max_distance"
    elif any(a in block and b in block for block in run.scored.blocked.candidates.capped):
        cause = "they share a block that was too large to compare in full"
    else:
        cause = "the index found too little in common"
    return Verdict(NEVER_COMPARED, f"They were never compared, because {cause}.")


def _rival(run: Run, at: int, cardinality: str | None = None) -> tuple[list[int], str]:
    """The best stronger pair of either entity; with a cardinality, the link that took this pair's place."""
    pairs, pair = run.scored.pairs, run.scored.pairs[at : at + 1]
    ends = {"1:n": pair.right, "n:1": pair.left}.get(cardinality or "", np.append(pair.left, pair.right))
    rivals = np.setdiff1d(np.flatnonzero(np.isin(pairs.left, ends) | np.isin(pairs.right, ends)), [at])
    if cardinality:
        rivals = rivals[~np.isin(run.resolution.outcomes[rivals], [Outcome.BEATEN, Outcome.BELOW_THRESHOLD])]
    else:
        rivals = rivals[run.scores[rivals] > run.scores[at]]
    if not len(rivals):
        return [], ""
    best = rivals[np.argmax(run.scores[rivals])]
    rows = [int(pairs.left[best]), int(pairs.right[best])]
    return rows, f"the pair {' and '.join(_ids(run, rows))} ({run.scores[best]:.3f})"


def _difference(run: Run, a: int, b: int) -> str:
    labels = run.job.labels.filter(~pl.col("match"))
    if _holds(Pairs.of(labels["left"].to_numpy(), labels["right"].to_numpy()), a, b):
        return "a label says so"
    if _holds(run.constraints.different, a, b):
        return "the data says owl:differentFrom"
    tags = run.constraints.tags
    theirs = tags.filter(row=a).join(tags.filter(row=b).select(other="tag"), how="cross")
    tag, other = theirs.join(run.constraints.clashing_tags, ["tag", "other"]).select("tag", "other").sort("tag").row(0)
    if tag == other:
        return "they have one publisher, and --clean-publishers is set"
    return f"the classes {tag} and {other} are disjoint"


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
