"""Which classes to match when the user names none."""

import polars as pl

from kgstem.domains.domain import AGENT_CLASSES
from kgstem.errors import KgstemError
from kgstem.inference.details import ClassChoice, companions, main_choices, named, things
from kgstem.inference.recognition import family, readers
from kgstem.inference.survey import GraphSurvey
from kgstem.mapping.names import local_name

MAX_CHOICES = 20
"""The classes that are looked at one by one."""
TERMS_PER_INSTANCE = 4
"""A file is an ontology, rather than data that comes with one, if it has this many classes for each instance."""


def list_choices(survey: GraphSurvey) -> list[ClassChoice]:
    """The groups of entities that a user could mean, largest first."""
    if survey.asked:
        return [ClassChoice(survey.asked, survey.instances(survey.asked))]
    instances = sum(survey.counts[iri] for iri in survey.data_classes)
    choices = []
    for domain in readers():
        classes = [
            iri
            for iri in family(survey, domain)
            if iri in survey.data_classes or survey.counts[iri] > TERMS_PER_INSTANCE * instances
        ]
        choices += [ClassChoice(tuple(classes), survey.instances(classes), domain.name)] if classes else []
    for iri in survey.data_classes[:MAX_CHOICES]:
        ids = survey.instances([iri])
        if not any(ids.is_in(known.ids.implode()).all() for known in choices):
            choices.append(ClassChoice((iri,), ids))
    choices = sorted((choice for choice in choices if len(choice.ids)), key=lambda choice: -_size(survey, choice))
    if not choices and not survey.data_classes and len(everything := survey.instances(())):
        return [ClassChoice((), everything)]
    return choices


def choose_classes(surveys: list[GraphSurvey]) -> list[ClassChoice]:
    """One choice for each source. Two graphs are aligned whole if need be; of one, the user must then choose."""
    options = [list_choices(survey) for survey in surveys]
    for survey, choices in zip(surveys, options, strict=True):
        if not choices:
            raise KgstemError(f"{survey.name} has no entity with an IRI, and blank nodes cannot be linked.")
    main = [main_choices(survey, choices) for survey, choices in zip(surveys, options, strict=True)]
    if len(surveys) == 2 and not surveys[0].asked:
        return _for_two(surveys, options, main)
    for survey, choices, likely in zip(surveys, options, main, strict=True):
        if len(likely) > 1 and likely[0].family != "concept":
            raise _ambiguous(survey, things(survey, choices))
    return [likely[0] for likely in main]


def _for_two(
    surveys: list[GraphSurvey], options: list[list[ClassChoice]], main: list[list[ClassChoice]]
) -> list[ClassChoice]:
    if all(likely[0].family == "concept" for likely in main):
        return [likely[0] for likely in main]
    chosen = [main[0][0], main[1][0]]
    if any(len(choices) > 1 for choices in options):
        plausible = [[choice for choice in own if not choice.is_structure] or own for own in options]
        attempts = (main, [main[0], plausible[1]], [plausible[0], main[1]])
        found = next(filter(None, (pair_classes(surveys, among) for among in attempts)), [])
        if len(found) > 1 or all(len(likely) > 1 for likely in main) or (not found and sum(map(len, main)) > 2):
            return _alike(list(map(_whole, surveys, options, main)))
        chosen = list(found[0]) if found else chosen
    if any(choice.family for choice in chosen):
        return chosen
    if any(map(_is_mostly_untyped, surveys)):
        return [ClassChoice((), survey.instances(())) for survey in surveys]
    more = list(map(companions, surveys, options, ([own] for own in chosen)))
    return [_joined([own], others) for own, others in zip(chosen, more, strict=True)] if all(more) else chosen


def _whole(survey: GraphSurvey, choices: list[ClassChoice], main: list[ClassChoice]) -> ClassChoice:
    if _is_mostly_untyped(survey):
        return ClassChoice((), survey.instances(()))
    small = [ClassChoice((iri,), survey.instances([iri])) for iri in survey.data_classes[MAX_CHOICES:]]
    found = [*things(survey, choices), *companions(survey, choices, main), *(c for c in small if not c.is_structure)]
    agents, rest = ([own for own in found if own.is_called(AGENT_CLASSES) == wanted] for wanted in (True, False))
    return _joined(rest, agents) if rest else _joined(agents, [])


def _alike(sides: list[ClassChoice]) -> list[ClassChoice]:
    """What is apart on one side only could never meet its counterparts."""
    if all(own.apart for own in sides):
        return sides
    return [ClassChoice(own.classes + own.apart, own.ids) for own in sides]


def _joined(choices: list[ClassChoice], apart: list[ClassChoice]) -> ClassChoice:
    classes, further = (tuple(dict.fromkeys(iri for own in group for iri in own.classes)) for group in (choices, apart))
    return ClassChoice(classes, pl.concat(choice.ids for choice in choices).unique().sort(), apart=further)


def _is_mostly_untyped(survey: GraphSurvey) -> bool:
    """Of the subjects that have a name and point to something."""
    subjects = named(survey.triples.join(survey.triples.filter(~pl.col("literal")), "subject", "semi"))
    return 2 * int(subjects.is_in(survey.types["entity"].implode()).sum()) < len(subjects)


def pair_classes(surveys: list[GraphSurvey], options: list[list[ClassChoice]]) -> list[tuple[ClassChoice, ClassChoice]]:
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


def _ambiguous(survey: GraphSurvey, choices: list[ClassChoice]) -> KgstemError:
    lines = [f"There is more than one kind of entity in {survey.name}. Choose one, or repeat --class to match several:"]
    for choice in choices:
        classes = " ".join(f"--class {survey.short(iri).strip('<>')}" for iri in choice.classes)
        lines.append(f"  {f'-m {choice.family}' if choice.family else classes}    ({_size(survey, choice):,} entities)")
    return KgstemError("\n".join(lines))
