"""All that can be said of one pair."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kgstem.arrays import logit
from kgstem.explanation import display
from kgstem.explanation.distances import Gap
from kgstem.explanation.effects import field_effects, field_weights, path_effects
from kgstem.explanation.profiles import Profile, Profiles, find_pair
from kgstem.explanation.verdicts import Judge
from kgstem.pipeline.run import Run

SHOWN_NEIGHBOURS = 5


@dataclass(frozen=True, kw_only=True)
class FieldEffect(Gap):
    without: float
    """The pair's score alone, if neither entity had this field."""
    effect: float
    """What the field adds to the log-odds of that score."""
    weight: float | None
    """The same, against values that neither agree nor differ. None if only one entity has the field."""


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
    link_score: float | None
    """The score in the link file, which differs for a link that a chain or a label made."""
    related: list[str]
    """The linked neighbours of the two, and the best other pairs of either, in words."""
    fields: dict[str, FieldEffect]
    """For each field that either entity has."""
    parts: dict[str, float]
    """For the self-taught matcher, what its log-odds are the sum of."""

    @property
    def context(self) -> float:
        """What the job's other records add to the log-odds of `alone`, to make `score`."""
        return 0.0 if self.score is None else float(logit(np.array(self.score)) - logit(np.array(self.alone)))

    @property
    def metres(self) -> float | None:
        return next((field.metres for field in self.fields.values() if field.metres is not None), None)

    @property
    def seconds(self) -> float | None:
        return next((field.seconds for field in self.fields.values() if field.seconds is not None), None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"metres": self.metres, "seconds": self.seconds, "context": self.context}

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
    left, right = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    effects, weights, judge = field_effects(run, left, right), field_weights(run, left, right), Judge(run, profiles)
    scored, linked = run.scored.pairs.find(left, right), run.resolution.links.find(left, right)

    def explain(place: int, one: Profile, two: Profile) -> Explanation:
        a, b, alone = int(firsts[place]), int(seconds[place]), effects.alone[place]
        fields = {}
        for name, without in effects.without.items():
            values, gap = (one.values[name], two.values[name]), profiles.gap(name, a, b)
            effect = round(float(logit(alone) - logit(without[place])), 3)
            weight = round(float(weights[name][place]), 3) if name in weights else effect
            # Other values may happen to explain a word in another field. That is nothing against equal ones.
            weight = max(weight, 0.0) if values[0] == values[1] or gap.seconds == 0 else weight
            if any(values):
                fields[name] = FieldEffect(
                    **asdict(gap),
                    without=round(float(without[place]), 5),
                    effect=effect,
                    weight=weight if all(values) else None,
                )
        return Explanation(
            one,
            two,
            bool(linked[place] >= 0),
            **asdict(judge.verdict(a, b, alone)),
            score=float(run.scores[scored[place]]) if scored[place] >= 0 else None,
            alone=round(float(alone), 5),
            link_score=round(float(run.resolution.scores[linked[place]]), 4) if linked[place] >= 0 else None,
            related=_linked_neighbours(run, profiles, left[place], right[place]) + judge.related(a, b),
            fields=fields,
            parts=path_effects(run, left[place], right[place]) if with_parts else {},
        )

    return list(map(explain, range(len(firsts)), profiles.of(firsts), profiles.of(seconds)))


def _linked_neighbours(run: Run, profiles: Profiles, left: int, right: int) -> list[str]:
    """The weightiest first."""
    shared = sorted(run.revision.neighbours(left, right), key=lambda link: -link[2])[:SHOWN_NEIGHBOURS]
    if not shared:
        return []
    ends = (profiles.titles([link[0] for link in shared]), profiles.titles([link[1] for link in shared]))
    return [f"Their neighbours {a} and {b} are linked." for a, b in zip(*ends, strict=True)]
