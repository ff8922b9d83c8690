"""A mapping being put together from another tool's configuration."""

import math
import re
import shlex
import textwrap
from dataclasses import dataclass, field
from typing import Any

import yaml

from kgstem.errors import KgstemError
from kgstem.files import FilePath, writing
from kgstem.mapping.load import VERSION, parse_mapping
from kgstem.outputs import guarded
from kgstem.vocabulary import PREFIXES

_KIND_OF_COMPARATOR = {"exact": "identifier", "metres": "geo", "seconds": "time", "difference": "number"}
_IGNORED = {
    ("name", "text", "address"): "letter case, accents and punctuation",
    ("identifier",): "letter case, spaces and punctuation",
}


@dataclass(frozen=True)
class Conversion:
    text: str
    """The mapping's YAML."""
    dropped: list[str]
    """What was changed or could not be carried over."""
    arguments: list[str]
    """The command that runs the same job, without its `-m`."""

    @guarded
    def write(self, path: FilePath) -> None:
        with writing(path) as stream:
            stream.write(self.text.encode())

    def command(self, mapping: FilePath) -> str:
        return shlex.join([*self.arguments, "-m", str(mapping)])


@dataclass
class SideDraft:
    location: str
    keys: dict[str, Any] = field(default_factory=dict)
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class ImportedMapping:
    path: str
    sides: list[SideDraft] = field(default_factory=list)
    prefixes: dict[str, str] = field(default_factory=dict)
    undeclared: dict[str, str] = field(default_factory=dict)
    """Stand-in namespaces for the prefixes that only the endpoint knew."""
    keys: dict[str, Any] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    def drop(self, text: str) -> None:
        if text not in self.dropped:
            self.dropped.append(text)

    def number(self, text: str, what: str) -> float:
        try:
            if math.isfinite(number := float(text)):
                return number
        except ValueError:
            pass
        raise KgstemError(f"{self.path}: {what} is {text.strip()!r}, which is not a number.")

    def finish(self, name: str) -> Conversion:
        source, target = self.sides[0], self.sides[-1]
        for kinds, ignored in _IGNORED.items():
            if names := [key for key, keys in source.fields.items() if keys["kind"] in kinds]:
                self.drop(f"{', '.join(names)}: {ignored} make no difference, whatever the cleaners.")
        body = source.keys | {"fields": source.fields}
        changed = {key: _changes(keys, target.fields[key]) for key, keys in source.fields.items()}
        changed = {key: keys for key, keys in changed.items() if keys}
        if differences := _changes(source.keys, target.keys) | ({"fields": changed} if changed else {}):
            body["target"] = differences
        used = set(re.findall(r"([\w.-]+):(?=\w)", _dump(body)))
        prefixes = {key: iri for key, iri in self.prefixes.items() if key in used and PREFIXES.get(key) != iri}
        content = {"version": VERSION} | ({"prefixes": prefixes} if prefixes else {}) | self.keys | body
        comments = [f"Converted from {name}.", *(["Changed or not carried over:"] if self.dropped else [])]
        comments += [f"- {text}" for text in self.dropped]
        header = "".join(
            f"# {line}\n" for text in comments for line in textwrap.wrap(text, 116, subsequent_indent="  ")
        )
        # What is out of range in the configuration is reported now, not at the first run.
        parse_mapping(header + _dump(content), f"The mapping for {self.path}", None, self.undeclared)
        job = ["dedupe", source.location] if source == target else ["link", source.location, target.location]
        return Conversion(header + _dump(content), self.dropped, ["kgstem", *job, *self.options])


def guess_kind(name: str, comparator: str | None) -> str:
    """Duke and Silk have no kinds. The kind picks the index keys, so the comparator and the name decide."""
    if comparator in _KIND_OF_COMPARATOR:
        return _KIND_OF_COMPARATOR[comparator]
    if re.search("address|street", name):
        return "address"
    return "name" if re.search("name|label|title", name) else "text"


def field_name(text: str, taken: dict[str, Any]) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    name = stem = re.sub(r"\W+", "_", words).strip("_").lower() or "field"
    while name in taken:
        name = f"{stem}_{sum(other.startswith(stem) for other in taken) + 1}" if name == stem else f"{name}_"
    return name


def _changes(source: dict[str, Any], target: dict[str, Any]) -> dict[str, Any]:
    """The target inherits from the source, so what only the source has must be emptied."""
    emptied = {
        key: type(value)() for key, value in source.items() if key not in target and isinstance(value, list | dict)
    }
    return {key: value for key, value in target.items() if source.get(key) != value} | emptied


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _dump(content: dict[str, Any]) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
