"""A topic model, and its file: a zip of Parquet tables and one JSON description."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from os import PathLike

import polars as pl

from kgstem import files
from kgstem.annotation import scorers
from kgstem.annotation.index import TextIndex
from kgstem.errors import KgstemError
from kgstem.links.model import check_version
from kgstem.outputs import guarded

VERSION = 1
MAX_BYTES = 8_000_000_000
_MANIFEST = "kgstem-topic.json"


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    entities: pl.DataFrame
    """The entities that can be linked: `entity`, `iri`, `label`, the start of the `description`, and `types`."""
    index: TextIndex
    scorer: scorers.Scorer
    scores: pl.DataFrame
    """Every entity of the KB: its `iri`, its score under each filter, and whether it is in the `topic`."""
    thresholds: dict[str, float]

    @property
    def method(self) -> str:
        return type(self.scorer).__name__.lower()

    @guarded
    def write(self, path: files.FilePath) -> None:
        manifest = {"version": VERSION, "thresholds": self.thresholds, "scorer": scorers.to_json(self.scorer)}
        tables = {"entities": self.entities, "scores": self.scores}
        tables |= {f"index/{part.name}": getattr(self.index, part.name) for part in fields(TextIndex)}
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

            index = TextIndex(**{part.name: table(f"index/{part.name}") for part in fields(TextIndex)})
            scorer = scorers.from_json(manifest["scorer"])
            return TopicModel(table("entities"), index, scorer, table("scores"), manifest["thresholds"])
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise KgstemError(f"{source} is not a topic model, or is damaged. Build one with `kgstem topic`.") from error
