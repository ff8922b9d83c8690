"""The page for deciding pairs and splitting clusters."""

import re
from collections import Counter
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, StrictBool

from kgstem.errors import KgstemError
from kgstem.reviewing import Session
from kgstem.reviewing.clusters import find_clusters
from kgstem.reviewing.contrast import side_by_side
from kgstem.web.server import render

OPEN_STREET_MAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
MAX_MEMBERS = 500


class Entity(BaseModel):
    """With its id, so that a page left open from an earlier review cannot decide on other entities."""

    row: int = Field(ge=0)
    id: str


Members = Annotated[list[Entity], Field(min_length=1, max_length=MAX_MEMBERS)]


class Decision(BaseModel):
    pair: tuple[Entity, Entity]
    same: StrictBool | None
    only_sample: bool = False


class Split(BaseModel):
    leaving: Members
    staying: Members


class Confirmation(BaseModel):
    members: Members


def tile_origin(tiles: str) -> str:
    found = re.match(r"(https?://[A-Za-z0-9.-]+(:\d+)?)/", tiles)
    if not found or not all(part in tiles for part in ("{z}", "{x}", "{y}")):
        raise KgstemError(f"--tiles is an address with {{z}}, {{x}} and {{y}}, such as {OPEN_STREET_MAP}, not {tiles}.")
    return found[1]


def router(session: Session, tiles: str = OPEN_STREET_MAP) -> APIRouter:
    routes, entities = APIRouter(), session.entities
    view = partial(side_by_side, session.profiles)

    def rows_of(given: list[Entity]) -> list[int]:
        if any(entity.row >= len(entities) or entities.ids[entity.row] != entity.id for entity in given):
            raise KgstemError("The sources have changed since this page was loaded, so nothing was saved. Reload it.")
        return [entity.row for entity in given]

    @routes.get("/")
    def page() -> HTMLResponse:
        host = tile_origin(tiles).partition("://")[2]
        return render("review.html", gold=session.file.path.name, tiles=tiles, tile_host=host)

    @routes.get("/api/status")
    def status() -> dict[str, Any]:
        said = Counter(session.verdicts.values())
        return {
            "learning": session.is_learning,
            "problem": session.problem,
            "decided": {"same": said[True], "different": said[False], "unsure": said[None]},
            "can_undo": bool(session.steps),
            "links": session.opinion.links,
            "estimate": session.estimate(),
        }

    @routes.get("/api/next")
    def next_pair(only_sample: bool = False) -> dict[str, Any]:
        question = session.next(only_sample)
        pair = question and view([question.left, question.right]) | {"score": question.score}
        return {"pair": pair, "status": status()}

    @routes.post("/api/decision")
    def decide(decision: Decision) -> dict[str, Any]:
        left, right = rows_of(list(decision.pair))
        session.decide(left, right, decision.same)
        return next_pair(decision.only_sample)

    @routes.post("/api/undo")
    def undo() -> dict[str, Any]:
        step = session.undo()
        return {"cluster" if step.is_cluster else "pair": view(step.rows), "status": status()}

    @routes.get("/api/clusters")
    def clusters(search: Annotated[str, Query(max_length=200)] = "") -> dict[str, Any]:
        return {"clusters": find_clusters(session, search.strip())}

    @routes.get("/api/cluster")
    def cluster(row: Annotated[list[int], Query(min_length=1, max_length=MAX_MEMBERS)]) -> dict[str, Any]:
        if not all(0 <= member < len(entities) for member in row):
            raise KgstemError("There is no such entity. Reload the page.")
        return view(row)

    @routes.post("/api/split")
    def split(parts: Split) -> dict[str, Any]:
        session.split(rows_of(parts.leaving), rows_of(parts.staying))
        return {"status": status()}

    @routes.post("/api/confirmation")
    def confirm(confirmation: Confirmation) -> dict[str, Any]:
        session.confirm(rows_of(confirmation.members))
        return {"status": status()}

    return routes
