"""Takes stock of what a job read, so that the next run can tell whether its sources have shrunk."""

import numpy as np
import polars as pl

from kgstem.fields.entities import Column, Entities
from kgstem.links.inventory import Inventory
from kgstem.parsing.times import DAY
from kgstem.pipeline.deferred import DeferredColumns
from kgstem.pipeline.job import Job
from kgstem.pipeline.summary import having

FEW_PUBLISHERS = 50
"""Of more, only the large ones are watched: these are organisers or authors, who come and go."""
LARGE_SHARE = 0.05
USUAL_FIELD = 10
"""A field that fewer entities have, and no large share, may empty by ordinary edits."""
STALE_SHARE = 0.05
"""A listing begins where this share of its events have ended, since a few old ones often linger."""


def _at_hand(entities: Entities) -> dict[str, Column]:
    return entities.columns.gathered if isinstance(entities.columns, DeferredColumns) else entities.columns


def last_days(entities: Entities) -> pl.Series | None:
    """For each entity the day on which it ends, if it is an event."""
    columns = [column for name, column in _at_hand(entities).items() if name in ("start", "end")]
    spans = [column.lines.select("row", "end") for column in columns if column.kind.field.kind == "time"]
    if not spans:
        return None
    last = pl.concat(spans).group_by("row").agg(((pl.col("end").max() - 1) // DAY).cast(pl.Int32, strict=False))
    days = pl.repeat(None, len(entities), dtype=pl.Int32, eager=True).scatter(last["row"], last["end"])
    return days.clip(-700_000, 2_900_000).cast(pl.Date).rename("until")


def take_inventory(job: Job, until: pl.Series | None) -> Inventory:
    size = len(job.entities)
    days = pl.repeat(None, size, dtype=pl.Date, eager=True) if until is None else until
    last = pl.when(pl.col("until").null_count() == 0).then(pl.col("until").max()).cast(pl.String)
    parts: dict[str, str | None] = {name: None for records in job.records for name in records.counts}

    table = pl.DataFrame({"publisher": job.publishers(), "until": days})
    publishers = table.group_by("publisher").agg(
        last=last, share=pl.len() / size, start=pl.col("until").to_physical().quantile(STALE_SHARE, "lower")
    )
    watched = publishers.drop_nulls("publisher").filter((pl.len() <= FEW_PUBLISHERS) | (pl.col("share") >= LARGE_SHARE))
    ends = dict(publishers.select("publisher", "last").rows())
    parts |= {name: ends[name] for name in (*watched["publisher"], *(parts.keys() & ends.keys()))}

    columns = {} if until is None else _at_hand(job.entities)
    for name, count in having(job.entities).items():
        if count >= min(USUAL_FIELD, max(2, LARGE_SHARE * size)):
            rows = np.flatnonzero(columns[name].lengths if name in columns else np.zeros(0))
            parts[f"the field {name}"] = table[rows].select(last).item()
    large = publishers.filter(pl.col("share") >= min(0.2, publishers["share"].max() or 0))
    return Inventory(parts, large["start"].cast(pl.Int32).cast(pl.Date).cast(pl.String).max())  # type: ignore[arg-type]
