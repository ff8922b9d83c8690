"""What `kgstem inspect` finds, as data and as text."""

from dataclasses import asdict, dataclass
from typing import Any

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.inference.classes import list_choices
from kgstem.inference.details import ClassChoice, main_choices
from kgstem.inference.draft import PathNames, shorten, show_keys
from kgstem.inference.drafting import choose, draft_mapping, sample_of
from kgstem.inference.profiles import PathProfile, find_keys, profile_paths
from kgstem.inference.survey import GraphSurvey, Survey
from kgstem.outputs import guarded

SHOWN_CLASSES = 25
PROFILED_CLASSES = 4
SHOWN_PATHS = 25


@dataclass(frozen=True)
class Group:
    """The entities of one class, or a table's rows."""

    classes: list[str]
    sampled: int
    paths: list[PathProfile]
    keys: list[tuple[str, ...]]


@dataclass(frozen=True)
class SourceFindings:
    name: str
    classes: dict[str, int]
    groups: list[Group]


class Inspection:
    """Prints as a report. `mapping` is the suggested mapping's YAML."""

    def __init__(self, surveys: list[Survey]) -> None:
        self._names = PathNames(surveys)
        self.question = ""
        """Where the class is ambiguous, the choices. The mapping is then for the first."""
        try:
            choices = choose(surveys)
        except KgstemError as error:
            choices, self.question = _largest(surveys, error), str(error)
        self.sources = [_findings(survey, choice) for survey, choice in zip(surveys, choices, strict=True)]
        self.mapping = draft_mapping(surveys, choices).yaml()

    @guarded
    def write(self, path: files.FilePath) -> None:
        """Save the mapping."""
        with files.writing(path) as stream:
            stream.write(self.mapping.encode())

    def to_dict(self) -> dict[str, Any]:
        return {"sources": [asdict(source) for source in self.sources], "mapping": self.mapping}

    def __str__(self) -> str:
        parts = [self._show_source(source) for source in self.sources]
        parts += [f"{self.question}\nThe mapping below is for the first."] * bool(self.question)
        return "\n\n".join([*parts, self.mapping.rstrip()])

    def _show_source(self, source: SourceFindings) -> str:
        lines = [source.name]
        lines += [
            f"{count:>11,}  {self._names.iri(iri)}" for iri, count in list(source.classes.items())[:SHOWN_CLASSES]
        ]
        lines += [f"{'':13}and {len(source.classes) - SHOWN_CLASSES:,} more"] * (len(source.classes) > SHOWN_CLASSES)
        for group in source.groups:
            title = ", ".join(map(self._names.iri, group.classes[:6])) or "Entities"
            lines += ["", f"{title} ({group.sampled:,} looked at)", "  coverage  distinct  kind        path: example"]
            lines += [
                f"  {p.coverage:8.0%}  {p.distinctness:8.0%}  {p.kind:10}  "
                f"{shorten(self._names.path(p.path), 300)}: {shorten(p.example, 40)}"
                for p in group.paths[:SHOWN_PATHS]
            ]
            lines += [f"  and {len(group.paths) - SHOWN_PATHS} more: see --json"] * (len(group.paths) > SHOWN_PATHS)
            lines += [f"  Keys: {show_keys(group.keys, self._names)}"] * bool(group.keys)
        return "\n".join(lines)


def _largest(surveys: list[Survey], error: KgstemError) -> list[ClassChoice | None]:
    graphs = [survey for survey in surveys if isinstance(survey, GraphSurvey)]
    options = [list_choices(survey) for survey in graphs]
    if not all(options):
        raise error
    first = (main_choices(survey, own)[0] for survey, own in zip(graphs, options, strict=True))
    return [next(first) if isinstance(survey, GraphSurvey) else None for survey in surveys]


def _findings(survey: Survey, chosen: ClassChoice | None) -> SourceFindings:
    counts, choices = {}, [chosen]
    if isinstance(survey, GraphSurvey) and chosen:
        counts = survey.counts
        choices += [choice for choice in main_choices(survey, list_choices(survey)) if choice.classes != chosen.classes]
    groups = []
    for choice in choices[:PROFILED_CLASSES]:
        sample = sample_of(survey, choice)
        paths = profile_paths(sample)
        classes = [iri for iri in choice.classes if ":" in iri] if choice else []
        groups.append(Group(classes, len(sample.ids), paths, find_keys(sample, paths)))
    return SourceFindings(survey.name, counts, groups)
