"""All that can be said of one pair."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kgstem.arrays import logit
from kgstem.explanation import display
from kgstem.explanation.distances import in_words, metres_apart, seconds_apart
from kgstem.explanation.effects import field_effects, path_effects
from kgstem.explanation.profiles import Profile, Profiles, find_pair
from kgstem.explanation.verdicts import judge
from kgstem.pipeline.run import Run


@dataclass(frozen=True)
class FieldEffect:
    metres: float | None
    seconds: float | None
    without: float
    """The pair's score alone, if neither entity had this field."""
    effect: float
    """What the field adds to the log-odds of that score."""

    @property
    def apart(self) -> str:
        if self.metres is not None:
            return f"{self.metres:,.0f} m apart"
        return "" if self.seconds is None else f"{in_words(self.seconds)} apart"


@dataclass(frozen=True, repr=False)
class Explanation:
    a: Profile
    b: Profile
    linked: bool
    outcome: str
    reason: str
    others: list[str]
    """The ids that the reason turns on: a rival pair, a whole chain, or two things known to differ."""
    score: float | None
    """The matcher's, among the pair's rivals. None if the two were never compared."""
    alone: float
    """The score with no rivals."""
    fields: dict[str, FieldEffect]
    """For each field that either entity has."""
    parts: dict[str, float]
    """For the self-taught matcher, what its log-odds are the sum of."""

    @property
    def metres(self) -> float | None:
        return next((field.metres for field in self.fields.values() if field.metres is not None), None)

    @property
    def seconds(self) -> float | None:
        return next((field.seconds for field in self.fields.values() if field.seconds is not None), None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"metres": self.metres, "seconds": self.seconds}

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.templates(__package__).get_template("explanation.html").render(pair=self)


def explain_ids(run: Run, a: str, b: str) -> Explanation:
    first, second = find_pair(run.job, a, b)
    return explain_pairs(run, Profiles(run.job), np.array([first]), np.array([second]), with_parts=True)[0]


def explain_pairs(
    run: Run, profiles: Profiles, firsts: np.ndarray, seconds: np.ndarray, with_parts: bool = False
) -> list[Explanation]:
    if not len(firsts):
        return []
    entities, statistics = run.job.entities, run.scored.blocked.statistics
    left, right = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    effects = field_effects(run, left, right)
    scored, linked = run.scored.pairs.find(left, right), run.resolution.links.find(left, right) >= 0

    def explain(place: int, one: Profile, two: Profile) -> Explanation:
        a, b, alone = int(firsts[place]), int(seconds[place]), effects.alone[place]
        fields = {
            name: FieldEffect(
                metres_apart(entities, name, a, b),
                seconds_apart(entities, statistics, name, a, b),
                round(float(without[place]), 5),
                round(float(logit(alone) - logit(without[place])), 3),
            )
            for name, without in effects.without.items()
            if one.values[name] or two.values[name]
        }
        return Explanation(
            one,
            two,
            bool(linked[place]),
            **asdict(judge(run, a, b, alone)),
            score=float(run.scores[scored[place]]) if scored[place] >= 0 else None,
            alone=round(float(alone), 5),
            fields=fields,
            parts=path_effects(run, left[place], right[place]) if with_parts else {},
        )

    return list(map(explain, range(len(firsts)), profiles.of(firsts), profiles.of(seconds)))
