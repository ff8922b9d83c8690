"""Annotated documents, and the formats that they are written in."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote

import polars as pl

from kgstem import files
from kgstem.annotation import holds_annotations
from kgstem.annotation.documents import Document
from kgstem.annotation.rdf import write_nif
from kgstem.errors import KgstemError
from kgstem.links import Links, require_iris, write_links
from kgstem.outputs import guarded
from kgstem.vocabulary import PREFIXES, is_iri

if TYPE_CHECKING:
    from kgstem.publishing import PublishReport

MENTIONS = PREFIXES["schema"] + "mentions"
_NIF_ENDINGS = (".nif", ".nif.ttl")
_MENTIONS_ENDINGS = (".nt", ".ttl", ".csv")


@dataclass(frozen=True, eq=False, repr=False)
class Annotations:
    """Iterating gives each document's `{"id", "annotations"}`, as JSON lines hold it."""

    documents: Sequence[Document]
    found: pl.DataFrame
    """`document` (its number), `start`, `end`, `text`, `entity` and `confidence`, in text order."""
    base: str | None = None

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(json.loads, self._lines())

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        entities = self.found["entity"].n_unique()
        return f"Documents: {len(self.documents):,}. Annotations: {len(self.found):,}. Entities: {entities:,}."

    def to_frame(self) -> pl.DataFrame:
        """One row for each annotation: `id`, `start`, `end`, `text`, `entity`, `confidence`."""
        return self._with_ids([str(document.id) for document in self.documents])

    @property
    def links(self) -> Links:
        """One `schema:mentions` link from each document to each of its entities."""
        frame = self._with_ids(document_iris(self.documents, self.base))
        pairs = frame.group_by(source="id", target="entity").agg(score=pl.col("confidence").max())
        return Links(pairs.sort("source", "target").with_columns(reason=pl.lit("matched")), MENTIONS)

    @guarded
    def write(self, path: files.FilePath | None = None) -> None:
        """JSON lines (.jsonl, or no path), NIF (.nif, .nif.ttl) or `schema:mentions` (.nt, .ttl, .csv)."""
        check_output(path)
        check_ids(path, self.documents, self.base)
        if path is None:
            sys.stdout.writelines(self._lines())
        elif holds_annotations(path):
            with files.writing(path) as stream:
                stream.writelines(line.encode() for line in self._lines())
        elif files.plain_name(path).endswith(_NIF_ENDINGS):
            require_iris(self.links, f"Cannot write {path}")
            with files.writing(path) as stream:
                self._write_nif(stream)
        else:
            write_links(self.links, path)

    def publish(self, to: files.FilePath, *, graph: str, name: str = "default", **options: Any) -> "PublishReport":
        """Publish the `schema:mentions` links, with the options of `kgstem.publish`."""
        from kgstem.publishing import publish_links

        require_document_iris(self.documents, self.base, "Cannot publish")
        return publish_links(self.links, to, graph, name, **options)

    def _lines(self) -> Iterator[str]:
        lists = self.found.group_by("document").agg(
            pl.struct(pl.exclude("document")).struct.json_encode().str.join(",")
        )
        by_document = dict(lists.iter_rows())
        for number, document in enumerate(self.documents):
            name = json.dumps(document.id, ensure_ascii=False)
            yield f'{{"id":{name},"annotations":[{by_document.get(number, "")}]}}\n'

    def _with_ids(self, ids: list[str]) -> pl.DataFrame:
        return self.found.drop("document").insert_column(0, pl.Series("id", ids, pl.String)[self.found["document"]])

    def _write_nif(self, stream: IO[bytes]) -> None:
        iris = document_iris(self.documents, self.base)
        texts = {"id": iris, "text": [document.text for document in self.documents]}
        write_nif(pl.DataFrame(texts, dict.fromkeys(texts, pl.String)), self._with_ids(iris), stream)


def check_output(path: files.FilePath | None) -> None:
    if path is not None:
        if not holds_annotations(path) and not files.plain_name(path).endswith(_NIF_ENDINGS + _MENTIONS_ENDINGS):
            raise KgstemError(
                f"Cannot write annotations to {path}: end its name with .jsonl, with .nif or .nif.ttl for NIF, "
                "or with .nt, .ttl or .csv for schema:mentions."
            )
        files.check_writable(path)


def check_ids(path: files.FilePath | None, documents: Sequence[Document], base: str | None) -> None:
    if path is not None and files.plain_name(path).endswith((".nif", ".nt", ".ttl")):
        require_document_iris(documents, base, f"Cannot write {path}")


def require_document_iris(documents: Sequence[Document], base: str | None, refusal: str) -> None:
    for iri in document_iris(documents, base):
        if not is_iri(iri):
            raise KgstemError(
                f"{refusal}: the document id {iri!r} is not an IRI. Give --base, an IRI to put before it."
            )


def document_iris(documents: Sequence[Document], base: str | None) -> list[str]:
    """Ids that are not IRIs go under the base, when there is one."""
    names = (str(document.id) for document in documents)
    return [name if base is None or is_iri(name) else base + quote(name.lstrip("/")) for name in names]
