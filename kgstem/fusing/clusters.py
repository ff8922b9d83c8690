"""Which records become one entity, and under which id."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import polars as pl

from kgstem.errors import KgstemError
from kgstem.links.components import components
from kgstem.links.model import PAIR, numbered
from kgstem.mapping.names import suggest
from kgstem.progress import note


@dataclass(frozen=True)
class Summary:
    members: pl.DataFrame
    """Each `member` of a fused cluster, and the `entity` that it became."""
    skipped: dict[str, int] = field(default_factory=dict, kw_only=True)

    def __str__(self) -> str:
        lines = [f"Fused {self.members.height:,} records into {self.members['entity'].n_unique():,} entities."]
        return "\n".join(lines + [f"Skipped {cause}: {count:,}" for cause, count in self.skipped.items()])


@dataclass(frozen=True)
class Request:
    links: pl.DataFrame
    rules: dict[str, str]
    prefer: Sequence[str]
    earlier: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    """The ids that an earlier run chose."""

    def check_rules(self, fields: Collection[str]) -> None:
        for name in sorted(self.rules.keys() - set(fields)):
            raise KgstemError(
                f"--rule {name}: no such field.{suggest(name, fields)} Choose from {', '.join(sorted(fields))}."
            )

    def members(
        self, present: pl.Series, publishers: pl.DataFrame, differences: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """`member`, `cluster`, `publisher`, `rank` and `entity`, for the clusters that the source has a part of.

        The entity's id is a member's: one that an earlier run chose, else the preferred publisher's, else the least.
        """
        members = self._clusters(present)
        if differences is not None:
            members = _without_torn(members, differences)
        members = members.join(publishers, on="member", how="left").with_columns(rank=self.rank(publishers))
        order = [~pl.col("present"), ~pl.col("member").is_in(self.earlier.implode()), "rank", "member"]
        return members.join(
            members.sort(order).unique("cluster", keep="first").select("cluster", entity="member"), on="cluster"
        )

    def _clusters(self, present: pl.Series) -> pl.DataFrame:
        ids, ends = numbered(self.links)
        members = pl.DataFrame(
            {"member": ids, "cluster": components(len(ids), *(ends[side].to_numpy() for side in PAIR))}
        )
        members = members.with_columns(present=ids.is_in(present.implode()))
        if len(ids) and not members["present"].any():
            raise KgstemError(
                f"No id of the links, such as {ids[0]}, is in the source. Check --links, and --base for a table."
            )
        return members.filter(pl.len().over("cluster") > 1, pl.col("present").any().over("cluster"))

    def rank(self, publishers: pl.DataFrame) -> pl.Expr:
        """The place in `prefer` of a record's publisher, of its file or folder, or of the start of its IRI."""
        rank = pl.lit(len(self.prefer))
        for place, wanted in reversed(list(enumerate(self.prefer))):
            fits = pl.col("publisher").str.to_lowercase() == wanted.lower()
            if "origin" in publishers:
                file = "/" + pl.col("origin") + "/"
                fits |= file.str.contains(f"/{wanted.strip('/')}/", literal=True)
            if ":" in wanted:
                fits |= pl.col("publisher").str.starts_with(wanted) | pl.col("member").str.starts_with(wanted)
            if publishers.filter(fits).is_empty():
                known = ", ".join(publishers["publisher"].drop_nulls().unique().sort().head(20)) or "none"
                raise KgstemError(
                    f"--prefer {wanted} is no publisher and no start of an IRI. The publishers are: {known}."
                )
            rank = pl.when(fits).then(place).otherwise(rank)
        return rank


def _without_torn(members: pl.DataFrame, differences: pl.DataFrame) -> pl.DataFrame:
    torn = differences.filter(pl.col("source") != pl.col("target")).join(
        members.select("cluster", source="member"), on="source"
    )
    torn = torn.join(members.select("cluster", target="member"), on=["cluster", "target"]).sort(PAIR)
    if torn.height:
        note(
            f"Clusters left unfused because the source says that two members differ: {torn['cluster'].n_unique():,}, "
            f"such as {torn['source'][0]} and {torn['target'][0]}."
        )
    return members.join(torn, on="cluster", how="anti")
