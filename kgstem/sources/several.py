"""Several sources as one, each a publisher."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from kgstem import progress
from kgstem.mapping import Side
from kgstem.options import ReadOptions
from kgstem.sources.folders import Listing
from kgstem.sources.records import Records
from kgstem.sources.source import NoEntities, Source
from kgstem.sources.tables.ids import told_apart, under_base
from kgstem.sources.tables.stacking import stacked
from kgstem.sources.tables.table import Table


class Several(Source):
    def __init__(self, given: Any, name: str, options: ReadOptions, members: list[Source], listing: Listing) -> None:
        super().__init__(given, name, options)
        self._members, self._listing = members, listing
        self.is_table = all(member.is_table for member in members)
        self.mapping = members[0].mapping if len({member.mapping for member in members}) == 1 else None

    @property
    def members(self) -> Sequence[Source]:
        return self._members

    def records(self, side: Side) -> Records:
        read: dict[Source, Records] = {}
        refusals: dict[Source, NoEntities] = {}
        for member in self.members:
            try:
                read[member] = member.records(replace(side, base=None))
            except NoEntities as refusal:
                refusals[member] = refusal
        if not read:
            raise next(iter(refusals.values()))
        for member in refusals:
            progress.note(f"Passed over, as holding nothing for the mapping: {member.name}.")
        skipped = self._listing.skipped + Counter({"files with nothing for the mapping": len(refusals)})
        ids = told_apart([records.ids for records in read.values()], [member.label or "" for member in read])
        whole = Records.union(
            [
                replace(records, ids=under_base(own, side.base)).from_origin(member.label)
                for (member, records), own in zip(read.items(), ids, strict=True)
            ]
        )
        return replace(whole, skipped=dict(skipped + Counter(whole.skipped)))

    def triples(self, predicates: Collection[str] | None) -> pl.DataFrame:
        tables = [scoped(member.triples(predicates), f"_:m{n}", member.label) for n, member in enumerate(self.members)]
        return pl.concat(tables)

    def table(self) -> Table:
        return stacked(self.name, {member.label or "": member.table() for member in self.members})

    def files(self) -> list[Path]:
        return [path for member in self.members for path in member.files()]

    def passed_over(self) -> Counter[str]:
        return sum((member.passed_over() for member in self.members), self._listing.skipped)

    def prefixes(self) -> dict[str, str]:
        return {prefix: iri for member in reversed(self.members) for prefix, iri in member.prefixes().items()}

    def release(self) -> None:
        for member in self.members:
            member.release()


def scoped(triples: pl.DataFrame, mark: str, label: str | None) -> pl.DataFrame:
    """The blank nodes of different sources stay apart."""
    subject, value = (pl.col(end).str.replace("^_:", mark) for end in ("subject", "object"))
    origin = pl.col("file") if "file" in triples else pl.lit(label, pl.String)
    return triples.with_columns(subject, pl.when("literal").then("object").otherwise(value), file=origin)
