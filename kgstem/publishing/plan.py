"""The difference between what a store holds and what it should hold."""

from dataclasses import dataclass

import polars as pl

from kgstem.publishing.records import RecordChanges, record_changes
from kgstem.rdf.triples import SPO

KEY = ["s", "p", "key"]
"""What tells triples apart in a store: `key` is the same for all spellings of an object's value."""


@dataclass(frozen=True)
class Plan:
    """A triple is recorded before it is written, and deleted before its record is.

    So wherever a run is cut, each triple of ours in the graph has a record, and the next run can tell it from other
    people's.
    """

    records: RecordChanges
    add: pl.DataFrame
    remove: pl.DataFrame
    held: pl.DataFrame
    """The set's triples now."""
    kept_for_others: int

    def is_empty(self) -> bool:
        return len(self.records) + len(self.add) + len(self.remove) == 0


def make_plan(own_set: str, wanted: pl.DataFrame, holdings: pl.DataFrame, present: pl.DataFrame) -> Plan:
    """CONTENT and HOLDINGS, with their keys. `present` has at least the graph's KEYs that either of them names."""
    held, others = holdings.filter(set=own_set).unique(SPO), holdings.filter(pl.col("set") != own_set)
    missing = wanted.join(present, on=KEY, how="anti")
    ours = pl.concat([holdings.filter("added").select(KEY), missing.select(KEY)]).unique()

    withdrawn = held.join(wanted, on=SPO, how="anti").join(present, on=KEY, how="semi")
    removable = withdrawn.join(ours, on=KEY, how="semi").join(others, on=KEY, how="anti")

    # Every set that holds a triple of ours says so, so that the last one to go takes it along.
    after = (
        pl.concat([wanted.with_columns(set=pl.lit(own_set)), others.drop("added")], how="diagonal")
        .join(ours.with_columns(added=True), on=KEY, how="left")
        .with_columns(pl.col("added").fill_null(False))
    )
    return Plan(record_changes(holdings, after), missing, removable, held, len(withdrawn) - len(removable))
