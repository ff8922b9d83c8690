"""From a mapping's keys to a Mapping: names expanded, paths parsed, and every problem reported."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from kgstem.errors import KgstemError
from kgstem.mapping.bbox import parse_bbox
from kgstem.mapping.document import Location, YamlDocument
from kgstem.mapping.model import Field, Mapping, Side
from kgstem.mapping.names import expand, expand_class, suggest
from kgstem.mapping.paths import Predicate, PropertyPath, any_of, parse_path
from kgstem.vocabulary import PREFIXES, is_iri

Choices = dict[str, Collection[str]]
_NUMBERS = ("low", "high", "weight", "tolerance", "max_distance")
_WORDS = ("kind", "comparator", "lat_column", "lon_column")
_PATHS = ("path", "lat", "lon")


class Builder:
    def __init__(self, document: YamlDocument, choices: Choices, prefixes: dict[str, str]) -> None:
        self.document = document
        self.choices = choices
        self.prefixes = prefixes | PREFIXES
        for prefix, namespace in document.content.get("prefixes", {}).items():
            self.prefixes[prefix.rstrip(":")] = namespace.strip("<>")
            if not is_iri(namespace.strip("<>")):
                document.report(("prefixes", prefix), f"`{namespace}` is not an absolute IRI.")

    def mapping(self, name: str, text: str, parent: Mapping | None) -> Mapping:
        content = self.document.content
        source = self.side(content, (), parent.source if parent else Side({}))
        if not source.fields:
            self.document.report(("fields",), "A mapping needs a field, such as label: {kind: name, path: rdfs:label}.")
        target = source
        if parent and parent.target != parent.source:
            target = self.side(content, (), parent.target)
        target = self.side(content.get("target", {}), ("target",), target)
        for field in content.get("target", {}).get("fields", {}):
            if field not in source.fields:
                problem = "The source has no such field." + suggest(field, source.fields)
                self.document.report(("target", "fields", field), problem)
            elif target.fields[field].kind != source.fields[field].kind:
                self.document.report(("target", "fields", field, "kind"), "A field has one kind on both sides.")
        self.check_choices(content, (), "domain")
        matcher, domain = (content.get(key, parent and getattr(parent, key)) for key in ("matcher", "domain"))
        threshold = float(content["threshold"]) if "threshold" in content else parent.threshold if parent else None
        return Mapping(name, source, target, text, matcher, threshold, domain)

    def side(self, content: dict[str, Any], at: Location, inherited: Side) -> Side:
        fields = inherited.fields | {
            name: self.field(name, keys, (*at, "fields", name), inherited.fields.get(name))
            for name, keys in content.get("fields", {}).items()
        }
        changes: dict[str, Any] = {
            "classes": self.each(expand_class, content, at, "class"),
            "graphs": self.each(expand, content, at, "graphs"),
            "type_path": self.path(content, at, "type_path"),
            "publisher": self.path(content, at, "publisher"),
            "base": next(iter(self.each(expand, content, at, "base") or ()), None),
            "id_column": content.get("id"),
            "prefixes": self.prefixes,
        }
        if "where" in content:
            changes["where"] = tuple(
                (self.attempt((*at, "where", path), self.where_path, path), self.where_values(values))
                for path, values in content["where"].items()
            )
        if content.get("bbox"):
            changes["bbox"] = self.attempt((*at, "bbox"), parse_bbox, content["bbox"])
        side = replace(inherited, fields=fields, **{key: value for key, value in changes.items() if value is not None})
        if "bbox" in content and not content["bbox"]:
            return replace(side, bbox=None)
        if "bbox" in content and not any(field.kind == "geo" for field in fields.values()):
            self.document.report((*at, "bbox"), "A bbox needs a field of kind geo.")
        return side

    def field(self, name: str, content: dict[str, Any], at: Location, inherited: Field | None) -> Field:
        changes: dict[str, Any] = {key: content[key] for key in _WORDS if key in content}
        if "kind" in content:
            changes["kind"] = content["kind"] = content["kind"].lower()
        changes |= {key: float(content[key]) for key in _NUMBERS if key in content}
        changes |= {key: tuple(_listed(content[key])) for key in ("columns", "cleaners") if key in content}
        if "required" in content:
            changes["required"] = TypeAdapter(bool).validate_python(content["required"])
        if "apart" in content:
            changes["apart"] = self.each(expand, content, at, "apart")
        if "depth" in content:
            changes["depth"] = int(float(content["depth"]))
        if any(key in content for key in _PATHS):
            changes |= {key: self.path(content, at, key) for key in _PATHS}
        field = replace(inherited or Field(name, ""), **changes)

        for key in ("kind", "cleaners", "comparator"):
            self.check_choices(content, at, key)
        if not field.kind and at[0] != "target":
            self.document.report((*at, "kind"), "A field needs a kind." + self.listing("kind"))
        if ("lat" in content) != ("lon" in content):
            self.document.report(at, "Give both `lat` and `lon`, or neither.")
        elif "lat" in content and field.kind not in ("geo", ""):
            self.document.report((*at, "lat"), "Only a field of kind geo has `lat` and `lon`.")
        if ("lat_column" in content) != ("lon_column" in content):
            self.document.report(at, "Give both `lat_column` and `lon_column`, or neither.")
        if field.low is not None and field.high is not None and field.low > field.high:
            self.document.report((*at, "low"), "`low` must not be above `high`.")
        return field

    def where_path(self, text: str) -> PropertyPath:
        """A name without a prefix is a table's column."""
        return parse_path(_bracketed(text), self.prefixes) if ":" in text or text == "a" else Predicate(text)

    def where_values(self, values: str | list[str]) -> tuple[str, ...]:
        """A value that looks like a prefixed name may be an IRI or text, so both are accepted."""
        accepted = _listed(values)
        for value in _listed(values):
            prefix, colon, local = value.partition(":")
            if value.startswith("<") and value.endswith(">"):
                accepted.append(value[1:-1])
            elif colon and prefix in self.prefixes:
                accepted.append(self.prefixes[prefix] + local)
        return tuple(accepted)

    def path(self, content: dict[str, Any], at: Location, key: str) -> PropertyPath | None:
        """A list of paths means any of them."""
        paths = self.each(lambda text, prefixes: parse_path(_bracketed(text), prefixes), content, at, key)
        return any_of(paths) if paths else None

    def each(self, parse: Callable[..., Any], content: dict[str, Any], at: Location, key: str) -> tuple | None:
        if key not in content:
            return None
        texts = enumerate(_listed(content[key]))
        parsed = (self.attempt((*at, key, index), parse, text, self.prefixes) for index, text in texts)
        return tuple(value for value in parsed if value is not None)

    def attempt(self, at: Location, parse: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return parse(*arguments)
        except KgstemError as error:
            self.document.report(at, str(error))
            return None

    def check_choices(self, content: dict[str, Any], at: Location, key: str) -> None:
        for index, name in enumerate(_listed(content.get(key, []))):
            if key in self.choices and name not in self.choices[key]:
                advice = suggest(name, self.choices[key]) + self.listing(key)
                self.document.report((*at, key, index), f"Unknown {key.removesuffix('s')} `{name}`.{advice}")

    def listing(self, key: str) -> str:
        return f" Choose from {', '.join(self.choices[key])}." if key in self.choices else ""


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _bracketed(text: str) -> str:
    """Let a path be one full IRI without < and >."""
    return f"<{text}>" if text.count("://") == 1 and text.startswith("http") and is_iri(text) else text
