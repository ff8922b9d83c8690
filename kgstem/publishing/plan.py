"""The difference between what a store holds and what it should hold."""

import hashlib
from dataclasses import dataclass

import polars as pl

from kgstem.rdf.terms import decimal_text
from kgstem.sparql.ledger import ADDED, FOUND, PARTS, SCORE, STATEMENTS, TRIPLE


@dataclass(frozen=True)
class Plan:
    """Four steps, in the order in which they must run. Links are TRIPLE columns, and records are SPARQL text.

    A link is recorded before it is written, and deleted before its record is. So wherever a run is cut,
    each triple of ours in the graph has a record, and the next run can tell it from other people's.
    """

    record: pl.Series
    add: pl.DataFrame
    remove: pl.DataFrame
    forget: pl.Series
    held: int
    """How many links the set has now."""
    withdrawn: int
    kept_for_others: int

    def is_empty(self) -> bool:
        return len(self.record) + len(self.add) + len(self.remove) + len(self.forget) == 0


def make_plan(link_set: str, wanted: pl.DataFrame, statements: pl.DataFrame, present: pl.DataFrame) -> Plan:
    """`wanted` has TRIPLE and a score. `present` has at least those triples of the graph that either side names."""
    statements = statements.with_columns(pl.col("score").cast(pl.Float64, strict=False))
    held = statements.filter(set=link_set).select(TRIPLE).unique()
    others = statements.filter(pl.col("set") != link_set)
    missing = wanted.select(TRIPLE).join(present, on=TRIPLE, how="anti")
    ours = pl.concat([statements.filter(how=ADDED).select(TRIPLE), missing]).unique()

    withdrawn = held.join(wanted, on=TRIPLE, how="anti")
    in_graph = withdrawn.join(present, on=TRIPLE, how="semi")
    removable = in_graph.join(ours, on=TRIPLE, how="semi").join(others, on=TRIPLE, how="anti")

    # Every set that holds a triple of ours says so, so that the last one to go takes it along.
    own = wanted.with_columns(statement=_statement_iris(link_set, wanted), set=pl.lit(link_set))
    after = (
        pl.concat([own, others.drop("how")], how="diagonal")
        .join(ours.with_columns(how=pl.lit(ADDED)), on=TRIPLE, how="left")
        .with_columns(pl.col("how").fill_null(FOUND))
    )
    before, after = _record_triples(statements), _record_triples(after.select(STATEMENTS.names()))
    return Plan(
        record=_by_statement(after.join(before, on="triple", how="anti")),
        add=missing,
        remove=removable,
        forget=_by_statement(before.join(after, on="triple", how="anti")),
        held=len(held),
        withdrawn=len(withdrawn),
        kept_for_others=len(in_graph) - len(removable),
    )


def _statement_iris(link_set: str, links: pl.DataFrame) -> pl.Series:
    texts = links.select(pl.concat_str(TRIPLE, separator=" ")).to_series()
    return pl.Series(
        [f"{link_set}:{hashlib.sha256(text.encode()).hexdigest()[:24]}" for text in texts], dtype=pl.String
    )


def _record_triples(statements: pl.DataFrame) -> pl.DataFrame:
    triples = [
        pl.format("<{}> <{}> <{}> .", "set", "how", "statement"),
        *(pl.format("<{}> <{}> <{}> .", "statement", pl.lit(predicate), part) for part, predicate in PARTS.items()),
        pl.format("<{}> <{}> {} .", "statement", pl.lit(SCORE), decimal_text(pl.col("score"))),
    ]
    return pl.concat(statements.select("statement", triple=triple) for triple in triples).drop_nulls()


def _by_statement(triples: pl.DataFrame) -> pl.Series:
    """A statement's triples travel in one request."""
    joined = pl.col("triple").unique(maintain_order=True).str.join("\n")
    return triples.group_by("statement").agg(joined).sort("statement")["triple"]


def link_triples(links: pl.DataFrame) -> pl.Series:
    return links.select(pl.format("<{}> <{}> <{}> .", *TRIPLE)).to_series().sort()
