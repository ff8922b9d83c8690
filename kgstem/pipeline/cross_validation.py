"""Cross-validation: how good the links are on labels that were not learned from."""

from dataclasses import dataclass, replace

import numpy as np

from kgstem import progress
from kgstem.evaluation import Counts
from kgstem.pipeline.job import Job
from kgstem.pipeline.run import conclude
from kgstem.pipeline.scoring import Blocked, score


@dataclass(frozen=True)
class CrossValidation:
    folds: list[Counts]
    world: str
    blocking_recall: float
    reduction: float
    """The share of all pairs that blocking spared the matcher."""

    def mean(self, measure: str) -> float:
        return float(np.mean([getattr(fold, measure) for fold in self.folds]))

    def __str__(self) -> str:
        lines = [f"Blocking    recall {self.blocking_recall:.3f}, reduction {self.reduction:.5f}"]
        if self.folds:
            means = ", ".join(f"{name} {self.mean(name.lower()):.3f}" for name in ("precision", "recall", "F1"))
            each = ", ".join(f"{fold.f1:.3f}" for fold in self.folds)
            lines.append(f"Validation  {means} ({self.world} world; F1 of each fold: {each})")
        return "\n".join(lines)


def validate(job: Job, blocked: Blocked, folds: int, world: str | None = None) -> CrossValidation:
    """Entities are dealt into folds, and a pair goes with its first entity. Each fold is judged on real links."""
    left, right, match = (job.labels[name].to_numpy() for name in ("left", "right", "match"))
    world = world or ("closed" if match.all() else "open")
    order = np.random.default_rng(0).permutation(len(job.entities))
    fold_of = np.empty(len(order), int)
    fold_of[order[np.argsort(~np.isin(order, left[match]), kind="stable")]] = np.arange(len(order)) % max(folds, 1)
    counts = []
    with progress.stage("Cross-validating") as advance:
        for fold in range(folds if match.sum() >= folds else 0):
            held = fold_of[left] == fold
            training = replace(job, labels=job.labels.filter(~held))
            links = conclude(training, score(training, blocked)).resolution.links
            found = links.find(left, right) >= 0
            hits = int((found & held & match).sum())
            judged = (fold_of[links.left] == fold).sum() if world == "closed" else (found & held).sum()
            counts.append(Counts(hits, int(judged) - hits, int((held & match).sum()) - hits))
            advance((fold + 1) / folds)

    candidates, sizes = blocked.candidates.pairs, [len(records.ids) for records in job.records]
    possible = sizes[0] * sizes[1] if job.settings.linking else sizes[0] * (sizes[0] - 1) // 2
    recall = (candidates.find(left[match], right[match]) >= 0).sum() / max(match.sum(), 1)
    return CrossValidation(counts, world, float(recall), 1 - len(candidates) / max(possible, 1))
