"""The client's entities: all that resolving and the summary need, and no other value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import polars as pl

from kgstem.fields.entities import Column, Entities
from kgstem.mapping import Side
from kgstem.pipeline.deferred import DeferredColumns, Stamps
from kgstem.pipeline.distributed.connection import DaskCluster, Future
from kgstem.pipeline.distributed.parts import Part
from kgstem.pipeline.recognition import recognise
from kgstem.pipeline.settings import Settings
from kgstem.pipeline.summary import having
from kgstem.sources import Records


def outline(
    cluster: DaskCluster, parts: list[Future], settings: Settings, stamps: list[Stamps], records: Sequence[Records]
) -> Entities:
    sides = [Entities.parse(own, Side({}), {}, number == 1, settings.linking) for number, own in enumerate(records)]
    entities, filled, unreadable = Entities.concat(sides), Counter[str](), Counter[str]()
    for own_filled, own_unreadable in cluster.gather([cluster.submit(_counts, part) for part in parts]):
        filled.update(own_filled)
        unreadable.update(own_unreadable)
    gathered, recognised = {}, recognise(settings.mapping, filled)
    for name in (name for role, name in recognised.fields.items() if role in recognised.domain.constraining):
        pieces = cluster.gather([cluster.submit(_column, part, name) for part in parts])
        lines = pl.concat(piece.lines for piece in pieces).sort("row", maintain_order=True)
        gathered[name] = Column(pieces[0].kind, lines, len(entities))
    columns = DeferredColumns(settings, stamps, dict(filled), gathered)
    return replace(entities, columns=cast(Any, columns), unreadable=dict(unreadable))


def _counts(part: Part) -> tuple[dict[str, int], dict[str, int]]:
    return having(part.entities), part.entities.unreadable


def _column(part: Part, name: str) -> Column:
    column = part.entities.columns[name]
    rows = pl.Series(part.rows[column.lines["row"].to_numpy()], dtype=pl.UInt32)
    return replace(column, lines=column.lines.with_columns(row=rows))
