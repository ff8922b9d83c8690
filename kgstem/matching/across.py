"""Evidence on events that no single field gives. Publishers put the venue in the title, the address or nowhere."""

import numpy as np
import polars as pl

from kgstem.fields.kind import Evidence
from kgstem.fields.language.words import Words, agreement
from kgstem.fields.text import MIX
from kgstem.matching.comparison import Comparison

_PLACE = ("venue", "address")


class _Bag:
    """One field's words for one end of each pair, from its first value."""

    def __init__(self, comparison: Comparison, name: str | None, rows: np.ndarray) -> None:
        self.size = len(rows)
        self.owner, self.keys, self.weights = np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0)
        if name is None:
            return
        column = comparison.entities.columns[name]
        filled = np.flatnonzero(column.first[rows] >= 0)
        if len(filled):
            words = Words(column.lines["norm"].gather(column.first[rows[filled]]))
            self.owner = filled[words.owner]
            self.keys = words.text.str.head(6).hash().to_numpy() + self.owner.astype(np.uint64) * MIX
            self.weights = words.weights(comparison.statistics[name]) ** 2

    def within(self, *others: "_Bag") -> np.ndarray:
        keys = pl.Series(np.concatenate([other.keys for other in others]))
        return pl.Series(self.keys).is_in(keys.implode()).to_numpy()

    def weight(self, words: np.ndarray | bool = True) -> np.ndarray:
        return np.bincount(self.owner, self.weights * words, self.size)

    def share(self, found: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """NaN where there are no such words."""
        total = self.weight(among)
        return self.weight(found & among) / np.where(total > 0, total, np.nan)


def across_fields(comparison: Comparison, roles: dict[str, str]) -> Evidence:
    """Named `across.feature`. `roles` gives the mapping's field for each that the model knows."""
    ends = comparison.pairs.left, comparison.pairs.right
    a, b = (comparison.entities.publishers[rows] for rows in ends)
    evidence = {"across.same_publisher": agreement(a > 0, b > 0, a == b)}
    left, right = ({role: _Bag(comparison, roles.get(role), rows) for role in ("label", *_PLACE)} for rows in ends)
    one, two = _wording(left, right), _wording(right, left)
    one["log_duration"], two["log_duration"] = (_log_duration(comparison, roles, rows) for rows in ends)
    for name in one:
        evidence[f"across.{name}_min"] = np.fmin(one[name], two[name])
        evidence[f"across.{name}_max"] = np.fmax(one[name], two[name])
    return evidence


def _wording(own: dict[str, _Bag], other: dict[str, _Bag]) -> Evidence:
    label = own["label"]
    subject = ~label.within(*(side[role] for side in (own, other) for role in _PLACE))
    in_other_label = label.within(other["label"])
    return {
        **{f"{role}_found": bag.share(bag.within(*other.values())) for role, bag in own.items()},
        "has_place": sum(own[role].weight() for role in _PLACE) > 0,
        "place_shared": np.minimum(sum(own[role].weight(own[role].within(*other.values())) for role in _PLACE), 2),
        "subject_found": label.share(in_other_label, subject),
        "subject_shared": np.minimum(label.weight(subject & in_other_label), 3),
        "subject_left": np.minimum(label.weight(subject & ~in_other_label), 3),
    }


def _log_duration(comparison: Comparison, roles: dict[str, str], rows: np.ndarray) -> np.ndarray:
    """It tells a festival from its opening concert."""
    if "start" not in roles or "end" not in roles:
        return np.full(len(rows), np.nan)
    columns = (comparison.entities.columns[roles[role]] for role in ("start", "end"))
    start, end = (c.lines["start"].gather(pl.Series(c.first[rows]).replace(-1, None)).to_numpy() for c in columns)
    return np.log(np.clip(end - start, 900, 3e6))
