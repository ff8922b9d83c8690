"""The few lines that end every run."""

from collections import Counter

import numpy as np

from kgstem.blocking import Candidates
from kgstem.fields.entities import Entities
from kgstem.mapping.names import compact
from kgstem.pipeline.deferred import DeferredColumns
from kgstem.pipeline.diagnosis import diagnose
from kgstem.pipeline.run import Run
from kgstem.pipeline.scoring import capped_rows
from kgstem.resolve import Outcome


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)


def having(entities: Entities) -> dict[str, int]:
    """For each field, how many entities have a value."""
    if isinstance(entities.columns, DeferredColumns):
        return entities.columns.having
    return entities.having()


def summarise(run: Run) -> list[str]:
    entities, resolution = run.job.entities, run.resolution
    skipped, made_ids, others = (
        sum((Counter(getattr(records, name)) for records in run.job.records), Counter[str]())
        for name in ("skipped", "made_ids", "other_classes")
    )
    sizes = np.bincount(resolution.cluster)
    lines = {
        "Entities": " and ".join(f"{len(records.ids):,}" for records in run.job.records),
        "With": ", ".join(f"{name} {count:,}" for name, count in having(entities).items()),
        "Unreadable": _listed(entities.unreadable) or "none",
        "Skipped": _listed(skipped),
        "Not read": _other_classes(others),
        "Ids": _listed(made_ids),
        "Domain": f"{run.job.recognised.domain.name}, since {run.job.recognised.reason}",
        "Matcher": run.scored.matcher.title,
        "Candidates": f"{len(run.scored.blocked.candidates.pairs):,}",
        "Capped": _capped(run.scored.blocked.candidates),
        "Conflicts": _conflicts(run),
        "Held back": _held_back(resolution.held_back),
        "Links": f"{len(resolution.links):,}",
        "Clusters": f"{(sizes > 1).sum():,}" + (f", the largest of {sizes.max()}" if len(resolution.links) else ""),
        "Check": diagnose(run),
    }
    return [f"{name:<11} {text}" for name, text in lines.items() if text]


def _other_classes(counts: Counter[str]) -> str:
    ranked = sorted(counts, key=lambda iri: (-counts[iri], iri))
    rest = f", and {len(ranked) - 5:,} more classes" if len(ranked) > 5 else ""
    return _listed({compact(iri): counts[iri] for iri in ranked[:5]}) + rest


def _capped(candidates: Candidates) -> str:
    if not candidates.capped:
        return ""
    members = len(capped_rows(candidates))
    return f"{len(candidates.capped):,} blocks were too large to compare in full, for {members:,} entities"


def _conflicts(run: Run) -> str:
    pairs = run.scored.pairs
    confirmed = run.constraints.confirmed.find(pairs.left, pairs.right) >= 0
    overruled = np.flatnonzero(confirmed & (run.resolution.outcomes == Outcome.FORBIDDEN))
    if not len(overruled):
        return ""
    a, b = (run.node_ids[int(rows[overruled[0]])] for rows in (pairs.left, pairs.right))
    return f"{len(overruled):,} labelled matches contradict a known difference, which wins. One is {a} and {b}"


def _held_back(sizes: list[int]) -> str:
    if not sizes:
        return ""
    return f"{len(sizes):,} clusters are too large, up to {sizes[0]:,} members. --max-cluster raises the limit"
