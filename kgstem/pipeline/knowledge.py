"""A job's labels, statements, classes, publishers and times as constraints on its clusters."""

import polars as pl

from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.pipeline.job import Job
from kgstem.resolve import Constraints


def gather_constraints(job: Job) -> tuple[Constraints, pl.Series]:
    """The constraints, and the id behind each of their numbers."""
    same = pl.concat(records.same_as for records in job.records)
    different = pl.concat(records.different_from for records in job.records)
    ids, stated = job.entities.ids, [Pairs.union([]), Pairs.union([])]
    tags, clashing = _tags(job)
    if len(different) or (len(same) and (len(tags) or not job.labels["match"].all())):
        mentioned = pl.concat([same["a"], same["b"], different["a"], different["b"]]).unique().sort()
        ids = pl.concat([ids, mentioned.filter(~mentioned.is_in(ids.implode()))])
        nodes = pl.DataFrame({"id": ids}).with_row_index("node")
        for number, pairs in enumerate((same, different)):
            rows = pairs.join(nodes, left_on="a", right_on="id").join(nodes, left_on="b", right_on="id")
            stated[number] = Pairs.of(rows["node"].to_numpy(), rows["node_right"].to_numpy())
    confirmed, rejected = (
        Pairs.of(*job.labels.filter(match=match).select("left", "right").to_numpy().T) for match in (True, False)
    )
    differing = Pairs.union([rejected, stated[1]])
    starts = job.recognised.domain.starts(job.entities, job.recognised.fields)
    return Constraints(len(ids), confirmed, differing, stated[0], tags, clashing, starts), ids


def _tags(job: Job) -> tuple[pl.DataFrame, pl.DataFrame]:
    tags = [
        records.types.select(row=pl.col("row").cast(pl.Int64) + first, tag="value")
        for records, first in zip(job.records, job.first_rows, strict=True)
    ]
    disjoint = pl.concat(records.disjoint_classes for records in job.records)
    clashing = [disjoint.select(tag="a", other="b"), disjoint.select(tag="b", other="a")]
    if job.settings.options.get("clean_publishers"):
        publishers = job.publishers()
        if job.settings.linking:
            publishers = publishers.fill_null(pl.Series(job.entities.is_target).cast(pl.String))
        elif publishers.null_count() == len(publishers):
            raise KgstemError(
                "--clean-publishers needs publishers, and no entity has one. "
                "Give `publisher:` in the mapping, a column `publisher`, or a named graph or file for each."
            )
        tagged = pl.DataFrame({"tag": "publisher " + publishers}).with_row_index("row").drop_nulls()
        tags.append(tagged.cast({"row": pl.Int64}))
        clashing.append(tagged.select("tag", other="tag").unique())
    return pl.concat(tags), pl.concat(clashing).unique()
