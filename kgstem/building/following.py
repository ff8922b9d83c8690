"""Which of today's records are which of the register's, though ids and values change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cpdist

from kgstem.building.register import ALIASES, RECORDS, VALUES, Register
from kgstem.links.model import PAIR, unordered
from kgstem.pipeline.state.numbering import one_to_one
from kgstem.sources import Records

ALIAS_EDITIONS = 30
"""How long an old id is remembered if no decision names it: a review may have been open for days."""
MOST_COPIES = 20
"""How many identical records one stands for, which bounds the pairs that a link between two becomes."""
Linker = Callable[[str, pl.DataFrame, pl.DataFrame], pl.DataFrame]
"""Given a mapping's name and two tables of VALUES, the rows `before` and `row` that match, with their `score`."""


@dataclass(frozen=True)
class Sighting:
    """Today's records of all mappings, in one numbering."""

    records: pl.DataFrame
    """`id`, `mapping` and `publisher`."""
    values: pl.DataFrame

    @classmethod
    def of(cls, read: dict[str, Records]) -> "Sighting":
        records, values, first = [], [VALUES.to_frame()], 0
        for mapping, own in read.items():
            publishers = pl.repeat(None, len(own.ids), dtype=pl.String, eager=True)
            publishers = publishers.scatter(own.publishers["row"], own.publishers["value"])
            records.append(pl.DataFrame({"id": own.ids, "mapping": mapping, "publisher": publishers}))
            for name, table in own.values.items():
                table = table.with_columns(pl.col("row") + first, field=pl.lit(name))
                values.append(table.match_to_schema(VALUES, missing_columns="insert", extra_columns="ignore"))
            first += len(own.ids)
        return cls(pl.concat(records), pl.concat(values))


def follow(register: Register, today: Sighting, link: Linker) -> pl.DataFrame:
    """For each of today's records, its row `before` or null, and whether it is `unchanged`.

    A record is known by its id, else by having the very same values and publisher, else by the matcher.
    """
    if register.records.is_empty():
        return pl.select(before=pl.repeat(None, len(today.records), dtype=pl.UInt32), unchanged=False)
    old = _keyed(register.records, register.values).rename({"row": "before"})
    new = _keyed(today.records, today.values)
    by_id = new.join(old.select("id", "before", was="content"), "id")
    edited = by_id.filter(pl.col("content") != pl.col("was"))
    unchanged = by_id.filter(pl.col("content") == pl.col("was"))
    found = pl.concat([unchanged, _with_lasting_ids(edited, old.join(unchanged, "before", "anti"))]).select(
        "row", "before"
    )

    def unpaired() -> tuple[pl.DataFrame, pl.DataFrame]:
        return old.join(found, "before", "anti", maintain_order="left"), new.join(
            found, "row", "anti", maintain_order="left"
        )

    absent, unknown = unpaired()
    copy = pl.int_range(pl.len()).over("content")
    absent = absent.sort("present", descending=True, maintain_order=True).with_columns(copy=copy)
    found = pl.concat(
        [found, unknown.with_columns(copy=copy).join(absent, ["content", "copy"]).select("row", "before")]
    )

    absent, unknown = unpaired()
    for mapping in set(absent["mapping"].unique()) & set(unknown["mapping"].unique()):
        earlier = register.values.join(absent.filter(mapping=mapping).select(row="before"), "row", "semi")
        now = today.values.join(unknown.filter(mapping=mapping), "row", "semi")
        pairs = _link_copies_once(partial(link, mapping), earlier, now)
        pairs = pairs.join(unknown, "row").join(absent.select("before", "present", source="publisher"), "before")
        pairs = pairs.with_columns(likeness=_likeness(pairs, earlier, today.values))
        merits = pl.col("publisher").eq_missing(pl.col("source")), "likeness", "present", "score", "row", "before"
        found = pl.concat([found, one_to_one(pairs.sort(merits, descending=True).select("row", "before"))])
    found = new.join(found.join(old.select("before", was="content"), "before"), "row", "left", maintain_order="left")
    return found.select("before", unchanged=pl.col("content").eq_missing(pl.col("was")))


def _link_copies_once(
    link: Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame], before: pl.DataFrame, now: pl.DataFrame
) -> pl.DataFrame:
    """A cluster's identical records would make their own name look common, so the first stands for all."""

    def copies(values: pl.DataFrame) -> pl.DataFrame:
        lines = values.select("row", content=values.drop("row").hash_rows() // 2**20)
        records = lines.group_by("row").agg(pl.col("content").sum()).sort("row")
        records = records.with_columns(batch=pl.int_range(pl.len()).over("content") // MOST_COPIES)
        return records.select(copy="row", row=pl.col("row").min().over("content", "batch"))

    old, new = copies(before), copies(now)
    pairs = link(before.join(old, "row", "semi"), now.join(new, "row", "semi"))
    pairs = pairs.join(old.select(before="row", earlier="copy"), "before").join(new, "row")
    return pairs.select("score", before="earlier", row="copy")


def _likeness(pairs: pl.DataFrame, before: pl.DataFrame, now: pl.DataFrame) -> np.ndarray:
    """How little was edited. The matcher's score cannot tell a record from the others of its cluster."""

    def texts(rows: pl.Series, values: pl.DataFrame) -> list[str]:
        line = pl.concat_str("field", "value", "lat", "lon", ignore_nulls=True).str.head(100)
        own = values.filter(pl.col("row").is_in(rows.implode())).group_by("row").agg(text=line.sort().str.join(" "))
        return rows.to_frame("row").join(own, "row", "left", maintain_order="left")["text"].to_list()

    return cpdist(texts(pairs["before"], before), texts(pairs["row"], now), scorer=ratio)


def _keyed(records: pl.DataFrame, values: pl.DataFrame) -> pl.DataFrame:
    """With each `row` and a hash of its `content`. A publisher may be a file with the date in its name."""
    publishers = records["publisher"].str.replace_all(r"\d{4}[\d_.-]*", "")
    content = publishers.hash().to_numpy().copy()
    np.add.at(content, values["row"].to_numpy(), values.drop("row").hash_rows().to_numpy())
    return records.with_row_index("row").with_columns(publisher=publishers, content=content)


def _with_lasting_ids(edited: pl.DataFrame, unsettled: pl.DataFrame) -> pl.DataFrame:
    """Not the records of a publisher that numbers them anew, which shows in their having other records' values."""
    others = unsettled.filter("present")
    moved = pl.col("content").is_in(others["content"].implode())
    # One record alone may just have been corrected to read as a duplicate that has gone.
    displaced = pl.col("content").is_in(others.join(edited, "id", "semi")["content"].implode())
    return edited.filter(~((moved.mean() >= 0.5) & ((moved.sum() > 1) | displaced.any())).over("publisher"))


def with_records(register: Register, seen: pl.DataFrame, before: pl.Series, values: pl.DataFrame) -> Register:
    """The register with today's RECORDS and VALUES in place of its rows `before`."""
    absent = register.records.with_row_index("row").filter(~pl.col("row").is_in(before.drop_nulls().implode()))
    # An id that a publisher has given to another record no longer names the absent one.
    is_taken = pl.col("id").is_in(seen["id"].implode())
    absent = absent.with_columns(id=pl.when(is_taken).then(pl.col("id") + f"~{register.edition}").otherwise("id"))
    places = absent.select("row", now=pl.int_range(pl.len(), dtype=pl.UInt32) + len(seen))
    kept = register.values.join(places, "row").with_columns(row="now").drop("now")
    records = pl.concat(table.select(RECORDS.names()) for table in (seen, absent))
    return replace(register, records=records, values=pl.concat([values, kept]))


def renewed_aliases(register: Register, today: Sighting, before: pl.Series, decided: pl.Series) -> pl.DataFrame:
    """The earlier ids of today's records, as far as they are recent or among the `decided`."""
    moves = pl.DataFrame({"old": register.records["id"].gather(before), "id": today.records["id"]})
    moves = moves.filter(pl.col("old") != pl.col("id")).with_columns(edition=pl.lit(register.edition, pl.Int32))
    earlier = register.aliases.with_columns(pl.col("id").replace(moves["old"], moves["id"]))
    # Where an id has served several records, a decision means the first.
    aliases = pl.concat([earlier, moves]).match_to_schema(ALIASES)
    is_decided = pl.col("old").is_in(decided.implode())
    is_recent = (pl.col("edition") > register.edition - ALIAS_EDITIONS) & ~pl.col("old").is_in(
        today.records["id"].implode()
    )
    return aliases.filter(is_decided | is_recent).unique("old", keep="first", maintain_order=True)


def under_current_ids(decisions: pl.DataFrame, aliases: pl.DataFrame) -> pl.DataFrame:
    """Of several decisions on a pair, the last counts."""
    moved = decisions.with_columns(pl.col(PAIR).replace(aliases["old"], aliases["id"]))
    return unordered(moved).unique(PAIR, keep="last", maintain_order=True)
