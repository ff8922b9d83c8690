"""Everything that `evaluate` says of a link set, as text, data and plots."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from kgstem.evaluation.charts import write_charts
from kgstem.evaluation.clusters import ClusterScores, score_clusters
from kgstem.evaluation.curves import calibration_chart, precision_recall_chart
from kgstem.evaluation.measures import Evaluation
from kgstem.files import FilePath
from kgstem.outputs import guarded

_WORLDS = {
    "open": "Open world: links that the gold does not mention are ignored ({ignored:,}).",
    "closed": "Closed world: links that the gold does not mention count as false.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Report(Evaluation):
    errors: int
    """How many false links and missed links to list."""

    @cached_property
    def clusters(self) -> ClusterScores:
        return score_clusters(self)

    def to_dict(self) -> dict[str, Any]:
        clusters = self.clusters
        b_cubed = {name: getattr(clusters, f"b_cubed_{name}") for name in ("precision", "recall", "f1")}
        return super().to_dict() | {
            "world": self.world,
            "ignored": self.ignored,
            "two_sided": self.two_sided,
            "gold_contradictions": clusters.contradictions,
            "clusters": {
                "exact": clusters.exact.to_dict(),
                "b_cubed": b_cubed,
                "broken_differences": clusters.broken_differences,
            },
            "false_links": self.false_links().head(self.errors).to_dicts(),
            "missed_links": self.missed_links().head(self.errors).to_dicts(),
        }

    @guarded
    def write_plots(self, path: FilePath) -> None:
        """The precision-recall and calibration plots, as .svg or .html."""
        write_charts([precision_recall_chart(self), calibration_chart(self)], path)

    def __str__(self) -> str:
        lines = [_WORLDS[self.world].format(ignored=self.ignored)]
        if self.two_sided:
            lines.append("The two sides share ids, so the order within a pair counts.")
        lines.append("")
        for name, (low, high) in self.intervals.items():
            lines.append(f"{name.capitalize():<10} {getattr(self, name):.3f}   95% interval {low:.3f} to {high:.3f}")
        lines.append(
            f"Links      {self.true_positives:,} true, {self.false_positives:,} false, {self.false_negatives:,} missed"
        )
        lines += self._cluster_lines()
        lines += self._listing("False links, most confident first", self.false_links())
        lines += self._listing("Missed links", self.missed_links())
        return "\n".join(lines)

    def _cluster_lines(self) -> list[str]:
        scores, exact = self.clusters, self.clusters.exact
        lines = [
            f"Clusters   {exact.true_positives:,} exactly right, of {exact.true_positives + exact.false_positives:,} "
            f"found and {exact.true_positives + exact.false_negatives:,} in the gold",
            f"B-cubed    precision {scores.b_cubed_precision:.3f}, recall {scores.b_cubed_recall:.3f}, "
            f"F1 {scores.b_cubed_f1:.3f}",
        ]
        counts = {
            "Pairs labelled different that share a cluster": scores.broken_differences,
            "Pairs labelled different that the gold's own matches chain together": scores.contradictions,
            "False links that a chain of the gold's matches implies": scores.implied_links * (self.world == "closed"),
        }
        return lines + [f"{text}: {count:,}" for text, count in counts.items() if count]

    def _listing(self, title: str, pairs: pl.DataFrame) -> list[str]:
        shown = pairs.head(self.errors)
        if shown.is_empty():
            return []
        lines = ["", f"{title} ({shown.height:,} of {pairs.height:,}):"]
        for row in shown.iter_rows(named=True):
            score = "" if row.get("score") is None else f"{row['score']:.3f}  "
            lines.append(f"  {score}{row['source']}  {row['target']}")
        return lines
