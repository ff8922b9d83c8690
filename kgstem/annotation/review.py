"""What a reviewer of annotations sees and decides, with no page in it."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from kgstem.annotation.documents import Document
from kgstem.annotation.judgements import KEY, JudgementFile, of_documents, read_annotations
from kgstem.annotation.model import TopicModel
from kgstem.annotation.spotting import excerpts
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.mapping.names import local_name

LIST_LENGTH = 200
PAGE_LENGTH = 200
_CONTEXT = 70
_MAX_PLAIN = 5000
_SHOWN = ["number", "id", "document", "text", "entity", "label", "confidence", "good"]


class Review:
    def __init__(
        self, path: FilePath, documents: list[Document], judgements: FilePath | None, model: TopicModel | None
    ) -> None:
        ids, found = read_annotations(path)
        texts = {str(document.id): document.text for document in documents}
        if missing := [name for name in ids if name not in texts]:
            raise KgstemError(
                f"No text for the document {missing[0]!r} of {path}. Give the annotated documents with --docs."
            )
        self._texts = [texts[name] for name in ids]
        self._documents = pl.DataFrame({"id": ids}, {"id": pl.String}).with_row_index("document")
        found = found.join(self._documents, on="id").sort("document", "start", "end", "entity").with_row_index("number")
        written = excerpts(found.select("start", "end", text="document"), self._texts)
        if len(
            moved := found.filter(
                (pl.col("text") != written) | (written.str.len_chars() < pl.col("end") - pl.col("start"))
            )
        ):
            raise KgstemError(
                f"The text of {moved['id'][0]!r} has changed since {path} was written. Annotate it again."
            )
        self._entities = _describe(found["entity"].unique(), model)
        self._found = found.with_columns(text=written).join(
            self._entities["entity", "label"], on="entity", maintain_order="left"
        )
        self.judgements = JudgementFile(Path(path).with_name("judgements.jsonl") if judgements is None else judgements)

    def totals(self) -> dict[str, int]:
        good = self._judged()["good"]
        return {"all": len(good), "good": int(good.sum()), "bad": int((~good).sum())}

    def listing(self, by: str, search: str) -> dict[str, Any]:
        """The documents or entities whose name holds `search`, with their numbers of annotations and judgements."""
        counts = self._judged().group_by(by).agg(all=pl.len(), judged=pl.col("good").count())
        if by == "document":
            rows = (
                self._documents.join(counts, on=by, how="left", maintain_order="left")
                .fill_null(0)
                .rename({"id": "label"})
            )
        else:
            rows = self._entities.join(counts, on=by).sort(-pl.col("all").cast(pl.Int64), "label", "entity")
        rows = rows.filter(pl.col("label").str.to_lowercase().str.contains(search.lower(), literal=True))
        shown = rows.head(LIST_LENGTH).select("label", "all", "judged", key=pl.col(by).cast(pl.String))
        return {"items": shown.to_dicts(), "more": len(rows) - len(shown)}

    def document(self, number: int, page: int) -> dict[str, Any]:
        """A page of the document's annotations, each with the text `before` it, and the text `after` the last."""
        if not 0 <= number < len(self._texts):
            raise KgstemError("There is no such document.")
        text, found = self._texts[number], self._judged().filter(document=number)
        first = page * PAGE_LENGTH
        reached = found["end"][first - 1] if 0 < first <= len(found) else 0
        annotations = []
        for row in found.slice(first, PAGE_LENGTH).iter_rows(named=True):
            annotations.append(
                {name: row[name] for name in _SHOWN} | {"before": _abridged(text[reached : row["start"]])}
            )
            reached = max(reached, row["end"])
        more = len(found) > first + PAGE_LENGTH
        after = "" if more else _abridged(text[reached:])
        return {"label": self._documents["id"][number], "annotations": annotations, "after": after, "more": more}

    def mentions(self, entity: str, page: int) -> dict[str, Any]:
        """A page of the entity's annotations, each with the text `before` and `after` it."""
        found = self._judged().filter(pl.col("entity") == entity)
        annotations = []
        for row in found.slice(page * PAGE_LENGTH, PAGE_LENGTH).iter_rows(named=True):
            text, start, end = self._texts[row["document"]], row["start"], row["end"]
            before = text[:start] if start <= _CONTEXT else "…" + text[start - _CONTEXT : start].split(" ", 1)[-1]
            after = text[end:] if len(text) - end <= _CONTEXT else text[end : end + _CONTEXT].rsplit(" ", 1)[0] + "…"
            annotations.append({name: row[name] for name in _SHOWN} | {"before": before, "after": after})
        return self.entity(entity) | {"annotations": annotations, "more": len(found) > (page + 1) * PAGE_LENGTH}

    def entity(self, iri: str) -> dict[str, Any]:
        for row in self._entities.filter(pl.col("entity") == iri).iter_rows(named=True):
            return row
        raise KgstemError("No annotation links to this entity.")

    def judge(self, number: int, name: str, entity: str, good: bool | None) -> None:
        found = self._found.filter(pl.col("number") == number, pl.col("id") == name, pl.col("entity") == entity)
        if found.is_empty():
            raise KgstemError("This page shows other annotations than the server has. Reload it.")
        self.judgements.record(found.row(0, named=True) | {"good": good, "digest": None, "annotations": None})

    def _judged(self) -> pl.DataFrame:
        return self._found.join(
            of_documents(self.judgements.read(), dict(zip(self._documents["id"], self._texts, strict=True)))[
                *KEY, "good"
            ],
            on=KEY,
            how="left",
            maintain_order="left",
        )


def _describe(iris: pl.Series, model: TopicModel | None) -> pl.DataFrame:
    names = pl.Series([unquote(local_name(iri)).replace("_", " ") for iri in iris], dtype=pl.String)
    entities = pl.DataFrame({"entity": iris, "label": names, "description": ""})
    if model is None:
        return entities
    return entities.update(model.entities.select("label", "description", entity="iri"), on="entity")


def _abridged(text: str) -> str:
    """A long stretch with no annotation would only slow the page."""
    return text if len(text) <= _MAX_PLAIN else f"{text[: _MAX_PLAIN // 2]}\n[…]\n{text[-_MAX_PLAIN // 2 :]}"
