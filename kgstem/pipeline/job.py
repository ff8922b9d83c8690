"""A job: the sources read and parsed, with all that is known of their entities before matching."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem import progress, sources
from kgstem.errors import KgstemError
from kgstem.fields.entities import Entities
from kgstem.links import orient
from kgstem.mapping import Field, Side
from kgstem.pipeline.recognition import Recognised, recognise
from kgstem.pipeline.settings import Settings
from kgstem.pipeline.venues import share_venues
from kgstem.sources import Records
from kgstem.sources.venues import with_place
from kgstem.vocabulary import WHOLE_IRI

UNIQUE_KEY = Field("unique key", "identifier")


@dataclass(frozen=True)
class Job:
    settings: Settings
    records: list[Records]
    """For each source, without the values, which are in `entities`."""
    entities: Entities
    labels: pl.DataFrame
    """`left` and `right` rows, and `match`."""
    recognised: Recognised

    def with_gold(self, gold: pl.DataFrame) -> "Job":
        """The same job with other LABELS."""
        if not len(gold):
            return replace(self, labels=pl.DataFrame(schema={"left": pl.Int64, "right": pl.Int64, "match": pl.Boolean}))
        labels = orient(gold, *(records.ids for records in self.records))
        left = self.entities.rows_of(labels["source"])
        right = self.entities.rows_of(labels["target"], self.settings.linking)
        rows = pl.DataFrame({"left": left, "right": right, "match": labels["match"]})
        return replace(self, labels=rows.filter(left != right))

    def require_iris(self) -> None:
        plain = self.entities.ids.filter(~self.entities.ids.str.contains(WHOLE_IRI))
        if len(plain):
            raise KgstemError(
                f"RDF needs IRIs, and the id `{plain[0]}` is not one. "
                "Give --base IRI to put before the ids, or write CSV with -o links.csv."
            )

    def publishers(self) -> pl.Series:
        """For each entity, its publisher or null."""
        named = pl.Series([None] * len(self.entities), dtype=pl.String)
        for records, first in zip(self.records, self.first_rows, strict=True):
            named = named.scatter(records.publishers["row"] + first, records.publishers["value"])
        return named

    @property
    def first_rows(self) -> list[int]:
        return np.cumsum([0, *(len(records.ids) for records in self.records[:-1])]).tolist()


def read_job(settings: Settings) -> Job:
    with progress.stage("Reading"):
        sides = settings.sides if settings.place_links is None else map(with_place, settings.sides)
        pairs = zip(settings.sources, sides, strict=True)
        read = [sources.read(source, side, settings.options) for source, side in pairs]
        for source in settings.sources:
            sources.open_source(source).release()
        if settings.place_links is not None:
            read = share_venues(read, settings.place_links)
    return job_of(settings, read)


def job_of(settings: Settings, read: list[Records]) -> Job:
    with progress.stage("Normalising"):
        keyed = all(len(records.unique_keys) for records in read)
        entities = Entities.concat(
            [
                Entities.parse(*with_keys(records, side, keyed), settings.options, number == 1, settings.linking)
                for number, (records, side) in enumerate(zip(read, settings.sides, strict=True))
            ]
        )
    facts = [replace(records, values={}) for records in read]
    return Job(settings, facts, entities, pl.DataFrame(), recognise(settings.mapping, entities.having())).with_gold(
        settings.gold
    )


def with_keys(records: Records, side: Side, keyed: bool) -> tuple[Records, Side]:
    """The values of inverse-functional properties are evidence like any identifier."""
    if not keyed:
        return records, side
    values = records.values | {UNIQUE_KEY.name: records.unique_keys.select("row", "value").unique()}
    return replace(records, values=values), replace(side, fields=side.fields | {UNIQUE_KEY.name: UNIQUE_KEY})
