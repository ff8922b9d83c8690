"""What a build found in its sources, so that the next can tell whether they have shrunk."""

import polars as pl

from kgstem.building.matching import Reading
from kgstem.links.inventory import Inventory
from kgstem.pipeline.inventory import last_days, take_inventory
from kgstem.pipeline.run import Run
from kgstem.sources.venues import PLACE


def last_days_of(reading: Reading, runs: list[Run]) -> pl.Series:
    """For each record, the day after which it may go unasked: an event's last, and for its listing's venue the same."""
    days = [last_days(run.job.entities) for run in runs]
    own = (
        pl.repeat(None, len(run.job.entities), dtype=pl.Date, eager=True) if day is None else day
        for run, day in zip(runs, days, strict=True)
    )
    records = reading.today.records.with_columns(until=pl.concat(list(own)), origin=reading.origins())
    for (name, read), ends in zip(reading.records.items(), days, strict=True):
        if PLACE in read.values and ends is not None:
            at = read.values[PLACE]
            venues = at.select(id="value", last=ends.gather(at["row"])).group_by("id").max()
            is_listed = pl.col("origin").is_in(records.filter(mapping=name)["origin"].unique().implode())
            records = records.join(venues, "id", "left", maintain_order="left")
            records = records.with_columns(until=pl.coalesce("until", pl.when(is_listed).then("last"))).drop("last")
    return records["until"]


def inventory_of(reading: Reading, runs: list[Run], until: pl.Series) -> Inventory:
    parts: dict[str, str | None] = {}
    horizon, first = None, 0
    for name, run in zip(reading.records, runs, strict=True):
        days = until.slice(first, len(run.job.entities))
        own, first = take_inventory(run.job, days if days.count() else None), first + len(days)
        for part, last in own.parts.items():
            part += f" of {name}" * part.startswith("the field ")
            parts[part] = max(filter(None, [last, parts.get(part)]), default=None)
        horizon = own.horizon or horizon
    return Inventory(parts, horizon)
