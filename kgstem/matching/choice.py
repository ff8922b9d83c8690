"""Which matcher a job gets: by its name, its mapping and its labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from kgstem.errors import KgstemError
from kgstem.fields.entities import Entities
from kgstem.links.components import components
from kgstem.mapping.model import Field
from kgstem.matching.generic import Generic
from kgstem.matching.matcher import Examples, Matcher
from kgstem.matching.rules import Linear, NaiveBayes, RuleMatcher
from kgstem.matching.stack import Stack, find_roles
from kgstem.matching.stem import Stem, voting_thresholds
from kgstem.matching.tuned import Tuned
from kgstem.options import MatchOptions


def built_in_for(fields: dict[str, Field]) -> str | None:
    kinds = {field.kind for field in fields.values()}
    if "name" not in kinds or "description" in kinds:
        return None
    if "time" in kinds and ("start" in fields or "venue" in fields):
        return "event"
    return "place" if "geo" in find_roles("place", fields) else None


def _default(entities: Entities) -> Matcher:
    model = built_in_for({name: column.kind.field for name, column in entities.columns.items()})
    return Stack.built_in(model) if model else Generic()


def _tune(prior: Matcher, examples: Examples, options: MatchOptions) -> Matcher:
    return Tuned.fit(prior, examples)


def _learn_rule(rule: Matcher, examples: Examples, options: MatchOptions) -> RuleMatcher:
    assert isinstance(rule, RuleMatcher)
    return rule.learn(_with_negatives(examples), options.get("threshold", 0.5))


def _learn_stem(rule: Matcher, examples: Examples, options: MatchOptions) -> Matcher:
    base = _learn_rule(rule, examples, options)
    return Stem.fit(base, _with_negatives(examples), stem_thresholds(options), options.get("stacker", "svm"))


def stem_thresholds(options: MatchOptions) -> np.ndarray:
    threshold = options.get("threshold", 0.5)
    amplitude = options.get("amplitude", min(0.25, 1.9 * min(threshold, 1 - threshold)))
    return voting_thresholds(threshold, options.get("votes", 5), amplitude)


def _with_negatives(examples: Examples) -> Examples:
    """The other candidates of matched entities are taken for non-matches, unless the matches chain them together.

    Gold seldom lists the obvious non-matches, and a rule that never met them would let them in.
    """
    pairs, matches = examples.pairs, examples.labels == 1
    cluster = components(len(examples.entities), pairs.left[matches], pairs.right[matches])
    matched = np.bincount(cluster)[cluster] > 1
    rivals = (matched[pairs.left] | matched[pairs.right]) & (cluster[pairs.left] != cluster[pairs.right])
    return replace(examples, labels=np.where(rivals, 0, examples.labels))


Learner = Callable[[Matcher, Examples, MatchOptions], Matcher]
MATCHERS: dict[str, tuple[Callable[[Entities], Matcher], Learner]] = {
    "stack": (_default, _tune),
    "nb": (NaiveBayes.from_mapping, _learn_rule),
    "linear": (Linear.from_mapping, _learn_rule),
    "stem-nb": (NaiveBayes.from_mapping, _learn_stem),
    "stem-lin": (Linear.from_mapping, _learn_stem),
}
"""For each name: the matcher without labels, and how it learns from them."""


def matcher_from_json(name: str, data: dict[str, Any]) -> Matcher:
    """A saved matcher of any class that MATCHERS leads to, since this module has imported them all."""
    classes = Matcher.__subclasses__()
    for known in classes:
        classes += known.__subclasses__()
    return {known.name: known for known in classes if "name" in vars(known)}[name].from_json(data)


def check_matcher(name: str, options: MatchOptions) -> None:
    if name not in MATCHERS:
        raise KgstemError(f"--matcher is one of {', '.join(MATCHERS)}, not {name}.")
    if MATCHERS[name][1] is _learn_stem:
        stem_thresholds(options)
        if "gold" not in options:
            raise KgstemError(f"The matcher {name} learns from labels. Give --gold, or a --model trained with it.")
    elif given := [key for key in ("votes", "amplitude", "stacker") if key in options]:
        raise KgstemError(f"--{given[0]} is for STEM. Add --matcher stem-nb or --matcher stem-lin.")
