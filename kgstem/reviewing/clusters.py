"""The clusters that a reviewer can look through."""

from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import polars as pl

from kgstem.reviewing.contrast import column_of, name_of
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
        if names := column_of(entities, "name"):
            found[names.lines["row"].to_numpy()[_holds(names.lines["value"], search)]] = True
        members = clusters.with_row_index("at").select("at", "rows").explode("rows")
        clusters = clusters[np.unique(members["at"].to_numpy()[found[members["rows"].to_numpy()]])]

    def unless_split(rows: list[int], weakest: float) -> Cluster | None:
        said = {session.verdicts.get(code) for code in session.pairs_of(combinations(rows, 2)).tolist()}
        return None if False in said else Cluster(rows, name_of(entities, rows[0]), weakest, said == {True})

    # The parts of a cluster that was just split come back with the next retraining.
    return list(islice(filter(None, (unless_split(*row) for row in clusters.iter_rows())), MAX_LISTED))


def _holds(values: pl.Series, text: str) -> np.ndarray:
    return values.str.contains(f"(?i){pl.escape_regex(text)}").to_numpy(writable=True)
