"""A topic model, and its file: a zip of Parquet tables and one JSON description."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import polars as pl

from kgstem import files
from kgstem.annotation import scorers
from kgstem.annotation.feedback import Feedback
from kgstem.annotation.index import TextIndex
from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.linker import LabelLinker
from kgstem.annotation.migration import migrate
from kgstem.annotation.scorers import IndexLinker
from kgstem.errors import KgstemError
from kgstem.links.model import check_version
from kgstem.outputs import guarded

VERSION = 2
MAX_BYTES = 8_000_000_000
_MANIFEST = "kgstem-topic.json"
Linker = IndexLinker | LabelLinker


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    entities: pl.DataFrame
    """The entities that can be linked: `entity`, `iri`, `label`, the start of the `description`, `types`, and
    `support`, which counts the links to it."""
    linker: Linker
    scores: pl.DataFrame
    """Every entity of the KB: its `iri`, its score under each filter, and whether it is in the `topic`."""
    thresholds: dict[str, float]
    feedback: Feedback | None = None

    @property
    def method(self) -> str:
        return self.linker.method

    @property
    def threshold(self) -> float:
        """The least confidence of an annotation, by default."""
        return LabelLinker.threshold if self.feedback else self.linker.threshold

    @guarded
    def write(self, path: files.FilePath) -> None:
        manifest: dict[str, Any] = {
            "version": VERSION,
            "thresholds": self.thresholds,
            "scorer": {"method": self.method},
        }
        tables = {"entities": self.entities, "scores": self.scores}
        if isinstance(self.linker, LabelLinker):
            tables |= {f"lexicon/{part.name}": getattr(self.linker.lexicon, part.name) for part in fields(Lexicon)}
        else:
            manifest["scorer"] = scorers.to_json(self.linker.scorer)
            tables |= {f"index/{part.name}": getattr(self.linker.index, part.name) for part in fields(TextIndex)}
        if self.feedback:
            manifest["feedback"], tables["feedback"] = self.feedback.weights, self.feedback.counts
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
            for name, table in tables.items():
                with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                    table.rechunk().write_parquet(content := io.BytesIO())
                    member.write(content.getbuffer())
        with files.writing(path) as stream:
            stream.write(packed.getbuffer())

    def __repr__(self) -> str:
        return f"TopicModel({len(self.entities):,} of {len(self.scores):,} entities, method {self.method})"


def is_model(source: object) -> bool:
    if not isinstance(source, str | PathLike):
        return isinstance(source, TopicModel)
    try:
        with files.reading(source) as stream:
            return _MANIFEST.encode() in stream.read(100)
    except KgstemError:
        return False


def load_model(source: files.FilePath | TopicModel) -> TopicModel:
    if isinstance(source, TopicModel):
        return source
    try:
        with files.reading(source) as stream, zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise KgstemError(f"{source} unpacks to more than {MAX_BYTES // 10**9} GB, the limit for a model.")
            manifest = json.loads(archive.read(_MANIFEST))
            check_version(str(manifest["version"]), VERSION, source)

            names = (name for name in archive.namelist() if name.endswith(".parquet"))
            tables = {name.removesuffix(".parquet"): pl.read_parquet(archive.read(name)) for name in names}
            if int(manifest["version"]) == 1:
                migrate(manifest, tables)
            return _assemble(manifest, tables)
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise KgstemError(f"{source} is not a topic model, or is damaged. Build one with `kgstem topic`.") from error


def _assemble(manifest: dict[str, Any], tables: dict[str, pl.DataFrame]) -> TopicModel:
    linker: Linker
    if manifest["scorer"]["method"] == LabelLinker.method:
        linker = LabelLinker(Lexicon(**{part.name: tables[f"lexicon/{part.name}"] for part in fields(Lexicon)}))
    else:
        index = TextIndex(**{part.name: tables[f"index/{part.name}"] for part in fields(TextIndex)})
        linker = IndexLinker(index, scorers.from_json(manifest["scorer"]))
    feedback = Feedback(tables["feedback"], manifest["feedback"]) if "feedback" in manifest else None
    return TopicModel(tables["entities"], linker, tables["scores"], manifest["thresholds"], feedback)
