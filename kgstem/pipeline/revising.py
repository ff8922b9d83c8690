"""The step after scoring, in which a matcher may let likely links support other pairs."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem.blocking import Pairs
from kgstem.links.components import components
from kgstem.matching.matcher import Revision, in_chunks
from kgstem.pipeline.job import Job
from kgstem.pipeline.scoring import Scored


def revise(job: Job, scored: Scored, scores: np.ndarray) -> tuple[Scored, Revision]:
    """The scored pairs with those that the matcher adds, and the scores of all."""
    entities, matcher = job.entities, scored.matcher
    revision = matcher.revise(entities, Revision(scored.pairs, scores), scored.assessed[:, 0], lambda: _seeds(job))
    if len(revision.pairs) == len(scored.pairs):
        return scored, revision
    at = scored.pairs.find(revision.pairs.left, revision.pairs.right)
    assessed = np.empty((len(at), scored.assessed.shape[1]), np.float32)
    assessed[at >= 0] = scored.assessed
    assessed[at < 0] = in_chunks(matcher.assess, entities, scored.blocked.statistics, revision.pairs[at < 0])
    return replace(scored, pairs=revision.pairs, assessed=assessed), revision


def _seeds(job: Job) -> Pairs:
    """The labelled matches, and the pairs that the sources' own owl:sameAs join, also through a third IRI."""
    ids, is_target = job.entities.ids, job.entities.is_target
    stated = pl.concat(records.same_as for records in job.records)
    nodes = pl.concat([stated["a"], stated["b"]]).unique().sort()
    group = components(len(nodes), *(nodes.search_sorted(stated[end]).to_numpy() for end in "ab"))
    members = pl.DataFrame({"id": ids, "side": is_target}).with_row_index("row")
    members = members.join(pl.DataFrame({"id": nodes, "group": group}), "id").filter(pl.len().over("group") == 2)
    joined = members.filter(side=False).join(members.filter(side=True), "group")
    labelled = job.labels.filter("match")
    ends = (joined["row"], joined["row_right"]), (labelled["left"], labelled["right"])
    return Pairs.union(Pairs.of(left.to_numpy(), right.to_numpy()) for left, right in ends)
