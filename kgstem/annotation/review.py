"""What a reviewer of annotations sees and decides, with no page in it."""

import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from kgstem.annotation.documents import Document
from kgstem.annotation.judgements import KEY, JudgementFile, digest, of_documents, read_annotations
from kgstem.annotation.model import TopicModel
from kgstem.annotation.search import Catalogue, fold, search
from kgstem.annotation.spotting import excerpts
from kgstem.errors import KgstemError
from kgstem.files import FilePath

PAGE_LENGTH = 200
_PAGE_CHARACTERS = 50_000
_CONTEXT = 70
_SHOWN = [*KEY, "document", "text", "label", "confidence", "good", "added"]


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
        self._path, self._texts = Path(path), {name: texts[name] for name in ids}
        self._documents = pl.DataFrame({"id": ids}, {"id": pl.String}).with_row_index("document")
        found = found.join(self._documents, on="id")
        written = excerpts(found.select("start", "end", text="document"), list(self._texts.values()))
        is_cut = written.str.len_chars() < pl.col("end") - pl.col("start")
        if len(moved := found.filter((pl.col("text") != written) | is_cut)):
            raise KgstemError(
                f"The text of {moved['id'][0]!r} has changed since {path} was written. Annotate it again."
            )
        self.catalogue = Catalogue(found["entity"], model)
        self._found = self._labelled(found.with_columns(text=written))
        self.judgements = JudgementFile(self._path.with_name("judgements.jsonl") if judgements is None else judgements)
        self.edition = digest(repr([[*map(digest, self._texts.values())], ids, found[KEY].sort(KEY).write_csv()]))
        """Comes back with each decision, so that a page left open on other annotations can decide nothing."""

    def listing(self, by: str, query: str, length: int) -> dict[str, Any]:
        """The first documents or entities that fit the query, with their numbers of annotations and judgements."""
        judged = self._judged()
        counts = judged.group_by(by).agg(all=pl.len(), judged=pl.col("good").count())
        if by == "document":
            rows = search(self._searchable, query, ["name", "folded_id", "words"]) if query else self._titles
        else:
            rows = self._entities(judged).with_columns(name=fold(pl.col("label")), folded_id=fold(pl.col("entity")))
            rows = search(rows, query, ["name", "folded_id"])
        shown = rows.head(length).join(counts, on=by, how="left", maintain_order="left").fill_null(0)
        good = judged["good"]
        return {
            "items": shown.select("label", "all", "judged", key=pl.col(by).cast(pl.String)).to_dicts(),
            "more": len(rows) - len(shown),
            "totals": {"all": len(good), "good": int(good.sum()), "bad": int((~good).sum())},
        }

    def document(self, number: int, offset: int) -> dict[str, Any]:
        """A page of text from `offset`, as `pieces` that each say which of its `annotations` cover them."""
        if not 0 <= number < len(self._texts):
            raise KgstemError("There is no such document.")
        name, label = self._titles["id", "label"].row(number)
        text, end = self._texts[name], offset
        annotations: list[dict[str, Any]] = []
        limit = min(offset + _PAGE_CHARACTERS, len(text))
        for row in self._shown(self._judged().filter(pl.col("start") >= offset, document=number)):
            if row["start"] >= end and (len(annotations) >= PAGE_LENGTH or row["start"] >= limit):
                limit = min(limit, row["start"])
                break
            annotations.append(row)
            end = max(end, row["end"])
        end = max(end, limit)
        cuts = sorted({offset, end, *(row[edge] for row in annotations for edge in ("start", "end"))})
        pieces = [
            {
                "start": start,
                "text": text[start:stop],
                "covering": [place for place, row in enumerate(annotations) if row["start"] <= start < row["end"]],
            }
            for start, stop in pairwise(cuts)
        ]
        page = {"annotations": annotations, "pieces": pieces, "next": end if end < len(text) else None}
        return {"id": name, "label": label, "edition": self.edition} | page

    def mentions(self, entity: str, offset: int) -> dict[str, Any]:
        """A page of the entity's annotations, each with the text `before` and `after` it."""
        found = self._judged().filter(pl.col("entity") == entity)
        annotations = self._shown(found.slice(offset, PAGE_LENGTH))
        for row in annotations:
            text, start, end = self._texts[row["id"]], row["start"], row["end"]
            before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
            row["before"] = before if start <= _CONTEXT else "…" + re.sub(r"^\S{0,15}\s", "", before)
            row["after"] = after if len(text) - end <= _CONTEXT else re.sub(r"\s\S{0,15}$", "", after) + "…"
            row["source"] = self._titles["label"][row["document"]]
        rest = offset + PAGE_LENGTH
        return self.entity(entity) | {"annotations": annotations, "next": rest if rest < len(found) else None}

    def entity(self, iri: str) -> dict[str, Any]:
        return self.catalogue.describe(pl.Series([iri])).row(0, named=True)

    def next_unjudged(self, by: str, key: str) -> dict[str, Any] | None:
        """The first unjudged annotation of the documents or entities after this one, going round to the start."""
        judged = self._judged()
        order = (self._documents if by == "document" else self._entities(judged)).select(by).with_row_index("place")
        current = order.filter(pl.col(by).cast(pl.String) == key)["place"].first()
        waiting = judged.filter(pl.col("good").is_null()).join(order, on=by, maintain_order="left")
        is_behind = pl.col("place").cast(pl.Int64) <= (-1 if current is None else current)
        return next(iter(self._shown(waiting.sort(is_behind, "place", maintain_order=True).head(1))), None)

    def judge(self, edition: str, key: dict[str, Any], good: bool | None) -> None:
        self.judgements.record(self._line(self._existing(edition, key), good))

    def add(self, edition: str, key: dict[str, Any], instead_of: str | None) -> None:
        """Call a span a good mention of an entity, and a bad one of the entity that this replaces."""
        self._check(edition)
        text = self._texts.get(key["id"], "")
        if not 0 <= key["start"] < key["end"] <= len(text):
            raise KgstemError("Select some words of the document.")
        if not self.catalogue.has(key["entity"]):
            raise KgstemError(f"The model has no entity {key['entity']}.")
        added = key | {"text": text[key["start"] : key["end"]], "added": self._found.filter(**key).is_empty()}
        replaced = [] if instead_of is None else [self._existing(edition, key | {"entity": instead_of})]
        self.judgements.record(*(self._line(row, False) for row in replaced), self._line(added, True))

    def _check(self, edition: str) -> None:
        if edition != self.edition:
            raise KgstemError("This page shows other annotations than the server has. Reload it.")

    def _existing(self, edition: str, key: dict[str, Any]) -> dict[str, Any]:
        self._check(edition)
        for row in self._judged().filter(**key).iter_rows(named=True):
            return row
        raise KgstemError("This annotation is gone. Reload the page.")

    def _line(self, annotation: dict[str, Any], good: bool | None) -> dict[str, Any]:
        return annotation | {
            "good": good,
            "digest": digest(self._texts[annotation["id"]]),
            "annotations": self._path.name,
        }

    def _judged(self) -> pl.DataFrame:
        """The annotations and the mentions that a reviewer added, in text order."""
        judgements = of_documents(self.judgements.read(), self._texts)
        found = self._found.join(judgements.select(*KEY, "good"), on=KEY, how="left").with_columns(added=False)
        added = judgements.filter("added").join(self._found, on=KEY, how="anti").join(self._documents, on="id")
        return pl.concat([found, self._labelled(added)], how="diagonal").select(_SHOWN).sort("document", *KEY)

    def _labelled(self, annotations: pl.DataFrame) -> pl.DataFrame:
        return annotations.join(self.catalogue.describe(annotations["entity"].unique())["entity", "label"], on="entity")

    def _shown(self, annotations: pl.DataFrame) -> list[dict[str, Any]]:
        return annotations.select(*_SHOWN, edition=pl.lit(self.edition)).to_dicts()

    def _entities(self, judged: pl.DataFrame) -> pl.DataFrame:
        return judged.group_by("entity", "label").len().sort("len", "label", "entity", descending=[True, False, False])

    @cached_property
    def _titles(self) -> pl.DataFrame:
        """A document that describes an entity has its label."""
        return self._documents.with_columns(self.catalogue.describe(self._documents["id"])["label"])

    @cached_property
    def _searchable(self) -> pl.DataFrame:
        words = pl.lit(pl.Series(list(self._texts.values()), dtype=pl.String))
        return self._titles.with_columns(name=fold(pl.col("label")), folded_id=fold(pl.col("id")), words=fold(words))
