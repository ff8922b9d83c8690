"""Gold files: pairs labelled the same or different."""

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links.model import LABELS, PAIR, conform, swapped, unordered
from kgstem.links.relations import UNEQUAL_PREDICATES
from kgstem.links.storage import read_matches
from kgstem.progress import note


def read_gold(path: FilePath) -> pl.DataFrame:
    """LABELS, one row per pair, in the file's own order of ids: see `orient`. Unsure pairs are left out."""
    said = read_matches(path).frame.drop_nulls("match")
    labels = said.filter(~pl.col("predicate").is_in(UNEQUAL_PREDICATES))
    if left_out := said.height - labels.height:
        note(f"{path}: left out {left_out:,} links to something broader, narrower or related.")
    return settle(conform(labels, LABELS))


def settle(labels: pl.DataFrame) -> pl.DataFrame:
    """One label per pair. Where a pair has both, say so and let the difference win."""
    pairs = labels.group_by(PAIR, maintain_order=True).agg(pl.col("match").min(), ever=pl.col("match").max())
    torn = pairs.filter(pl.col("match") != pl.col("ever"))
    if torn.height:
        note(
            f"Pairs labelled both the same and different count as different: {torn.height:,}, "
            f"such as {torn['source'][0]} and {torn['target'][0]}."
        )
    return pairs.drop("ever")


def orient(labels: pl.DataFrame, source_ids: pl.Series, target_ids: pl.Series | None = None) -> pl.DataFrame:
    """The labels between known entities, with the source's id first, or within one source the lesser id.

    Where both sides hold both ids, a pair is read in the order that most of the other pairs have.
    """

    def fits(first: str, second: str) -> pl.Expr:
        others = source_ids if target_ids is None else target_ids
        return pl.col(first).is_in(source_ids.implode()) & pl.col(second).is_in(others.implode())

    known = labels.with_columns(forward=fits("source", "target"), backward=fits("target", "source"))
    strangers = known.filter(~pl.col("forward") & ~pl.col("backward"))
    if strangers.height:
        example = f"such as {strangers['source'][0]} and {strangers['target'][0]}"
        if strangers.height == labels.height:
            known_id = f", whose ids look like {source_ids[0]}" if len(source_ids) else ""
            raise KgstemError(
                f"No pair of the gold file, {example}, is among the entities read{known_id}. Check --gold."
            )
        note(f"Labelled pairs that are not among the entities read, and are left out: {strangers.height:,}, {example}.")
    known = known.filter(pl.col("forward") | pl.col("backward"))
    if target_ids is None:
        return settle(unordered(known).filter(pl.col("source") != pl.col("target")))
    mostly_backward = known["backward"].sum() > known["forward"].sum()
    return settle(swapped(known, pl.col("backward") if mostly_backward else ~pl.col("forward")))
