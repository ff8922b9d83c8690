"""Which classes hold things in their own right, and which only give detail of those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kgstem.domains.domain import AGENT_CLASSES
from kgstem.inference.survey import GraphSurvey
from kgstem.mapping.names import local_name
from kgstem.vocabulary import NAMING

MOST = 0.9
STEPS = 4
"""How far a detail may lie from what it describes."""
_STRUCTURE = (
    r"(timespan|interval|instant|temporalentity|appellation|identifier|name|title|label|note|geometry|point|shape"
    r"|coordinates|address|statement|assignment|dimension|measurement|value|specification|rating|existence|birth"
    r"|death|detail|linguisticobject|conceptscheme|collection)$"
)


@dataclass(frozen=True)
class ClassChoice:
    classes: tuple[str, ...]
    """Empty for every subject."""
    ids: pl.Series
    family: str | None = None
    """The built-in mapping whose classes these are."""
    apart: tuple[str, ...] = ()
    """Further classes, which are matched apart from these."""

    def is_called(self, pattern: str) -> bool:
        names = [re.sub(r"[\W_]", "", local_name(iri).lower()) for iri in self.classes]
        return bool(names) and all(re.search(pattern, name) for name in names)

    @property
    def is_structure(self) -> bool:
        """Time-spans, appellations, addresses and the like, whatever they hold."""
        return not self.family and self.is_called(_STRUCTURE)


def things(survey: GraphSurvey, choices: list[ClassChoice]) -> list[ClassChoice]:
    """Those that have names or several values of their own. If none has, all that are not mere structure."""
    plausible = [choice for choice in choices if not choice.is_structure] or choices
    several = [choice for choice in plausible if len(choice.ids) > 1 or len(plausible[0].ids) <= 10]

    def is_described(choice: ClassChoice) -> bool:
        own = survey.triples.filter(pl.col("subject").is_in(choice.ids.implode()))
        return 2 * named(own).len() >= len(choice.ids) or own["literal"].sum() >= 3 * len(choice.ids)

    return [choice for choice in several if choice.family or is_described(choice)] or several


def named(triples: pl.DataFrame) -> pl.Series:
    naming = triples["predicate"].unique().to_frame().filter(pl.first().cast(pl.String).str.contains(NAMING))
    return triples.join(naming, "predicate", "semi")["subject"].unique()


def main_choices(survey: GraphSurvey, choices: list[ClassChoice]) -> list[ClassChoice]:
    """The things, without those that nearly always hang on others, such as the venues of events."""
    if len(choices) == 1 or len(described := things(survey, choices)) == 1:
        return choices if len(choices) == 1 else described

    def is_detail(choice: ClassChoice) -> bool:
        # A few catalogues or groups that list everything own nothing.
        owners = [other for other in described if 10 * len(other.ids) >= len(choice.ids)]
        return _owners(survey, choice, owners)["node"].n_unique() >= MOST * len(choice.ids)

    return [choice for choice in described if not is_detail(choice)] or described


def companions(survey: GraphSurvey, choices: list[ClassChoice], main: Sequence[ClassChoice]) -> list[ClassChoice]:
    """The other classes that are worth linking beside the main ones: agents, and things that several share."""
    others = [choice for choice in choices if not choice.is_structure and all(choice is not own for own in main)]
    described = things(survey, choices)

    def is_shared(choice: ClassChoice) -> bool:
        owners = _owners(survey, choice, main)
        return any(choice is thing for thing in described) and len(owners) >= 1.5 * max(owners["node"].n_unique(), 1)

    return [choice for choice in others if choice.is_called(AGENT_CLASSES) or is_shared(choice)]


def _owners(survey: GraphSurvey, choice: ClassChoice, among: Sequence[ClassChoice]) -> pl.DataFrame:
    """Each instance `node`, with each `owner` of the other choices from which a few steps forward lead to it."""
    owners = pl.concat([choice.ids.clear(), *(other.ids for other in among if other is not choice)]).implode()
    edges = survey.triples.filter(~pl.col("literal"), ~pl.col("subject").is_in(choice.ids.implode()))
    edges = edges.select(owner="subject", via="object").unique()
    frontier, found = pl.DataFrame({"node": choice.ids, "via": choice.ids}), []
    for _ in range(STEPS):
        reached = frontier.join(edges, "via").select("node", "owner").unique()
        found.append(reached.filter(pl.col("owner").is_in(owners)))
        frontier = reached.join(found[-1], "node", "anti").rename({"owner": "via"}).head(len(edges))
    return pl.concat(found)
