"""The clusters that a reviewer can look through."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import polars as pl

from kgstem.explanation.display import clip
from kgstem.explanation.profiles import folded
from kgstem.reviewing.session import Session

MAX_LISTED = 50


@dataclass(frozen=True)
class ListedCluster:
    rows: list[int]
    name: str
    detail: str
    weakest: float
    confirmed: bool


def find_clusters(session: Session, search: str = "") -> list[ListedCluster]:
    """The most doubtful of those in which a member's names and id hold the words."""
    clusters, verdicts = session.opinion.clusters, session.refresh()
    found = np.ones(len(session.entities), bool)
    if search:
        for word in folded(pl.Series([search]))[0].split():
            found &= session.profiles.words.str.contains(word, literal=True).to_numpy()
        members = clusters.with_row_index("at").select("at", "rows").explode("rows")
        clusters = clusters[np.unique(members["at"].to_numpy()[found[members["rows"].to_numpy()]])]

    def is_confirmed(rows: list[int]) -> bool:
        return all(verdicts.get(code) for code in session.pairs_of(combinations(rows, 2)).tolist())

    differences = defaultdict(set)
    for a, b in (divmod(code, 2**32) for code, same in verdicts.items() if same is False):
        differences[a].add(b)
        differences[b].add(a)
    parts = ((part, weakest) for rows, weakest in clusters.iter_rows() for part in _parts(rows, differences))
    shown = list(islice(((rows, weakest) for rows, weakest in parts if found[rows].any()), MAX_LISTED))
    firsts = session.profiles.listing(np.array([rows[0] for rows, _ in shown], int)).select("name", "detail").rows()
    return [
        ListedCluster(rows, clip(name), clip(detail), weakest, is_confirmed(rows))
        for (rows, weakest), (name, detail) in zip(shown, firsts, strict=True)
    ]


def _parts(rows: list[int], differences: dict[int, set[int]]) -> list[list[int]]:
    """Until the model has caught up with a split, members that differ from the same others stay together."""
    parts = defaultdict(list)
    for row in rows:
        parts[frozenset(differences[row].intersection(rows))].append(row)
    return [part for part in parts.values() if len(part) > 1]
