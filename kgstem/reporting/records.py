"""The records and links that the report's search and map work on."""

import base64
import gzip
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.explanation import Profiles
from kgstem.explanation.profiles import all_names, folded
from kgstem.pipeline.run import Run

MAX_ITEMS = 300_000
"""Records and links together."""
LARGEST = 100
MAX_LETTERS = 200


@dataclass(frozen=True)
class Packed:
    text: str
    """Columns as JSON, compressed, in Base64."""
    placed: int
    clusters_left_out: int
    singles_left_out: int


def pack(run: Run, profiles: Profiles) -> Packed:
    cluster, links = run.resolution.cluster, run.resolution.links
    sizes = np.bincount(cluster)
    rows = np.flatnonzero(_kept_clusters(run, sizes)[cluster])
    names = all_names(run.job.entities.take(rows))
    other_names = pl.concat([names, names.with_columns(value=folded(names["value"]))])
    other_names = other_names.group_by("row").agg(also=pl.col("value").unique(maintain_order=True))
    name, also = pl.col("name"), pl.col("also")
    records = (
        profiles.listing(rows)
        .with_row_index("row")
        .join(other_names, "row", "left", maintain_order="left")
        .with_columns(
            also.list.set_difference(pl.concat_list(name, name.str.to_lowercase())).list.sort().list.join(" ")
        )
        .with_columns(pl.col("name", "detail", "also").str.head(MAX_LETTERS), pl.col("lat", "lon").round(6))
        .with_columns(cluster=cluster[rows])
        .drop("row")
    )
    ends = {"left": np.searchsorted(rows, links.left), "right": np.searchsorted(rows, links.right)}
    kept = run.links.frame.select("score", "reason").with_columns(**ends).filter(np.isin(links.left, rows))
    text = f"[{','.join(table.select(pl.all().implode()).write_ndjson() for table in (records, kept))}]"
    left_out = np.delete(sizes, cluster[rows])
    return Packed(
        base64.b64encode(gzip.compress(text.encode(), 2, mtime=0)).decode(),
        records["lat"].count(),
        int((left_out > 1).sum()),
        int((left_out == 1).sum()),
    )


def _kept_clusters(run: Run, sizes: np.ndarray) -> np.ndarray:
    """The largest, then the weakest, then the records that are alone, for as long as there is room."""
    of_link = run.resolution.cluster[run.resolution.links.left]
    weakest = np.full(len(sizes), 2.0)
    np.minimum.at(weakest, of_link, run.resolution.scores)
    weakest[np.argsort(-sizes, kind="stable")[: min(LARGEST, (sizes > 1).sum())]] -= 1
    order = np.argsort(weakest, kind="stable")
    kept = np.zeros(len(sizes), bool)
    kept[order] = np.cumsum((sizes + np.bincount(of_link, minlength=len(sizes)))[order]) <= MAX_ITEMS
    return kept
