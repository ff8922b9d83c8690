"""The page for judging annotations, by document or by entity."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from kgstem import progress
from kgstem.annotation.documents import read_documents
from kgstem.annotation.judgements import KEY
from kgstem.annotation.model import TopicModel, load_model
from kgstem.annotation.review import PAGE_LENGTH, Review
from kgstem.files import FilePath
from kgstem.mapping import MappingLike
from kgstem.options import ReadOptions
from kgstem.web.server import render

Offset = Annotated[int, Query(ge=0, lt=2**31)]
View = Literal["document", "entity"]


class AnnotationKey(BaseModel):
    edition: str = ""
    id: str
    start: int = Field(default=0, ge=0, lt=2**31)
    end: int = Field(default=0, ge=0, lt=2**31)
    entity: str

    @property
    def key(self) -> dict[str, Any]:
        return self.model_dump(include=set(KEY))


class Judgement(AnnotationKey):
    good: bool | None


class Addition(AnnotationKey):
    instead_of: str | None = None


def router(
    annotations: FilePath,
    *,
    docs: Any = None,
    judgements: FilePath | None = None,
    model: FilePath | TopicModel | None = None,
    mapping: MappingLike | None = None,
    options: ReadOptions | None = None,
) -> APIRouter:
    """`docs` are the documents that were annotated, and `model` adds the entities to choose from."""
    documents = read_documents([] if docs is None else docs, mapping, options or {})
    review = Review(annotations, documents, judgements, None if model is None else load_model(model))
    progress.note(f"Judgements are kept in {review.judgements.path}.")
    routes = APIRouter()

    @routes.get("/")
    def page() -> HTMLResponse:
        return render("annotations.html", name=Path(annotations).name, has_model=model is not None)

    @routes.get("/api/list")
    def listing(by: View, search: str = "", length: Offset = PAGE_LENGTH) -> dict[str, Any]:
        return review.listing(by, search, length)

    @routes.get("/api/document")
    def document(key: int, offset: Offset = 0) -> dict[str, Any]:
        return review.document(key, offset)

    @routes.get("/api/entity")
    def mentions(key: str, offset: Offset = 0) -> dict[str, Any]:
        return review.mentions(key, offset)

    @routes.get("/api/description")
    def description(key: str) -> dict[str, Any]:
        return review.entity(key)

    @routes.get("/api/choices")
    def choices(search: Annotated[str, Query(max_length=2000)]) -> list[dict[str, Any]]:
        return review.catalogue.choices(search).to_dicts()

    @routes.get("/api/unjudged")
    def unjudged(by: View, key: str = "") -> dict[str, Any] | None:
        return review.next_unjudged(by, key)

    @routes.post("/api/judgement")
    def judge(judgement: Judgement) -> dict[str, bool | None]:
        review.judge(judgement.edition, judgement.key, judgement.good)
        return {"good": judgement.good}

    @routes.post("/api/mention")
    def add(addition: Addition) -> dict[str, Any]:
        review.add(addition.edition, addition.key, addition.instead_of)
        return addition.key

    return routes
