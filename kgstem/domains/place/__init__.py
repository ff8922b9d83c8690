"""Places."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import numpy as np

from kgstem.blocking import Pairs
from kgstem.domains.domain import Clues, Domain
from kgstem.domains.place.copies import COPIED, RIVALLING, are_copies, first_of_copies, pair_fingerprints
from kgstem.domains.place.evidence import CARRIED, against_sure_matches, sort_evidence
from kgstem.domains.place.leftovers import pair_leftovers
from kgstem.domains.place.publishers import listed_apart
from kgstem.domains.place.rules import beyond_renaming, from_evidence, sorts_clash
from kgstem.fields.entities import Entities
from kgstem.fields.kind import Evidence
from kgstem.matching import Comparison
from kgstem.matching.matcher import Revision
from kgstem.matching.roles import Roles, fields_of, find_roles
from kgstem.matching.stack import Stack, unlearned


class PlaceStack(Stack):
    name, model_file = "place-stack", Path(__file__).with_name("model.json.gz")
    carried = CARRIED

    @classmethod
    def evidence(cls, comparison: Comparison, roles: Roles, fields: dict[str, str]) -> Evidence:
        """A class counts only through its sort, since vocabularies share no other words."""
        compared = {role: kind for role, kind in roles.items() if role != "class"}
        return super().evidence(comparison, compared, fields) | sort_evidence(comparison)

    @classmethod
    def ruled(cls, comparison: Comparison, evidence: Evidence) -> np.ndarray:
        return sorts_clash(comparison) + from_evidence(comparison, evidence) + COPIED * are_copies(comparison, evidence)

    @classmethod
    def job_evidence(cls, entities: Entities, pairs: Pairs, log_odds: np.ndarray, carried: Evidence) -> Evidence:
        return against_sure_matches(entities, pairs, log_odds, carried)

    @classmethod
    def ruled_by_job(cls, entities: Entities, pairs: Pairs, log_odds: np.ndarray, carried: Evidence) -> np.ndarray:
        return listed_apart(entities, pairs, log_odds, carried)

    def assess(self, comparison: Comparison) -> np.ndarray:
        """The last column is the pair's fingerprint, for `decide`."""
        assessed = super().assess(comparison)
        wanted = (assessed[:, 0] > RIVALLING) & ~np.isnan(self._carried(assessed)["geo.log_metres"])
        return np.column_stack([assessed, pair_fingerprints(comparison, wanted & comparison.entities.linking)])

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        """Between two lists, copies on one side are never compared, so they would pass for rivals."""
        first = first_of_copies(pairs, assessed[:, -1])
        kept = np.zeros(len(pairs), bool)
        kept[first] = True
        return super().decide(entities, pairs[kept], assessed[kept, :-1])[np.cumsum(kept)[first] - 1]

    def revise(
        self, entities: Entities, decided: Revision, log_odds: np.ndarray, seeds: Callable[[], Pairs]
    ) -> Revision:
        return pair_leftovers(entities, decided, self._ruled_out) if entities.linking else decided

    def _ruled_out(self, comparison: Comparison) -> np.ndarray:
        fields = find_roles(self.roles, fields_of(comparison.entities))
        evidence = self.evidence(comparison, self.roles, fields)
        return beyond_renaming(comparison, evidence) | (unlearned(comparison, fields) < 0)


class PlaceDomain(Domain):
    name, matcher = "place", PlaceStack
    roles: ClassVar[Roles] = {
        "label": "name",
        "geo": "geo",
        "address": "address",
        "postcode": "identifier",
        "town": "area",
        "country": "area",
        "phone": "identifier",
        "website": "identifier",
        "category": "category",
        "class": "category",
    }

    def recognise(self, clues: Clues) -> str | None:
        if "label" not in clues.filled or clues.of_people:
            return None
        if clues.in_family and (len(clues.filled) > 1 or not clues.others):
            return "their class is one of places"
        if "geo" in clues.filled:
            return "they have names and coordinates"
        located = "address" in clues.filled or {"town", "postcode"} <= clues.filled.keys()
        # Where much else is known of them, their address is not what tells them apart.
        return "they have names and addresses" if located and 2 * len(clues.others) < len(clues.filled) else None
