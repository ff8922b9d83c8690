"""Precision, recall and F1 of links against labelled pairs."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from kgstem.errors import KgstemError
from kgstem.links.gold import settle
from kgstem.links.model import LINKS, PAIR, conform, swapped, unordered

WORLDS = ("open", "closed")
_Z = 1.959964


@dataclass(frozen=True)
class Counts:
    true_positives: int
    false_positives: int
    false_negatives: int

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def f1(self) -> float:
        return _share(2 * self.true_positives, self.false_positives + self.false_negatives)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Wilson's 95% intervals. F1's follows from that of hits among hits and errors, with which F1 rises."""
        hits, errors = self.true_positives, self.false_positives + self.false_negatives
        low, high = wilson_interval(hits, hits + errors)
        return {
            "precision": wilson_interval(hits, hits + self.false_positives),
            "recall": wilson_interval(hits, hits + self.false_negatives),
            "f1": (2 * low / (1 + low), 2 * high / (1 + high)),
        }

    def to_dict(self) -> dict[str, Any]:
        names = ["precision", "recall", "f1", "intervals", "true_positives", "false_positives", "false_negatives"]
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False)
class Evaluation(Counts):
    world: str
    ignored: int
    """Links that the gold does not mention, in an open world."""
    two_sided: bool
    """Whether an id in the first column is another entity than the same id in the second."""
    pairs: pl.DataFrame
    """Every link and label: source, target, score, `linked`, and `match`, which is null for an unlabelled link."""

    @property
    def judged(self) -> pl.DataFrame:
        """The pairs that count, with no null `match`."""
        return self.pairs.drop_nulls("match") if self.world == "open" else self.pairs.fill_null(False)

    def false_links(self) -> pl.DataFrame:
        """The most confident first."""
        wrong = self.judged.filter("linked", ~pl.col("match"))
        return wrong.sort("score", *PAIR, descending=[True, False, False], nulls_last=True).select(*PAIR, "score")

    def missed_links(self) -> pl.DataFrame:
        return self.judged.filter("match", ~pl.col("linked")).select(PAIR).sort(PAIR)

    def __repr__(self) -> str:
        figures = f"precision={self.precision:.3f}, recall={self.recall:.3f}, f1={self.f1:.3f}"
        return f"Evaluation({figures}, world={self.world!r})"


def score_links(
    links: pl.DataFrame, labels: pl.DataFrame, world: str | None = None, *, two_sided: bool | None = None
) -> Evaluation:
    """Score links against LABELS. The world is closed by default when no label is negative.

    The order of a pair's ids does not matter unless `two_sided`, which by default is told from the links.
    """
    if world not in (None, *WORLDS):
        raise KgstemError(f"--world must be open or closed, not {world!r}.")
    links = conform(links, LINKS).drop("reason")
    turned = swapped(labels, pl.lit(True))
    forward, backward = (
        side.join(links, on=PAIR, how="semi").filter(pl.col("source") != pl.col("target")).height
        for side in (labels, turned)
    )
    if two_sided is None:
        two_sided = min(forward, backward) * 10 <= max(forward, backward) and _sides_share_ids(links, labels)
    if two_sided:
        labels = turned if backward > forward else labels
    else:
        labels = unordered(labels)
        links = links.with_columns(turned=pl.col("source") > pl.col("target")).pipe(unordered)
    labels = settle(labels)
    world = world or ("closed" if labels["match"].all() else "open")
    links = links.sort("score", descending=True, nulls_last=True, maintain_order=True).unique(PAIR, keep="first")
    pairs = links.with_columns(linked=True).join(labels, on=PAIR, how="full", coalesce=True)
    if not two_sided:  # Show errors in the order that the links have.
        usually = links["turned"].sum() * 2 > links.height
        pairs = swapped(pairs, pl.col("turned").fill_null(usually)).drop("turned")
    pairs = pairs.with_columns(pl.col("linked").fill_null(False))
    linked = pairs.filter("linked")["match"]
    hits, unlabelled = int(linked.sum()), linked.null_count()
    ignored = unlabelled if world == "open" else 0
    return Evaluation(
        hits, len(linked) - hits - ignored, int(labels["match"].sum()) - hits, world, ignored, two_sided, pairs
    )


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    if total == 0:
        return 0.0, 1.0
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    return max(0.0, (centre - reach) / (total + _Z**2)), min(1.0, (centre + reach) / (total + _Z**2))


def _share(hits: int, errors: int) -> float:
    return hits / (hits + errors) if hits else 0.0


def _sides_share_ids(links: pl.DataFrame, labels: pl.DataFrame) -> bool:
    """Whether these look like two sources that use the same ids, as no result for one source would."""
    if (links["source"] == links["target"]).any() or (labels["source"] == labels["target"]).any():
        return True
    # Within one source, a~b and b~c come with a~c.
    ends = (
        links.select(PAIR)
        .unique("target", keep="first")
        .join(links.select(PAIR).unique("source", keep="first"), left_on="target", right_on="source", suffix="_next")
        .select("source", target="target_next")
        .filter(pl.col("source") != pl.col("target"))
    )
    closed = unordered(ends).join(unordered(links), on=PAIR, how="semi")
    return ends.height >= 10 and closed.height * 10 < ends.height
