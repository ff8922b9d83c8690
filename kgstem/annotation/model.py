"""A topic model, and its file: a zip of Parquet tables and one JSON description."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import polars as pl

from kgstem import files
from kgstem.annotation import scorers
from kgstem.annotation.feedback import Feedback
from kgstem.annotation.index import TextIndex
from kgstem.annotation.labels.lexicon import Lexicon, build_lexicon
from kgstem.annotation.labels.linker import LabelLinker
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

            def table(name: str) -> pl.DataFrame:
                return pl.read_parquet(archive.read(f"{name}.parquet"))

            return _assemble(manifest, table)
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise KgstemError(f"{source} is not a topic model, or is damaged. Build one with `kgstem topic`.") from error


def _assemble(manifest: dict[str, Any], table: Callable[[str], pl.DataFrame]) -> TopicModel:
    entities, is_first = table("entities"), int(manifest["version"]) == 1
    if is_first:
        entities = entities.with_columns(table("index/entities")["support"][entities["entity"]])
    linker: Linker
    if manifest["scorer"]["method"] != LabelLinker.method:
        index = TextIndex(**{part.name: table(f"index/{part.name}") for part in fields(TextIndex)})
        linker = IndexLinker(index, scorers.from_json(manifest["scorer"]))
    elif is_first:
        linker = LabelLinker(_migrated_lexicon(entities, table))
    else:
        linker = LabelLinker(Lexicon(**{part.name: table(f"lexicon/{part.name}") for part in fields(Lexicon)}))
    feedback = Feedback(table("feedback"), manifest["feedback"]) if "feedback" in manifest else None
    return TopicModel(entities, linker, table("scores"), manifest["thresholds"], feedback)


def _migrated_lexicon(entities: pl.DataFrame, table: Callable[[str], pl.DataFrame]) -> Lexicon:
    """Version 1 kept labels in the index that the other methods use, and each entity's words as a vector."""
    names = table("index/senses").filter(pl.col("label") | pl.col("alias") | ((pl.col("links") > 0) & ~pl.col("short")))
    words = table("index/vectors").join(table("index/terms"), on="term", maintain_order="left")
    contexts = words.group_by(entity="page").agg(context=pl.col("stem").str.join(" "))
    entities = entities.join(contexts, on="entity", how="left", maintain_order="left").with_columns(
        pl.col("context").fill_null(""),
        table("index/entities")["topic"][entities["entity"]],
        located=False,
        seen="support",
    )
    links = table("index/links").select(entity="page", other="entity")
    names = names.select("entity", "links", name="exact", alias=~pl.col("label"))
    return build_lexicon(names, entities, links, links.clear(), pl.Series(dtype=pl.String))
