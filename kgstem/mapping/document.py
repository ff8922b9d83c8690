"""A mapping's YAML: its content, and the place in the file of each problem found in it."""

from collections.abc import Iterator
from typing import Any

import yaml

from kgstem.errors import KgstemError

Location = tuple[str | int, ...]
MAX_DEPTH = 16
MAX_NODES = 100_000
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlDocument:
    """Every scalar is text, so that the postcode 01504 and the country NO stay what they are."""

    def __init__(
        self, text: str, origin: str | None, what: str = "mapping", keys: str = "`class` and `fields`"
    ) -> None:
        self.origin, self.what = origin, what
        self._marks: dict[Location, Any] = {}
        self._problems: list[tuple[Location, str]] = []
        try:
            events = yaml.parse(text, _Loader)
            self._anchors: dict[str, list[Any]] = {}
            roots = [self._read(next(events), events, ()) for e in events if isinstance(e, yaml.DocumentStartEvent)]
        except yaml.MarkedYAMLError as error:
            hint = " Indent with spaces, not tabs." if "\t" in text else ""
            raise KgstemError(f"{self._place(error.problem_mark)}: not valid YAML: {error.problem}.{hint}") from error
        except yaml.YAMLError as error:
            raise KgstemError(f"{self._place(None)}: not valid YAML: {str(error).splitlines()[0]}.") from error
        roots = [root for root in roots if root is not None]
        if len(roots) != 1 or not isinstance(roots[0], dict):
            raise KgstemError(f"{self._place(None)}: expected one YAML document with the keys {keys}.")
        self.content: dict[str, Any] = roots[0]

    def report(self, location: Location, problem: str) -> None:
        if not any(location == known for known, _ in self._problems):
            self._problems.append((location, problem))

    def raise_problems(self) -> None:
        lines = []
        for location, problem in sorted(self._problems, key=lambda found: self._mark(found[0]).index):
            keys = ".".join(key for key in location if isinstance(key, str))
            lines.append(f"{self._place(self._mark(location))}: {keys}: {problem}")
        if lines:
            raise KgstemError("\n".join([f"The {self.what} has {len(lines)} errors:"] * (len(lines) > 1) + lines))

    def _mark(self, location: Location) -> Any:
        return self._marks[location] if location in self._marks else self._mark(location[:-1])

    def _place(self, mark: Any) -> str:
        if self.origin and mark:
            return f"{self.origin}, line {mark.line + 1}, column {mark.column + 1}"
        return self.origin or self.what

    def _read(self, event: Any, events: Iterator[Any], location: Location) -> Any:
        # Built from events, since YAML's own loaders drop repeated keys and set no bound on nesting or aliases.
        self._marks.setdefault(location, event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise KgstemError(f"{self._place(event.start_mark)}: unknown alias. Quote text that starts with *.")
            first, *rest = self._anchors[event.anchor]
            return self._read(first, iter(rest), location)
        if len(location) > MAX_DEPTH or len(self._marks) > MAX_NODES:
            raise KgstemError(f"{self._place(event.start_mark)}: nested too deep, or too large, for a {self.what}.")
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            self.report(location, "Quote text that starts with `!`.")
        seen = [event]
        value = self._value(event, (seen.append(inner) or inner for inner in events), location)  # type: ignore[func-returns-value]
        if event.anchor:
            self._anchors[event.anchor] = seen
        return value

    def _value(self, event: Any, events: Iterator[Any], location: Location) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in ("", "~", "null") else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                items.append(self._read(item, events, (*location, len(items))))
            return items
        entries: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise KgstemError(f"{self._place(key.start_mark)}: expected a name before the colon.")
            self._marks[(*location, key.value)] = key.start_mark
            if key.value in entries:
                self.report((*location, key.value), "This key is given twice.")
            entries[key.value] = self._read(next(events), events, (*location, key.value))
        entries = {name: value for name, value in entries.items() if value is not None}
        return entries.pop("<<") | entries if isinstance(entries.get("<<"), dict) else entries
