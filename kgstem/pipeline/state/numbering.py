"""Numbers for clusters that last from run to run, and are never given to another cluster."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.fields.entities import Entities
from kgstem.links.delimited import defuse

_MEMBERS = pl.Schema({"is_target": pl.Boolean, "id": pl.String, "number": pl.Int64, "current": pl.Boolean})
_WHO = ["is_target", "id"]


@dataclass(frozen=True)
class ClusterNumbers:
    members: pl.DataFrame
    """The number that each entity last had. One that is now alone or gone is not `current`, and may come back."""
    highest: int

    @classmethod
    def read(cls, path: Path) -> "ClusterNumbers":
        if not path.exists():
            return cls(_MEMBERS.to_frame(), 0)
        with files.reading(path) as stream:
            content = stream.read()
        try:
            return cls(pl.read_parquet(content, schema=_MEMBERS), int(pl.read_parquet_metadata(content)["highest"]))
        except (pl.exceptions.PolarsError, KeyError, ValueError) as error:
            raise KgstemError(f"{path} is damaged. Restore it, or delete it to number the clusters afresh.") from error

    def write(self, path: Path) -> None:
        with files.writing(path) as stream:
            self.members.write_parquet(stream, metadata={"highest": str(self.highest)})

    def export(self, path: Path, linking: bool) -> None:
        """The current clusters, for people and other programs."""
        side = [pl.when("is_target").then(pl.lit("target")).otherwise(pl.lit("source")).alias("side")] * linking
        current = self.members.filter("current").sort("number", maintain_order=True)
        with files.writing(path) as stream:
            current.select(pl.col("number").alias("cluster"), defuse(pl.col("id")), *side).write_csv(stream)

    def renew(self, entities: Entities, cluster: np.ndarray) -> tuple["ClusterNumbers", np.ndarray]:
        """The numbering after a run, and each entity's number, or 0 if it is alone."""
        rows = np.flatnonzero(np.bincount(cluster)[cluster] > 1)
        now = pl.DataFrame({"is_target": entities.is_target[rows], "id": entities.ids[rows], "cluster": cluster[rows]})
        heirs = _heirs(now.join(self.members, _WHO))
        by_cluster = np.zeros(len(cluster), np.int64)
        by_cluster[heirs["cluster"].to_numpy()] = heirs["number"].to_numpy()
        new = np.unique(cluster[rows][by_cluster[cluster[rows]] == 0])
        by_cluster[new] = self.highest + 1 + np.arange(len(new))
        current = now.select(*_WHO, number=by_cluster[cluster[rows]], current=pl.repeat(True, pl.len()))
        former = self.members.join(now, _WHO, "anti").with_columns(current=pl.repeat(False, pl.len()))
        return ClusterNumbers(pl.concat([current, former]), self.highest + len(new)), by_cluster[cluster]

    def links(self, linking: bool) -> pl.DataFrame:
        """The pairs within the current clusters, as `id` and `id_right`."""
        members = self.members.filter("current")
        if linking:
            pairs = members.filter(~pl.col("is_target")).join(members.filter("is_target"), "number")
        else:
            pairs = members.join(members, "number").filter(pl.col("id") < pl.col("id_right"))
        return pairs.select("id", "id_right")


def _heirs(known: pl.DataFrame) -> pl.DataFrame:
    """Each `cluster` that inherits a `number`: the largest share of its members first, then the older number."""
    claims = known.group_by("cluster", "number").agg(current=pl.col("current").sum(), ever=pl.len())
    claims = claims.sort("current", "ever", "number", "cluster", descending=[True, True, False, False])
    return one_to_one(claims)


def one_to_one(ranked: pl.DataFrame) -> pl.DataFrame:
    """The best rows such that no value comes twice in the first column, nor in the second."""
    first, second = ranked.columns[:2]
    settled = [ranked.clear()]
    while len(ranked):
        settled.append(ranked.filter(pl.col(first).is_first_distinct(), pl.col(second).is_first_distinct()))
        for taken in (first, second):
            ranked = ranked.join(settled[-1], taken, "anti", maintain_order="left")
    return pl.concat(settled)
