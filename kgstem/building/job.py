"""What a job file asks for."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgstem import sparql
from kgstem.mapping import Mapping
from kgstem.options import MatchOptions, ReadOptions
from kgstem.validation.validator import Validator


@dataclass(frozen=True)
class Feed:
    given: str | Path
    label: str
    """As the job file names it."""
    options: ReadOptions


@dataclass(frozen=True)
class MatchStep:
    name: str
    mapping: Mapping
    options: MatchOptions


@dataclass(frozen=True)
class PublishTarget:
    store: str | Path
    graph: str
    name: str = "default"
    update_url: str | None = None


@dataclass(frozen=True)
class JobFile:
    path: Path
    feeds: list[Feed]
    steps: list[MatchStep]
    options: MatchOptions
    base: str
    prefer: list[str]
    rules: dict[str, str]
    validator: Validator | None
    output: Path
    origins: Path | None
    publish: PublishTarget | None
    link_reports: bool

    @property
    def folder(self) -> Path:
        return folder_of(self.path)

    @property
    def register(self) -> Path:
        return self.folder / "register.zip"

    @property
    def decisions(self) -> Path:
        return self.folder / "decisions.csv"

    @property
    def addresses(self) -> list[Any]:
        """All that may need a login."""
        return [
            *(feed.given for feed in self.feeds),
            *((self.publish.store, self.publish.update_url) if self.publish else ()),
        ]


def is_job(source: object) -> bool:
    return (
        isinstance(source, str | os.PathLike)
        and not sparql.is_url(source)
        and Path(source).suffix.lower() in (".yaml", ".yml")
    )


def folder_of(job: Path) -> Path:
    return job.with_name(f"{job.stem}.kgstem")
