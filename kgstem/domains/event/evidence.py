"""Evidence on events that no single field gives. Publishers put the venue in the title, the address or nowhere."""

import numpy as np
import polars as pl

from kgstem.arrays import spans
from kgstem.fields.kind import Evidence
from kgstem.fields.language.words import IS_GENERIC, Words
from kgstem.fields.text import MIX
from kgstem.matching.comparison import Comparison

_PLACE = ("venue", "address")


class _Bag:
    """One field's words for one end of each pair."""

    def __init__(self, comparison: Comparison, name: str | None, rows: np.ndarray) -> None:
        self.size = len(rows)
        self.owner, self.keys, self.weights = np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0)
        self.distinctive = np.zeros(0, bool)
        if name is None:
            return
        column = comparison.entities.columns[name]
        owner, lines = spans(column.starts[rows], column.lengths[rows])
        if len(lines):
            words = Words(column.lines["norm"].gather(lines))
            self.owner = owner[words.owner]
            self.keys = words.text.str.head(6).hash().to_numpy() + self.owner.astype(np.uint64) * MIX
            self.weights = words.weights(comparison.statistics[name]) ** 2
            self.distinctive = words.flags & IS_GENERIC == 0

    def within(self, *others: "_Bag") -> np.ndarray:
        keys = pl.Series(np.concatenate([other.keys for other in others]))
        return pl.Series(self.keys).is_in(keys.implode()).to_numpy()

    def weight(self, words: np.ndarray | bool = True) -> np.ndarray:
        return np.bincount(self.owner, self.weights * words, self.size)

    def share(self, found: np.ndarray, among: np.ndarray | bool = True, plain: bool = False) -> np.ndarray:
        """NaN where there are no such words. `plain` counts all alike: a busy venue's name is common, yet names it."""
        weights = (np.ones(len(self.owner)) if plain else self.weights) * among
        total = np.bincount(self.owner, weights, self.size)
        return np.bincount(self.owner, weights * found, self.size) / np.where(total > 0, total, np.nan)


def across_fields(comparison: Comparison, roles: dict[str, str]) -> Evidence:
    """Named `across.feature`. `roles` gives the mapping's field for each that the model knows."""
    ends = comparison.pairs.left, comparison.pairs.right
    evidence = {"across.same_publisher": comparison.same_publisher()}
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
    place = [(own[role], own[role].within(*other.values())) for role in _PLACE]
    return {
        **{f"{role}_found": bag.share(bag.within(*other.values())) for role, bag in own.items()},
        "has_place": sum(own[role].weight() for role in _PLACE) > 0,
        "place_shared": np.minimum(sum(bag.weight(found) for bag, found in place), 2),
        "place_left": np.minimum(sum(bag.weight(~found) for bag, found in place), 2),
        "venue_named": own["venue"].share(own["venue"].within(*other.values()), own["venue"].distinctive, plain=True),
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
