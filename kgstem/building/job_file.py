"""A job file, read and checked. Every mistake in it is told at once, with its line."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from kgstem import files, outputs, sparql
from kgstem.arguments import alternatives, mistakes
from kgstem.building.job import Feed, JobFile, MatchStep, PublishTarget, folder_of
from kgstem.errors import KgstemError
from kgstem.fusing.clusters import Request
from kgstem.fusing.graphs import plans_of
from kgstem.links import LINKS
from kgstem.mapping import load_mapping
from kgstem.mapping.document import Location, YamlDocument
from kgstem.mapping.load import built_in_mappings
from kgstem.mapping.names import suggest
from kgstem.matching.registry import choose_matcher
from kgstem.options import MatchOptions, RdfOptions, ReadOptions, TableOptions, declared, option_of
from kgstem.pipeline.settings import CHOICES
from kgstem.publishing.publication import check_iri
from kgstem.rdf.triples import check_rdf_output
from kgstem.validation.validator import Validator, built_in_shapes

T = TypeVar("T")
VERSION = 1
_OF_SOURCES = declared(RdfOptions, TableOptions, without="ontologies") | {
    "date_order": declared(ReadOptions)["date_order"]
}
_MATCHING = declared(MatchOptions, without="show state allow_removal scheduler predicate place_links")
_OF_MAPPINGS = {name: hint for name, hint in _MATCHING.items() if name not in _OF_SOURCES}
_OF_JOBS = {name: hint for name, hint in _MATCHING.items() if name not in ("base", "classes")}
_KEYS = ("version", "sources", "match", "base", "prefer", "rules", "shapes", "output", "origins", "publish")
_NAMES = {option_of(hint).flag[2:].replace("-", "_"): name for name, hint in _MATCHING.items()} | {"rule": "rules"}  # type: ignore[union-attr]
"""Keys may be spelled as on the command line."""
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_job_file(path: files.FilePath) -> JobFile:
    return _Reader(Path(path)).job()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.document = YamlDocument(files.read_text(path), str(path), "job", "`sources` and `base`")
        self.inputs: list[Any] = [path]

    def job(self) -> JobFile:
        top, options = self.split((), self.document.content, _KEYS, _OF_JOBS | {"link_reports": bool})
        link_reports = bool(options.pop("link_reports", False))
        if top.get("version", str(VERSION)) != str(VERSION):
            self.document.report(("version",), f"This kgstem reads jobs of version {VERSION}. Upgrade it.")
        for key in ("sources", "base"):
            if not top.get(key):
                self.document.report((key,), "This is needed.")
        feeds = [self.feed(at, entry, options) for at, entry in _entries(top, "sources")]
        named = list(_entries({"match": ["place", "event"]} | top, "match"))
        steps = [step for at, entry in named if (step := self.step(at, entry, options))]
        if len({step.name for step in steps}) < len(steps) or not named:
            self.document.report(("match",), "List one mapping or more, each with a name of its own.")
        job = JobFile(
            self.path,
            feeds,
            steps,
            options,
            self.base(top.get("base")),
            [self.text(at, entry).removeprefix("./") for at, entry in _entries(top, "prefer")],
            self.rules(top, steps) if len(steps) == len(named) else {},
            self.validator(top),
            self.output(top, "output") or folder_of(self.path) / "kb.nt",
            self.output(top, "origins"),
            self.destination(top["publish"]) if "publish" in top else None,
            link_reports,
        )
        store = job.publish and job.publish.store
        written = {"output": job.output if "output" in top else None, "origins": job.origins, "state": job.folder}
        self.attempt(("output",), lambda: outputs.guard("build", written | {"inputs": self.inputs, "publish": store}))
        self.document.raise_problems()
        return job

    def attempt(self, at: Location, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except KgstemError as error:
            self.document.report(at, str(error))
            return None

    def text(self, at: Location, value: Any) -> str:
        if not isinstance(value, str):
            self.document.report(at, "Expected one piece of text.")
        return value if isinstance(value, str) else ""

    def place(self, at: Location, value: Any) -> Path:
        return self.path.parent / os.path.expanduser(self.text(at, value))  # noqa: PTH111

    def input(self, at: Location, value: Any) -> Path:
        if not os.path.exists(path := self.place(at, value)):  # noqa: PTH110
            self.document.report(at, f"There is no {path}. Paths are relative to the job file.")
        self.inputs += [path] * bool(value and isinstance(value, str))
        return path

    def split(
        self, at: Location, entry: dict[str, Any], keys: tuple[str, ...], hints: dict[str, Any]
    ) -> tuple[dict[str, Any], Any]:
        """The entry's own keys, and its options."""
        own, options = {}, {}
        for key, value in entry.items():
            name = key.lower().replace("-", "_")
            name = _NAMES.get(name, name)
            if name in keys:
                own[name] = value
            elif name in hints:
                options[name] = self.option((*at, key), name, value, hints[name])
            else:
                known = [*keys, *hints]
                listing = f" The keys are {', '.join(known)}."
                self.document.report((*at, key), f"Unknown key.{suggest(name, known) or listing}")
        return own, options

    def option(self, at: Location, name: str, value: Any, hint: Any) -> Any:
        """Every scalar of the file is text until its option says otherwise."""
        kinds = alternatives(hint)
        if name == "bbox" and isinstance(value, list):
            value = ",".join(map(str, value))
        elif isinstance(value, list) and getattr(option_of(hint), "per_source", False):
            self.document.report(at, "Give one value. Each source may have its own: {source: FILE, OPTION: VALUE}.")
        elif isinstance(value, str) and kinds[0] is bool:
            value = _TRUTHS.get(value.lower(), value)
        elif isinstance(value, str) and kinds[0] in (int, float) and re.fullmatch(r"-?\d*\.?\d+", value):
            value = int(value) if kinds[0] is int and "." not in value else float(value)
        for mistake in mistakes({name: value}, {name: hint}):
            self.document.report(at, mistake)
            return None
        if name == "contexts":
            pairs = (pair.rpartition("=") for pair in ([value] if isinstance(value, str) else value))
            return [f"{url}={self.input(at, file)}" for url, _, file in pairs]
        if os.PathLike[str] in kinds:
            return (
                [self.input(at, item) for item in value]
                if name == "ontologies" and isinstance(value, list)
                else self.input(at, value)
            )
        return value

    def feed(self, at: Location, entry: Any, shared: Any) -> Feed:
        own, options = self.split(at, entry if isinstance(entry, dict) else {"source": entry}, ("source",), _OF_SOURCES)
        options = {name: value for name, value in shared.items() if name in _OF_SOURCES} | options
        if "source" not in own:
            self.document.report(at, "Expected a path, a URL, or {source: PATH, OPTION: VALUE}.")
        elif sparql.is_url(own["source"]):
            return Feed(own["source"], sparql.safe_url(own["source"]), options)
        path = self.input(at, own.get("source", ""))
        return Feed(path, Path(str(own.get("source"))).as_posix(), options)

    def step(self, at: Location, entry: Any, shared: Any) -> MatchStep | None:
        own, set_here = self.split(
            at, entry if isinstance(entry, dict) else {"mapping": entry}, ("mapping",), _OF_MAPPINGS
        )
        options: Any = {
            name: value for name, value in (shared | set_here).items() if name in _OF_MAPPINGS and value is not None
        }
        if not (given := self.text(at, own.get("mapping"))):
            return None
        if "matcher" in options:
            self.attempt(at, lambda: choose_matcher(options["matcher"], options))
        is_ours = given in built_in_mappings()
        self.inputs += [self.place(at, given)] * (not is_ours)
        mapping = self.attempt(at, lambda: load_mapping(given if is_ours else self.place(at, given), CHOICES))
        return MatchStep(mapping.name, mapping, options) if mapping else None

    def base(self, value: Any) -> str:
        base = self.text(("base",), value) if value else ""
        if base and not base.endswith(("/", "#", ":")):
            self.document.report(("base",), f"A namespace ends in / or #. Give {base}/")
        elif base:
            self.attempt(("base",), lambda: check_iri(base, "The namespace"))
        return base

    def rules(self, top: dict[str, Any], steps: list[MatchStep]) -> dict[str, str]:
        given = top.get("rules", {})
        if not isinstance(given, dict):
            given = dict(self.text(at, entry).rpartition("=")[::2] for at, entry in _entries(top, "rules"))
        for name, rule in given.items():
            request = Request(LINKS.to_frame(), {name: self.text(("rules", name), rule)}, top.get("prefer", ()))
            if steps:
                self.attempt(("rules", name), lambda: plans_of([step.mapping for step in steps], request))  # noqa: B023
        return given

    def validator(self, top: dict[str, Any]) -> Validator | None:
        entries = _entries({"shapes": ["place", "event"]} | top, "shapes")
        named = [entry if self.text(at, entry) in built_in_shapes() else self.input(at, entry) for at, entry in entries]
        is_sound = all(isinstance(name, str) or name.is_file() for name in named)
        return self.attempt(("shapes",), lambda: Validator(named)) if named and is_sound else None

    def output(self, top: dict[str, Any], key: str) -> Path | None:
        if key not in top:
            return None
        path = self.place((key,), top[key])
        self.attempt((key,), lambda: check_rdf_output(path))
        return path

    def destination(self, entry: Any) -> PublishTarget | None:
        at = ("publish",)
        own, _ = self.split(at, entry if isinstance(entry, dict) else {}, ("to", "graph", "name", "update_url"), {})
        own = {key: self.text((*at, key), value) for key, value in own.items()}
        if not own.get("to") or not own.get("graph"):
            self.document.report(at, "Expected {to: STORE, graph: IRI}.")
            return None
        self.attempt((*at, "graph"), lambda: check_iri(own["graph"], "The graph"))
        to = own.pop("to")
        return PublishTarget(to if sparql.is_url(to) else self.place(at, to), **own)


def _entries(top: dict[str, Any], key: str) -> Iterator[tuple[Location, Any]]:
    """One value stands for a list of one."""
    value = top.get(key, [])
    return (((key, number), entry) for number, entry in enumerate(value if isinstance(value, list) else [value]))
