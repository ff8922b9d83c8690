"""All but the data that decides a run's scores. Saved scores serve only while it stays the same."""

import hashlib
import json

from kgstem.matching.matcher import Matcher
from kgstem.pipeline.environment import environment
from kgstem.pipeline.job import Job

_ELSEWHERE = ("state", "scheduler", "predicate", "gold", "model", "place_links")
"""Options that change no score, or whose files count by their content."""


def conditions_of(job: Job, first_matcher: Matcher) -> dict[str, str]:
    """By the name that the user is told when one changes."""
    settings = job.settings
    options = {name: value for name, value in settings.options.items() if name not in _ELSEWHERE}
    return environment() | {
        "the mapping": _digest([settings.sides, list(job.entities.columns)]),
        "the model": _digest([first_matcher.name, first_matcher.to_json()]),
        "the labels": _digest(settings.gold.sort(settings.gold.columns).write_csv()),
        "the options": _digest([options, settings.matcher, settings.policy]),
    }


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
