"""The built-in event model: a network and boosted trees on each pair's evidence, then what its rivals say."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from kgstem.arrays import group_max, sigmoid
from kgstem.blocking import Index, Pairs
from kgstem.blocking.pruning import estimate_at
from kgstem.domains.event.rivals import affinity, rivals_effect, sketch
from kgstem.domains.event.schedule import Schedule, with_later_days
from kgstem.domains.event.wording import Listings, details, places, titles
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.statistics import Statistics
from kgstem.matching import Comparison, Matcher
from kgstem.matching.comparison import grouped
from kgstem.matching.learners import Classifier
from kgstem.matching.roles import Roles, fields_of, find_roles

ROLES: Roles = {
    "label": "name",
    "start": "time",
    "end": "time",
    "venue": "name",
    "geo": "geo",
    "address": "address",
    "town": "area",
    "country": "area",
    "url": "identifier",
    "performer": "text",
    "description": "text",
}
IMPOSSIBLE = -12.0
"""The log-odds of a pair whose times rule it out."""
_YEAR = 365.2425 * 86_400


def evidence_on(comparison: Comparison, fields: dict[str, str]) -> Evidence:
    schedule = Schedule(comparison, fields)
    left, right = (Listings(comparison, fields, rows) for rows in (comparison.pairs.left, comparison.pairs.right))
    years = [np.nan_to_num(1970 + clock.shown // _YEAR, nan=-1).astype(int) for clock in schedule.clocks]
    return (
        grouped("time", schedule.evidence())
        | grouped("title", titles(left, right, years))
        | grouped("place", places(left, right) | _distance(comparison, fields.get("geo")))
        | grouped("details", details(left, right))
        | grouped("page", _pages(comparison, fields.get("url")))
        | {"pair.same_publisher": comparison.same_publisher()}
    )


def _distance(comparison: Comparison, name: str | None) -> Evidence:
    closest = np.full(len(comparison), np.nan)
    if name is not None:
        column = comparison.entities.columns[name]
        owner, i, j = column.line_pairs(comparison.pairs.left, comparison.pairs.right)
        metres = np.asarray(column.kind.distance(column.lines[i], column.lines[j]))
        closest[owner] = np.inf
        np.minimum.at(closest, owner, metres)
    return {"located": ~np.isnan(closest), "log_metres": np.log(closest.clip(30, 100_000))}


def _pages(comparison: Comparison, name: str | None) -> Evidence:
    """A page that few listings have is one event's, or one series'. A site's front page is any event's."""
    size = len(comparison)
    owner, counts, same, is_page, same_site = np.zeros(0, int), np.ones(0), *np.zeros((3, 0), bool)
    if name is not None:
        column = comparison.entities.columns[name]
        owner, i, j = column.line_pairs(comparison.pairs.left, comparison.pairs.right)
        a, b = column.lines[i], column.lines[j]
        same, counts = (a["norm"] == b["norm"]).to_numpy(), comparison.statistics[name].of("code", a["norm"].hash())
        site = pl.col("value").str.extract(r"^(?:\w+://)?(?:www\.)?([^/?#]*)").str.to_lowercase()
        same_site = (a.select(site)["value"] == b.select(site)["value"]).to_numpy()
        is_page = a["value"].str.contains(r"\.\w+(:\d+)?(/[^?#]{4}|/?[^?#]*\?\w*id=)").to_numpy()
    found = {
        "known": np.ones(len(owner)),
        "same": same & is_page,
        "other_on_site": same_site & ~same,
        "rarity": same * is_page / np.log2(np.maximum(counts, 2)),
    }
    return {feature: group_max(owner, values.astype(np.float32), size) for feature, values in found.items()}


@dataclass(frozen=True)
class EventMatcher(Matcher):
    roles: Roles
    classifiers: list[Classifier]
    """Their log-odds are averaged."""
    name, calibrated = "event", True
    model_file: ClassVar[Path] = Path(__file__).with_name("model.json.gz")

    @classmethod
    def create(cls, entities: Entities) -> Self:
        return cls.from_json({})

    def index(self, entities: Entities, statistics: Statistics) -> Index:
        return Index(with_later_days(entities, self._fields(entities)), statistics)

    def assess(self, comparison: Comparison) -> np.ndarray:
        entities, pairs = comparison.entities, comparison.pairs
        fields = self._fields(entities)
        schedule, log_odds = Schedule(comparison, fields), np.full(len(comparison), IMPOSSIBLE)
        if (possible := schedule.possible()).any():
            evidence = evidence_on(comparison[possible], fields)
            log_odds[possible] = np.mean([classifier.log_odds(evidence) for classifier in self.classifiers], axis=0)
        # Fields that the model never saw, such as a category, add their own log-odds.
        for name, column in entities.columns.items():
            if name not in fields.values() and len(column.lines):
                log_odds += estimate_at(column, column.estimator(comparison.statistics[name]), pairs)
        sketches = [
            sketch(*schedule.stretch(side), _wording(entities, fields, rows))
            for side, rows in enumerate((pairs.left, pairs.right))
        ]
        return np.column_stack([log_odds, schedule.shifted, *sketches[0], *sketches[1]]).astype(np.float32)

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        publishers = entities.publishers + entities.linking * (entities.is_target.astype(np.uint64) + 1)
        log_odds = assessed[:, 0] + affinity(pairs, publishers, assessed[:, 0])
        return sigmoid(log_odds + rivals_effect(pairs, log_odds, assessed[:, 1] > 0, assessed[:, 2:]))

    def to_json(self) -> dict[str, Any]:
        return {"roles": self.roles, "classifiers": [classifier.to_json() for classifier in self.classifiers]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Nothing stands for the built-in model."""
        data = data or json.loads(gzip.decompress(cls.model_file.read_bytes()))
        return cls(data["roles"], [Classifier.from_json(classifier) for classifier in data["classifiers"]])

    def save_as_built_in(self) -> None:
        self.model_file.write_bytes(gzip.compress(json.dumps(self.to_json(), separators=(",", ":")).encode(), mtime=0))

    def _fields(self, entities: Entities) -> dict[str, str]:
        return find_roles(self.roles, fields_of(entities))


def _wording(entities: Entities, fields: dict[str, str], rows: np.ndarray) -> np.ndarray:
    """A hash of each listing's title and venue."""
    hashes = np.zeros(len(rows), np.uint64)
    for column in (entities.columns[fields[role]] for role in ("label", "venue") if role in fields):
        hashes += column.lines["norm"].gather(pl.Series(column.first[rows]).replace(-1, None)).hash().to_numpy()
    return hashes
