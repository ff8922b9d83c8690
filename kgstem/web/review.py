"""The page for deciding pairs and splitting clusters."""

import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, StrictBool

from kgstem.errors import KgstemError
from kgstem.explanation.display import OPEN_STREET_MAP
from kgstem.reviewing import Session
from kgstem.reviewing.clusters import find_clusters
from kgstem.reviewing.conflicts import Conflict
from kgstem.reviewing.contrast import listed, side_by_side
from kgstem.reviewing.session import Attempt
from kgstem.web.server import render

MAX_MEMBERS = 500


class Entity(BaseModel):
    """With its id, so that a page left open from an earlier review cannot decide on other entities."""

    row: int = Field(ge=0)
    id: str


Token = Annotated[str, Field(max_length=100)]
Members = Annotated[list[Entity], Field(min_length=1, max_length=MAX_MEMBERS)]


class Answer(BaseModel):
    step: Token = Field(default_factory=lambda: uuid.uuid4().hex)
    """Made up by the page, which can then find out what became of an answer whose reply was lost."""
    withdrawn: list[tuple[Entity, Entity]] = []


class PairAnswer(Answer):
    pair: tuple[Entity, Entity]
    same: StrictBool | None
    only_sample: bool = False


class Split(Answer):
    leaving: Members
    staying: Members


class Confirmation(Answer):
    members: Members


def tile_origin(tiles: str) -> str:
    found = re.match(r"(https?://[A-Za-z0-9.-]+(:\d+)?)/", tiles)
    if not found or not all(part in tiles for part in ("{z}", "{x}", "{y}")):
        raise KgstemError(f"--tiles is an address with {{z}}, {{x}} and {{y}}, such as {OPEN_STREET_MAP}, not {tiles}.")
    return found[1]


def router(session: Session, tiles: str = OPEN_STREET_MAP) -> APIRouter:
    routes, entities = APIRouter(), session.entities
    view = partial(side_by_side, session.profiles)

    def rows_of(given: Sequence[Entity]) -> list[int]:
        if any(entity.row >= len(entities) or entities.ids[entity.row] != entity.id for entity in given):
            raise KgstemError("The sources have changed since this page was loaded, so nothing was saved. Reload it.")
        return [entity.row for entity in given]

    def conflict_of(answer: Answer, tab: str, save: Callable[[Attempt], None]) -> dict[str, Any] | None:
        """Save the answer, or else give the earlier ones that stand in its way."""
        withdrawn = [(rows[0], rows[1]) for rows in map(rows_of, answer.withdrawn)]
        try:
            save(Attempt(answer.step, tab, withdrawn))
        except Conflict as conflict:
            members = iter(listed(session.profiles, [row for code in conflict.earlier for row in divmod(code, 2**32)]))
            earlier = [{"pair": [next(members), next(members)], "same": same} for same in conflict.earlier.values()]
            return {"conflict": {"is_direct": conflict.is_direct, "earlier": earlier}}
        return None

    @routes.get("/")
    def page() -> HTMLResponse:
        return render("review.html", gold=session.file.path.name, tiles=tiles, served=True)

    @routes.get("/api/status")
    def status(tab: Token = "") -> dict[str, Any]:
        said, step = Counter(session.refresh().values()), session.last_step(tab)
        return {
            "learning": session.is_learning,
            "problem": session.problem,
            "decided": {"same": said[True], "different": said[False], "unsure": said[None]},
            "undo": step and {"step": step.id, "is_own": step.author == tab, "words": step.about["words"]},
            "links": session.opinion.links,
            "estimate": session.estimate(),
            "outlook": session.outlook(),
        }

    @routes.get("/api/next")
    def next_pair(only_sample: bool = False, tab: Token = "") -> dict[str, Any]:
        question = session.next(only_sample)
        pair = question and view([question.left, question.right]) | {"score": question.score}
        return {"pair": pair, "status": status(tab)}

    @routes.post("/api/decision")
    def decide(answer: PairAnswer, tab: Token = "") -> dict[str, Any]:
        left, right = rows_of(answer.pair)
        save = partial(session.decide, left, right, answer.same)
        return conflict_of(answer, tab, save) or next_pair(answer.only_sample, tab)

    @routes.post("/api/undo")
    def undo(step: Token, tab: Token = "") -> dict[str, Any]:
        if (found := next((each for each in session.file.steps() if each.id == step), None)) is None:
            raise KgstemError("That step has been undone already.")
        rows = session.undo(found)
        shown = {"cluster" if found.about["is_cluster"] else "pair": view(rows)} if len(rows) > 1 else {}
        return shown | {"status": status(tab)}

    @routes.get("/api/clusters")
    def clusters(search: Annotated[str, Query(max_length=200)] = "") -> dict[str, Any]:
        return {"clusters": find_clusters(session, search.strip())}

    @routes.get("/api/cluster")
    def cluster(row: Annotated[list[int], Query(min_length=1, max_length=MAX_MEMBERS)]) -> dict[str, Any]:
        if not all(0 <= member < len(entities) for member in row):
            raise KgstemError("There is no such entity. Reload the page.")
        return view(row)

    @routes.post("/api/split")
    def split(parts: Split, tab: Token = "") -> dict[str, Any]:
        save = partial(session.split, rows_of(parts.leaving), rows_of(parts.staying))
        return conflict_of(parts, tab, save) or {"status": status(tab)}

    @routes.post("/api/confirmation")
    def confirm(whole: Confirmation, tab: Token = "") -> dict[str, Any]:
        return conflict_of(whole, tab, partial(session.confirm, rows_of(whole.members))) or {"status": status(tab)}

    return routes
