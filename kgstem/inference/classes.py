"""Which classes to match when the user names none."""

from dataclasses import dataclass

import polars as pl

from kgstem.errors import KgstemError
from kgstem.inference.recognition import family, readers
from kgstem.inference.survey import GraphSurvey
from kgstem.mapping.names import local_name

MAX_CHOICES = 20
MENTIONED = 0.9
"""A class is a detail of others when they point at this share of its instances."""


@dataclass(frozen=True)
class ClassChoice:
    classes: tuple[str, ...]
    ids: pl.Series
    family: str | None = None
    """The built-in mapping whose classes these are."""


def list_choices(survey: GraphSurvey) -> list[ClassChoice]:
    """The groups of entities that a user could mean, largest first."""
    if survey.asked:
        return [ClassChoice(survey.asked, survey.instances(survey.asked))]
    groups = {domain.name: tuple(family(survey, domain)) for domain in readers()}
    choices = [ClassChoice(classes, survey.instances(classes), name) for name, classes in groups.items() if classes]
    for iri in survey.data_classes[:MAX_CHOICES]:
        ids = survey.instances([iri])
        if not any(ids.is_in(known.ids.implode()).all() for known in choices):
            choices.append(ClassChoice((iri,), ids))
    choices = sorted((choice for choice in choices if len(choice.ids)), key=lambda choice: -_size(survey, choice))
    if not choices and not survey.data_classes and len(everything := survey.instances(())):
        return [ClassChoice((), everything)]
    return choices


def choose_classes(surveys: list[GraphSurvey]) -> list[ClassChoice]:
    """One choice for each source, or an error that lists what there is."""
    options = [list_choices(survey) for survey in surveys]
    for survey, choices in zip(surveys, options, strict=True):
        if not choices:
            raise KgstemError(f"{survey.name} has no entity with an IRI, and blank nodes cannot be linked.")
    likely = [main_choices(survey, choices) for survey, choices in zip(surveys, options, strict=True)]
    if len(surveys) == 2 and any(len(choices) > 1 for choices in options):
        attempts = (likely, [likely[0], options[1]], [options[0], likely[1]])
        pairs = next(filter(None, (pair_classes(surveys, among) for among in attempts)), [])
        if len(pairs) == 1:
            return list(pairs[0])
        if pairs:
            raise _ambiguous(surveys, pairs)
    if all(len(choices) == 1 for choices in likely):
        return [choices[0] for choices in likely]
    survey, choices = next((s, c) for s, c, main in zip(surveys, options, likely, strict=True) if len(main) > 1)
    raise _ambiguous([survey], [(choice,) for choice in choices])


def pair_classes(surveys: list[GraphSurvey], options: list[list[ClassChoice]]) -> list[tuple[ClassChoice, ...]]:
    """Pairs that are the same by name or ontology, then those whose literals overlap most; each choice once."""
    values = [[_literals(survey, choice) for choice in own] for survey, own in zip(surveys, options, strict=True)]
    scored = []
    for i, source in enumerate(options[0]):
        for j, target in enumerate(options[1]):
            shared = values[0][i].is_in(values[1][j].implode()).sum()
            overlap = shared / max(min(len(values[0][i]), len(values[1][j])), 10)
            scored.append((-overlap - _same_class(surveys, source, target), i, j))
    paired: dict[int, int] = {}
    for score, i, j in sorted(scored):
        if score <= -0.05 and i not in paired and j not in paired.values():
            paired[i] = j
    return [(options[0][i], options[1][j]) for i, j in sorted(paired.items())]


def main_choices(survey: GraphSurvey, choices: list[ClassChoice]) -> list[ClassChoice]:
    """Without the classes that only give detail, such as people's addresses, or a file's note on itself."""
    if len(choices) == 1:
        return choices
    several = [choice for choice in choices if len(choice.ids) > 1 or len(choices[0].ids) <= 10]
    edges = survey.triples.filter(~pl.col("literal"))

    def is_detail(choice: ClassChoice) -> bool:
        own = choice.ids.implode()
        pointed_at = edges.filter(pl.col("object").is_in(own), ~pl.col("subject").is_in(own))["object"]
        return pointed_at.n_unique() >= MENTIONED * len(choice.ids)

    return [choice for choice in several if not is_detail(choice)] or several


def _same_class(surveys: list[GraphSurvey], source: ClassChoice, target: ClassChoice) -> bool:
    if source.family or target.family:
        return source.family == target.family
    names = [{local_name(iri).casefold() for iri in choice.classes} for choice in (source, target)]
    related = (set(target.classes) & survey.ontology.subclasses(source.classes) for survey in surveys)
    return bool(names[0] & names[1]) or any(related)


def _literals(survey: GraphSurvey, choice: ClassChoice) -> pl.Series:
    own = survey.triples.filter("literal", pl.col("subject").is_in(choice.ids.implode()))
    return own["object"].str.to_lowercase().str.replace_all(r"\W", "").unique()


def _size(survey: GraphSurvey, choice: ClassChoice) -> int:
    return max(len(choice.ids), *(survey.counts.get(iri, 0) for iri in choice.classes))


def _ambiguous(surveys: list[GraphSurvey], choices: list[tuple[ClassChoice, ...]]) -> KgstemError:
    lines = []
    for group in choices:
        names = (
            survey.short(iri).strip("<>") for survey, own in zip(surveys, group, strict=True) for iri in own.classes
        )
        same_family = group[0].family and group[0].family == group[-1].family
        option = f"-m {group[0].family}" if same_family else " ".join(f"--class {n}" for n in dict.fromkeys(names))
        sizes = " and ".join(f"{_size(survey, own):,}" for survey, own in zip(surveys, group, strict=True))
        lines.append(f"  {option}    ({sizes} entities)")
    where = " and ".join(survey.name for survey in surveys)
    advice = "Choose one, or repeat --class to match several as one kind:"
    return KgstemError("\n".join([f"There is more than one kind of entity in {where}. {advice}", *lines]))
