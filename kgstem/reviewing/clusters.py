"""The clusters that a reviewer can look through."""

from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import polars as pl

from kgstem.explanation.display import clip
from kgstem.reviewing.contrast import columns_of
from kgstem.reviewing.session import Session

MAX_LISTED = 50


@dataclass(frozen=True)
class Cluster:
    rows: list[int]
    name: str
    weakest: float
    confirmed: bool


def find_clusters(session: Session, search: str = "") -> list[Cluster]:
    """The most doubtful of those in which a member's name or id holds the text."""
    clusters, entities = session.opinion.clusters, session.entities
    if search:
        found = _holds(entities.ids, search)
        for names in columns_of(entities, "name"):
            found[names.lines["row"].to_numpy()[_holds(names.lines["value"], search)]] = True
        members = clusters.with_row_index("at").select("at", "rows").explode("rows")
        clusters = clusters[np.unique(members["at"].to_numpy()[found[members["rows"].to_numpy()]])]

    def said(rows: list[int]) -> set[bool | None]:
        return {session.verdicts.get(code) for code in session.pairs_of(combinations(rows, 2)).tolist()}

    # The parts of a cluster that was just split come back with the next retraining.
    whole = list(islice((cluster for cluster in clusters.iter_rows() if False not in said(cluster[0])), MAX_LISTED))
    firsts = session.profiles.of(np.array([rows[0] for rows, _ in whole], int))
    return [
        Cluster(rows, clip(first.name), weakest, said(rows) == {True})
        for (rows, weakest), first in zip(whole, firsts, strict=True)
    ]


def _holds(values: pl.Series, text: str) -> np.ndarray:
    return values.str.contains(f"(?i){pl.escape_regex(text)}").to_numpy(writable=True)
