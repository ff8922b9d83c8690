"""Concepts match by their best two labels. The rest of what a vocabulary says supports or doubts those."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.arrays import group_max, sigmoid, spans
from kgstem.blocking import Pairs
from kgstem.errors import KgstemError
from kgstem.fields.entities import Column, Entities
from kgstem.fields.kind import Evidence
from kgstem.fields.term import term_forms
from kgstem.matching import Comparison, Matcher
from kgstem.matching.roles import Roles, fields_of, find_roles

ROLES: Roles = {
    "label": "term",
    "preferred": "category",
    "broader": "category",
    "narrower": "category",
    "definition": "text",
    "notation": "identifier",
    "mapped": "identifier",
}
BY_PREFERRED = np.array([-0.5, 1.8, 3.5])
"""The log-odds of two equal labels, by how many of them are preferred."""
UNLIKE = -4.0
"""The log-odds of labels that have nothing in common. They may yet be translations."""
NEAR_TIE = 0.75
"""Log-odds by which a pair may trail the best pair of one of its concepts."""


@dataclass(frozen=True)
class ConceptMatcher(Matcher):
    name = "concept"

    @classmethod
    def create(cls, entities: Entities) -> Matcher:
        if "label" not in find_roles(ROLES, fields_of(entities)):
            raise KgstemError("Concepts are matched by their labels. Give the mapping a field of kind term.")
        return cls()

    def assess(self, comparison: Comparison) -> np.ndarray:
        return np.column_stack(list(_log_odds(comparison).values())).sum(axis=1, keepdims=True, dtype=np.float32)

    def parts(self, comparison: Comparison) -> dict[str, float]:
        return {name: float(part[0]) for name, part in _log_odds(comparison).items() if part[0]}

    def decide(self, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
        """A concept has one counterpart, unless the other vocabulary has it twice."""
        log_odds, ends = assessed[:, 0], np.concatenate([pairs.left, pairs.right])
        best = group_max(ends, np.tile(log_odds, 2), int(ends.max(initial=0)) + 1, -np.inf)
        behind = np.maximum(best[pairs.left], best[pairs.right]) - log_odds
        return sigmoid(np.minimum(log_odds, 6 * (1 - behind / NEAR_TIE)))


def _label_log_odds(evidence: Evidence, preferred: np.ndarray) -> np.ndarray:
    """From the evidence of the `term` kind. Spelling varies more between languages than within one."""
    unlike = (1 - evidence["similarity"]) * np.where(evidence["other_language"], 18, 30)
    qualifier = evidence["same_qualifier"] - 0.5 * evidence["one_qualifier"] - 4 * evidence["other_qualifier"]
    abbreviation = (evidence["letters"] < 4) & (preferred < 2)
    return np.maximum(BY_PREFERRED[preferred] - unlike + qualifier - 2 * abbreviation, UNLIKE)


def _log_odds(comparison: Comparison) -> dict[str, np.ndarray]:
    fields = find_roles(ROLES, fields_of(comparison.entities))
    columns = {role: comparison.entities.columns[name] for role, name in fields.items()}

    def shared(role: str) -> np.ndarray:
        return _shared(columns[role], comparison.pairs) if role in columns else np.zeros(len(comparison))

    def evidence(role: str, feature: str = "similarity") -> np.ndarray:
        return np.nan_to_num(comparison.field(fields.get(role)).get(feature, np.zeros(len(comparison))))

    labels = _labels(comparison, fields["label"], columns.get("preferred"))
    return labels | {
        "a broader concept": 1.5 * (shared("broader") > 0),
        "narrower concepts": 1.5 * np.minimum(shared("narrower"), 2),
        "definitions": 5 * np.maximum(evidence("definition") - 0.2, 0),
        "notations": 1.5 * evidence("notation", "rarity"),
        "mappings to a third vocabulary": 6 * evidence("mapped", "rarity"),
    }


def _labels(comparison: Comparison, name: str, preferred: Column | None) -> dict[str, np.ndarray]:
    column, pairs, size = comparison.entities.columns[name], comparison.pairs, len(comparison)
    tallies, lines = comparison.statistics[name], column.lines
    owner, i, j = column.line_pairs(pairs.left, pairs.right)
    language = lines["language"].hash().to_numpy() * (lines["language"] != "").to_numpy()
    in_one_language = (language[i] == language[j]) & (language[i] > 0)
    alike = column.estimator(tallies)(i, j) > 0
    common = pl.DataFrame({"owner": owner, "language": language[i]}).filter(in_one_language).unique()
    languages = np.bincount(common["owner"], minlength=size)
    owner, left, right = owner[alike], lines[i[alike]], lines[j[alike]]

    evidence = column.kind.compare(left, right, tallies)
    each = _label_log_odds(evidence, _is_preferred(left, preferred) + _is_preferred(right, preferred))
    equal = pl.DataFrame({"owner": owner, "term": left["cognate"]}).filter(evidence["similarity"] >= 0.95).unique()
    agree_in_one = np.bincount(owner[in_one_language[alike] & (evidence["similarity"] > 0.5)], minlength=size) > 0
    return {
        "the best two labels": group_max(owner, each, size, UNLIKE),
        "further equal labels": np.clip(np.bincount(equal["owner"], minlength=size) - 1.0, 0, 2),
        # "Gift" in German is not "gift" in English.
        "labels that differ in every language that both have": -2.0 * np.minimum(languages, 2) * ~agree_in_one,
    }


def _is_preferred(labels: pl.DataFrame, preferred: Column | None) -> np.ndarray:
    """All labels of a concept that prefers none count as preferred."""
    if preferred is None:
        return np.ones(len(labels), int)
    rows = labels["row"].unique().to_numpy()
    own = preferred.lines[spans(preferred.starts[rows], preferred.lengths[rows])[1]].select("row", "value")
    listed = labels.select("row", "value").hash_rows().is_in(own.hash_rows().implode()).to_numpy()
    return (listed | (preferred.lengths[labels["row"].to_numpy()] == 0)).astype(int)


def _shared(column: Column, pairs: Pairs) -> np.ndarray:
    """How many terms the two concepts of each pair have in common."""
    sides = []
    for rows in (pairs.left, pairs.right):
        owner, at = spans(column.starts[rows], np.minimum(column.lengths[rows], 500))
        distinct, place = np.unique(at, return_inverse=True)
        terms = term_forms(column.lines["value"].gather(distinct))["cognate"].gather(place)
        sides.append(pl.DataFrame({"owner": owner, "term": terms}).unique())
    return np.bincount(sides[0].join(sides[1], ["owner", "term"])["owner"], minlength=len(pairs))
