"""A job's records, mapping by mapping: reading them from the graph, and matching them."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from kgstem import progress, sources
from kgstem.building.following import Sighting, follow, renewed_aliases, under_current_ids
from kgstem.building.gathering import HeldTriples, gather
from kgstem.building.job import JobFile, MatchStep
from kgstem.building.register import Register
from kgstem.fusing.tabular import reading_tables
from kgstem.links import LABELS, DecisionFile, read_gold
from kgstem.links.model import PAIR
from kgstem.mapping import Side
from kgstem.options import MatchOptions
from kgstem.pipeline.job import Job, job_of
from kgstem.pipeline.run import Run, run_job
from kgstem.pipeline.settings import Settings, settle
from kgstem.pipeline.venues import share_venues
from kgstem.sources import Records
from kgstem.sources.records import DESCRIPTION_VALUES, GEO_VALUES, VALUES
from kgstem.sources.source import NoEntities
from kgstem.sources.venues import PLACE, has_venue, with_place


@dataclass(frozen=True)
class Reading:
    """What the sources hold today, and how that relates to the register."""

    job: JobFile
    source: HeldTriples
    skipped: Counter[str]
    records: dict[str, Records]
    """For each mapping that finds any. Events have the field PLACE too."""
    unnamed: pl.DataFrame
    """The `id` of each place that has no name but its address, which is its `value`."""
    excluded: pl.Series
    """The ids that a `bbox` or `where` leaves out."""
    today: Sighting
    followed: pl.DataFrame
    aliases: pl.DataFrame
    decisions: pl.DataFrame
    """LABELS under today's ids, with a null `match` where unsure."""

    @property
    def steps(self) -> list[MatchStep]:
        return [step for step in self.job.steps if step.name in self.records]

    def origins(self) -> pl.Series:
        """For each of today's records, the file or source that has it."""
        return pl.concat(_firsts(own.origins, len(own.ids)) for own in self.records.values())

    def names(self) -> pl.Series:
        """For each of today's records, what to call it in a list of changes."""
        names = []
        for step, own in zip(self.steps, self.records.values(), strict=True):
            naming = [name for name, field in step.mapping.source.fields.items() if field.kind in ("name", "text")]
            names.append(_firsts(own.values[naming[0]] if naming else VALUES.to_frame(), len(own.ids)))
        return pl.concat(names)


def _firsts(values: pl.DataFrame, size: int) -> pl.Series:
    values = values if values["row"].n_unique() == len(values) else values.group_by("row").agg(pl.min("value"))
    return pl.repeat(None, size, dtype=pl.String, eager=True).scatter(values["row"], values["value"])


def read_sources(job: JobFile, register: Register) -> Reading:
    source, skipped = gather(job)
    with progress.stage("Finding the records"):
        records, excluded = read_records(job, source)
        records, unnamed = _named_by_address(job, records)
    with progress.stage("Following the records"):
        today = Sighting.of({name: _without_place(own) for name, own in records.items()})
        steps = {step.name: step for step in job.steps}
        followed = follow(register, today, lambda name, *sides: _links_between(steps[name], source, *sides))
        decisions = _decisions(job)
        aliases = renewed_aliases(register, today, followed["before"], pl.concat([decisions[end] for end in PAIR]))
    decisions = under_current_ids(decisions, aliases)
    known = pl.concat([today.records["id"], register.records["id"]]).implode()
    if len(decisions) and len(strangers := decisions.filter(~pl.all_horizontal(pl.col(PAIR).is_in(known)))):
        example = " and ".join(strangers.select(PAIR).row(0))
        progress.note(f"Decisions on records that the job has never seen: {len(strangers):,}, such as {example}.")
    skipped["records outside the `bbox` or `where`"] += excluded.n_unique()
    return Reading(job, source, skipped, records, unnamed, excluded, today, followed, aliases, decisions)


def read_records(job: JobFile, source: HeldTriples) -> tuple[dict[str, Records], pl.Series]:
    """A node that two mappings find is the first one's."""
    found: dict[str, Records] = {}
    taken, excluded, refusals = pl.Series(dtype=pl.String), pl.Series(dtype=pl.String), []
    for step in job.steps:
        side = reading_tables(step.mapping.source)
        if side.where or side.bbox or "bbox" in step.options:
            with suppress(NoEntities):
                everyone = sources.read(
                    source, replace(side, where=(), bbox=None), {"classes": step.options.get("classes", ())}
                )
                excluded = pl.concat([excluded, everyone.ids])
        try:
            records = sources.read(source, with_place(side) if has_venue(side) else side, step.options)
        except NoEntities as refusal:
            refusals.append(refusal)
            continue
        if len(taken):
            records = records.only((~records.ids.is_in(taken.implode())).arg_true())
        if len(records.ids):
            # The other classes are not passed over: they go into the KB as they are.
            found[step.name], taken = replace(records, other_classes={}), pl.concat([taken, records.ids])
    if not found:
        raise refusals[0]
    for step in job.steps:
        if step.name not in found:
            progress.note(f"The sources hold nothing for the mapping {step.name}.")
    return found, excluded.filter(~excluded.is_in(taken.implode()))


def _named_by_address(job: JobFile, found: dict[str, Records]) -> tuple[dict[str, Records], pl.DataFrame]:
    """Listings often put the venue's name in its address."""
    found, unnamed = dict(found), [pl.Schema({"id": pl.String, "value": pl.String}).to_frame()]
    for step in job.steps:
        own = found.get(step.name)
        if own and step.mapping.domain == "place" and {"label", "address"} <= own.values.keys():
            names = own.values["address"].join(own.values["label"], "row", "anti").group_by("row").min()
            found[step.name] = replace(own, values=own.values | {"label": pl.concat([own.values["label"], names])})
            unnamed.append(names.select(id=own.ids.gather(names["row"]), value="value"))
    return found, pl.concat(unnamed)


def _without_place(records: Records) -> Records:
    return replace(records, values={name: table for name, table in records.values.items() if name != PLACE})


def _decisions(job: JobFile) -> pl.DataFrame:
    golds = dict.fromkeys(step.options["gold"] for step in job.steps if "gold" in step.options)
    reviewed = [DecisionFile(job.decisions).read()] if job.decisions.exists() else []
    return pl.concat([LABELS.to_frame(), *map(read_gold, golds), *reviewed])


def job_for(reading: Reading, step: MatchStep, earlier: list[Run]) -> Job:
    """Events use the links of the earlier runs."""
    records = reading.records[step.name]
    is_ours = pl.all_horizontal(pl.col(PAIR).is_in(records.ids.implode()))
    settings = replace(_settings(step, reading.source), gold=reading.decisions.drop_nulls("match").filter(is_ours))
    if PLACE in records.values and any(len(run.resolution.links) for run in earlier):
        with progress.silenced():
            [records] = share_venues([records], pl.concat(run.links.frame.select(PAIR) for run in earlier))
    return job_of(settings, [_without_place(records)])


def _settings(step: MatchStep, source: HeldTriples) -> Settings:
    return settle([source], replace(step.mapping, target=step.mapping.source), "n:m", step.options)


def _links_between(step: MatchStep, source: HeldTriples, before: pl.DataFrame, now: pl.DataFrame) -> pl.DataFrame:
    """As one source to deduplicate, since between two, the copies of a thing would be each other's rivals."""
    side = step.mapping.source
    earlier, later = (values.filter(pl.col("field").is_in(list(side.fields))) for values in (before, now))
    found = pl.Schema({"row": pl.UInt32, "before": pl.UInt32, "score": pl.Float64}).to_frame()
    if earlier.is_empty() or later.is_empty():
        return found
    plain = replace(step.mapping, matcher=None, threshold=None)
    options: MatchOptions = {"model": step.options["model"]} if "model" in step.options else {}
    settings = _settings(replace(step, mapping=plain, options=options), source)
    shift = earlier.select(pl.max("row")).item() + 1
    both = _as_records(pl.concat([earlier, later.with_columns(pl.col("row") + shift)]), side)
    with progress.silenced():
        links = run_job(job_of(settings, [both])).links.frame
    rows = links.with_columns(pl.col(PAIR).str.slice(1).cast(pl.Int64))
    rows = rows.select(row=pl.max_horizontal(PAIR) - shift, before=pl.min_horizontal(PAIR), score="score")
    return rows.filter(pl.col("row") >= 0, pl.col("before") < shift).cast(found.schema)


def _as_records(values: pl.DataFrame, side: Side) -> Records:
    """A record's id is its row."""
    rows = values["row"].unique().sort()
    values = values.with_columns(row=rows.search_sorted(values["row"]))
    schemas = {"geo": GEO_VALUES, "description": DESCRIPTION_VALUES}
    tables = {
        name: values.filter(field=name).select(schemas.get(field.kind, VALUES).names())
        for name, field in side.fields.items()
    }
    return Records(("r" + rows.cast(pl.String).str.zfill(10)).alias("id"), tables)
