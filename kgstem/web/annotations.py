"""The page for judging annotations, by document or by entity."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from kgstem import progress
from kgstem.annotation.documents import read_documents
from kgstem.annotation.model import TopicModel, load_model
from kgstem.annotation.review import Review
from kgstem.files import FilePath
from kgstem.mapping import MappingLike
from kgstem.options import ReadOptions
from kgstem.web.server import render

Page = Annotated[int, Query(ge=0, le=10**6)]


class Judgement(BaseModel):
    number: int = Field(ge=0, lt=2**32)
    id: str
    entity: str
    good: bool | None


def router(
    annotations: FilePath,
    *,
    docs: Any = None,
    judgements: FilePath | None = None,
    model: FilePath | TopicModel | None = None,
    mapping: MappingLike | None = None,
    options: ReadOptions | None = None,
) -> APIRouter:
    """`docs` are the documents that were annotated, and `model` adds the entities' descriptions."""
    documents = read_documents([] if docs is None else docs, mapping, options or {})
    review = Review(annotations, documents, judgements, None if model is None else load_model(model))
    progress.note(f"Judgements are kept in {review.judgements.path}.")
    routes = APIRouter()

    @routes.get("/")
    def page() -> HTMLResponse:
        return render("annotations.html", name=Path(annotations).name, has_model=model is not None)

    @routes.get("/api/list")
    def listing(by: Literal["document", "entity"], search: str = "") -> dict[str, Any]:
        return review.listing(by, search) | {"totals": review.totals()}

    @routes.get("/api/document")
    def document(key: int, page: Page = 0) -> dict[str, Any]:
        return review.document(key, page)

    @routes.get("/api/entity")
    def mentions(key: str, page: Page = 0) -> dict[str, Any]:
        return review.mentions(key, page)

    @routes.get("/api/description")
    def description(key: str) -> dict[str, Any]:
        return review.entity(key)

    @routes.post("/api/judgement")
    def judge(judgement: Judgement) -> dict[str, bool | None]:
        review.judge(judgement.number, judgement.id, judgement.entity, judgement.good)
        return {"good": judgement.good}

    return routes
