"""What is likely wrong with a run that links nothing, or nearly everything."""

import numpy as np

from kgstem.pipeline.run import Run

FEWEST_ENTITIES = 20
"""Among fewer, one large cluster is nothing odd."""
RUNAWAY_SHARE = 0.3
NEAR_MISS = 0.2


def diagnose(run: Run) -> str:
    """Empty for a run that looks sound."""
    size, resolution = len(run.job.entities), run.resolution
    largest = max([np.bincount(resolution.cluster).max(initial=0), *resolution.held_back])
    if size >= FEWEST_ENTITIES and largest > RUNAWAY_SHARE * size:
        return (
            f"{largest:,} of the {size:,} entities look like one thing. The values that tell them apart are probably "
            "not read: see `kgstem inspect`, and name them in a mapping"
        )
    return "" if len(resolution.links) or resolution.held_back else f"Nothing is linked. {_why_none(run)}"


def _why_none(run: Run) -> str:
    entities, threshold = run.job.entities, run.job.settings.policy.threshold
    if (best := run.scores.max(initial=0)) >= threshold:
        return "The pairs that score enough are known to differ; `kgstem explain` says how"
    if best >= NEAR_MISS:
        return f"The best pair scores {best:.2f}. Judge the closest with `kgstem review`, or lower --threshold"
    if not entities.linking:
        return "No two entities come close, so there may be no duplicates. If there are, see `kgstem inspect`"
    for name, column in entities.columns.items():
        if len(sides := np.unique(entities.is_target[column.lengths > 0])) == 1:
            lacking = "source" if sides[0] else "target"
            return f"The {lacking} has no value for `{name}`. If it should, name its column or path in a mapping"
    return (
        "No two entities come close. Check that both sides hold the same class (--class), in the same region and "
        "language, with `kgstem inspect SOURCE TARGET`"
    )
