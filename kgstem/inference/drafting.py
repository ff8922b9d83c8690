"""From sources to a mapping: choose the classes, recognise places and events, or else propose fields."""

from typing import Any

from kgstem import progress, sources
from kgstem.errors import KgstemError
from kgstem.inference.classes import choose_classes
from kgstem.inference.details import ClassChoice
from kgstem.inference.draft import Draft
from kgstem.inference.fields import propose_fields
from kgstem.inference.profiles import find_keys, profile_paths
from kgstem.inference.recognition import recognise_source
from kgstem.inference.survey import GraphSurvey, SourceSample, Survey, TableSurvey, glimpse, survey
from kgstem.mapping import Mapping, parse_mapping
from kgstem.options import ReadOptions


def infer_mapping(given: list[Any], options: ReadOptions) -> Mapping:
    """A mapping for one source or two. Notes what it chose."""
    for source in given:
        if text := sources.stored_mapping(source):
            progress.note(f"No mapping given. Using the one that {sources.describe(source)} was extracted with.")
            return parse_mapping(text)
    with progress.stage("Inferring a mapping"):
        starts = [glimpse(source, options) for source in given]
        surveys = [start or survey(source, options) for source, start in zip(given, starts, strict=True)]
        draft = _from_starts(surveys) if any(starts) else None
        if draft is None:
            surveys = [
                survey(source, options) if start else seen
                for source, start, seen in zip(given, starts, surveys, strict=True)
            ]
            draft = draft_mapping(surveys, choose(surveys))
    for line in draft.summary():
        progress.note(line)
    return draft.mapping()


def choose(surveys: list[Survey]) -> list[ClassChoice | None]:
    chosen = iter(choose_classes([own for own in surveys if isinstance(own, GraphSurvey)]))
    return [next(chosen) if isinstance(own, GraphSurvey) else None for own in surveys]


def draft_mapping(surveys: list[Survey], choices: list[ClassChoice | None]) -> Draft:
    if recognised := _recognise(surveys, choices):
        return recognised
    samples = [sample_of(own, choice) for own, choice in zip(surveys, choices, strict=True)]
    for own, sample in zip(surveys, samples, strict=True):
        if sample.values.is_empty():
            raise KgstemError(f"{own.name} has no values to match on, only ids.")
    profiles = [profile_paths(sample) for sample in samples]
    keys = [find_keys(sample, own) for sample, own in zip(samples, profiles, strict=True)]
    # With no class, a field's path would narrow which subjects are entities.
    classless = any(choice and not choice.classes for choice in choices)
    return Draft(surveys, choices, None, [] if classless else propose_fields(surveys, samples, profiles), keys)


def sample_of(own: Survey, choice: ClassChoice | None) -> SourceSample:
    return own.sample() if isinstance(own, TableSurvey) else own.sample(choice.classes if choice else ())


def _recognise(surveys: list[Survey], choices: list[ClassChoice | None]) -> Draft | None:
    """With the built-in mapping of the first domain that fits every source, if they hold one sort of thing."""
    if any(choice and choice.apart for choice in choices):
        return None
    found = [
        recognise_source(own, choice.classes if choice else ()) for own, choice in zip(surveys, choices, strict=True)
    ]
    shared = (name for name in found[0] if name in found[-1])
    return next((Draft(surveys, choices, name, reason=found[0][name]) for name in shared), None)


def _from_starts(surveys: list[Survey]) -> Draft | None:
    """The start of a large file is enough if it plainly holds places or events. Anything else needs all of it."""
    try:
        choices = choose(surveys)
    except KgstemError:
        return None
    recognised = _recognise(surveys, choices)
    if not recognised or not all(
        choice is None or choice.family or surveys[0].options.get("classes") for choice in choices
    ):
        return None
    progress.note("Judged by the start of the file. To match another class in it, give --class or -m.")
    return recognised
