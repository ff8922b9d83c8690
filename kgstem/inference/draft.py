"""What was inferred, and its YAML."""

import json
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from kgstem.inference.details import ClassChoice
from kgstem.inference.fields import Proposal
from kgstem.inference.profiles import PathProfile
from kgstem.inference.survey import GraphSurvey, Survey, TableSurvey
from kgstem.mapping import Mapping, Side, load_mapping, parse_mapping
from kgstem.mapping.load import VERSION
from kgstem.mapping.names import compact, local_name
from kgstem.vocabulary import PREFIXES


class PathNames:
    """Short names for IRIs, with a prefix made up for a namespace that has none."""

    def __init__(self, surveys: list[Survey]) -> None:
        self.known = dict(PREFIXES)
        for survey in surveys:
            for prefix, namespace in (survey.prefixes if isinstance(survey, GraphSurvey) else {}).items():
                if re.fullmatch(r"[A-Za-z][\w-]*", prefix):
                    self.known.setdefault(prefix, namespace)
        self.used: dict[str, str] = {}

    def iri(self, iri: str) -> str:
        namespace = iri.removesuffix(local_name(iri))
        if compact(iri, self.known).startswith("<") and not compact(iri, {"x": namespace}).startswith("<"):
            parts = urlsplit(namespace)
            words = re.findall(r"[a-z][a-z0-9]+", re.sub(r"\.\w+$", "", parts.path.lower()))
            hosts = re.findall(r"[a-z][a-z0-9]+", parts.netloc.lower().removeprefix("www."))
            stem = (words[-1:] or hosts or ["ns"])[0]
            numbered = (stem, *(f"{stem}{number}" for number in range(2, len(self.known) + 3)))
            self.known[next(name for name in numbered if name not in self.known)] = namespace
        short = compact(iri, self.known)
        if (prefix := short.partition(":")[0]) in self.known and prefix not in PREFIXES:
            self.used[prefix] = self.known[prefix]
        return short

    def path(self, path: str) -> str:
        """A column's name stays as it is."""
        return re.sub(r"<(\w+:[^>]*)>", lambda found: self.iri(found[1]), path)


@dataclass(frozen=True)
class Draft:
    surveys: list[Survey]
    choices: list[ClassChoice | None]
    """None for a table."""
    built_in: str | None = None
    fields: list[Proposal] = field(default_factory=list)
    keys: list[list[tuple[str, ...]]] = field(default_factory=list)
    reason: str = "no other domain fits"

    def mapping(self) -> Mapping:
        if not self.built_in:
            return replace(parse_mapping(self.yaml(), "inferred"), domain_reason=self.reason)
        # The same as the YAML says, without the time that checking it takes.
        mapping = replace(load_mapping(self.built_in), domain_reason=self.reason)
        return replace(mapping, source=self._narrowed(mapping.source, 0), target=self._narrowed(mapping.target, -1))

    def _narrowed(self, built_in: Side, side: int) -> Side:
        survey, choice = self.surveys[side], self.choices[side]
        if isinstance(survey, TableSurvey):
            return replace(built_in, id_column=survey.id_column)
        return replace(built_in, classes=choice.classes) if choice and not choice.family else built_in

    def yaml(self) -> str:
        names = PathNames(self.surveys)
        source = self._selection(0, names) + self._fields(0, names)
        target = []
        if len(self.surveys) == 2:
            own = self._selection(1, names)
            differing = [line for line in self._fields(1, names)[1:] if line]
            target = own * (own != self._selection(0, names)) + ["fields:"] * bool(differing) + differing
        lines = [
            f"# Inferred by kgstem from {' and '.join(shorten(survey.name, 200) for survey in self.surveys)}.",
            f"version: {VERSION}",
            f"extends: {self.built_in}" if self.built_in else "domain: general",
            *["prefixes:"] * bool(names.used),
            *(f"  {prefix}: {json.dumps(namespace)}" for prefix, namespace in sorted(names.used.items())),
            *source,
            *["target:  # only what differs in the second source"] * bool(target),
            *(f"  {line}" for line in target),
        ]
        return "\n".join(lines) + "\n"

    def summary(self) -> list[str]:
        """What was chosen, for the user."""
        names = PathNames(self.surveys)
        read = " and ".join(dict.fromkeys(self._entities(side, names) for side in range(len(self.surveys))))
        if self.built_in:
            return [f"No mapping given. Using -m {self.built_in} for {read}."]
        lines = [f"No mapping given. Matching {read} on all their values, among them:"]
        for proposal in self.fields:
            paths = dict.fromkeys(", ".join(names.path(p.path) for p in side) for side in proposal.sides)
            lines.append(f"  {' ~ '.join(paths)} ({proposal.kind})")
        for survey, keys in zip(self.surveys, self.keys, strict=True):
            lines += [f"Keys in {survey.name}: {show_keys(keys, names)}."] * bool(keys)
        return [*lines, "`kgstem inspect` with -o writes this mapping for you to edit."]

    def _entities(self, side: int, names: PathNames) -> str:
        survey, choice = self.surveys[side], self.choices[side]
        if isinstance(survey, TableSurvey):
            return f"the rows of {survey.name} (ids from {f'`{survey.id_column}`' if survey.id_column else 'content'})"
        classes = [names.iri(iri) for iri in choice.classes + choice.apart if ":" in iri] if choice else []
        return ", ".join(classes[:4]) + ", …" * (len(classes) > 4) or f"every subject of {survey.name}"

    def _selection(self, side: int, names: PathNames) -> list[str]:
        survey, choice = self.surveys[side], self.choices[side]
        if isinstance(survey, TableSurvey):
            return [f"id: {_scalar(survey.id_column or '')}"]
        if self.built_in and all(own is None or own.family == self.built_in for own in self.choices):
            return []
        classes = [_scalar(names.iri(iri)) for iri in (choice.classes + choice.apart if choice else ()) if ":" in iri]
        return [f"class: {classes[0]}" if len(classes) == 1 else f"class: [{', '.join(classes)}]"]

    def _fields(self, side: int, names: PathNames) -> list[str]:
        if self.built_in:
            return []
        lines = ["fields:"]
        for proposal in self.fields:
            keys = self._place(side, proposal.sides[side], names)
            if side and keys == self._place(0, proposal.sides[0], names):
                continue
            profile = proposal.sides[side][0]
            remark = (
                f"{profile.coverage:.0%} have it, {profile.distinctness:.0%} distinct: {shorten(profile.example, 48)}"
            )
            lines += [f"  {proposal.name}:  # {remark}", *[f"    kind: {proposal.kind}"] * (not side)]
            lines += [f"    {key}" for key in keys]
        rest = [
            "  description:  # every other value; remove it to match on the fields above alone",
            "    kind: description",
        ]
        if apart := dict.fromkeys(iri for choice in self.choices if choice for iri in choice.apart):
            rest.append(f"    apart: [{', '.join(_scalar(names.iri(iri)) for iri in apart)}]")
        return lines if side else lines + rest

    def _place(self, side: int, profiles: tuple[PathProfile, ...], names: PathNames) -> list[str]:
        if isinstance(self.surveys[side], TableSurvey):
            keys = ("lat_column", "lon_column") if len(profiles) == 2 else ("columns",)
            return [f"{key}: {_scalar(p.path)}" for key, p in zip(keys, profiles, strict=True)]
        keys = ("lat", "lon") if len(profiles) == 2 else ("path",)
        return [f"{key}: {_scalar(names.path(p.path))}" for key, p in zip(keys, profiles, strict=True)]


def show_keys(keys: list[tuple[str, ...]], names: PathNames) -> str:
    return "; ".join(" with ".join(map(names.path, key)) for key in keys[:5])


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[\w^]([\w/^ -]|:(?=\w))*(?<! )", text) else json.dumps(text, ensure_ascii=False)


def shorten(text: str, width: int) -> str:
    """On one line, and safe to print."""
    plain = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return plain if len(plain) <= width else plain[: width - 1] + "…"
