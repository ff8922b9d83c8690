"""Links and labels as tables."""

from dataclasses import dataclass, field, replace

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.vocabulary import SAME_AS

LINKS = pl.Schema({"source": pl.String, "target": pl.String, "score": pl.Float64, "reason": pl.String})
"""`reason` is `matched`, `chained` (implied by a cluster) or `labelled`. A file may give no score or reason."""
REASONS = ("matched", "chained", "labelled")
LABELS = pl.Schema({"source": pl.String, "target": pl.String, "match": pl.Boolean})
PAIR = ["source", "target"]
LINK = ["source", "predicate", "target"]


@dataclass(frozen=True)
class Links:
    frame: pl.DataFrame
    predicate: str = SAME_AS
    """The relation of each link that has none of its own in a column `predicate`."""
    provenance: dict[str, str] = field(default_factory=dict)
    """Any of `source`, `target`, `mapping`, `model`, `matcher`, `threshold`, `inventory`. Never a credential."""
    until: pl.Series | None = None
    """For each link between events, their last day. Once it is past, the link may go unasked."""
    remainder: str = ""
    """What else the links' file holds, in words that follow its name."""

    def where(self, condition: pl.Expr) -> "Links":
        kept = self.frame.select(condition.fill_null(False)).to_series()
        return replace(
            self, frame=self.frame.filter(kept), until=None if self.until is None else self.until.filter(kept)
        )

    def with_predicates(self) -> pl.DataFrame:
        own = pl.col("predicate") if "predicate" in self.frame else pl.repeat(None, pl.len(), dtype=pl.String)
        return self.frame.with_columns(predicate=own.fill_null(self.predicate))


STATEMENTS = pl.Schema([*LINKS.items(), ("match", pl.Boolean()), ("predicate", pl.String())])
"""What any file says of pairs: linked, different, or (null) looked at and left unsure."""


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Exactly the schema's columns, with nulls for those that the frame lacks."""
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.repeat(None, pl.len())).cast(kind).alias(name)
        for name, kind in schema.items()
    )


def unordered(pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair with its lesser id first."""
    return swapped(pairs, pl.col("source") > pl.col("target"))


def swapped(pairs: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    return pairs.with_columns(
        source=pl.when(where).then("target").otherwise("source"),
        target=pl.when(where).then("source").otherwise("target"),
    )


def numbered(pairs: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """The sorted ids, and the pairs with each id's place among them."""
    ids = pl.concat([pairs[side] for side in PAIR]).unique().sort()
    return ids, pairs.with_columns(pl.col(PAIR).cast(pl.Enum(ids)).to_physical().cast(pl.Int64))


def check_version(found: str, known: int, path: FilePath) -> None:
    if not found.isdecimal() or int(found) > known:
        raise KgstemError(f"{path} has format version {found}, and this kgstem reads up to {known}. Upgrade kgstem.")
