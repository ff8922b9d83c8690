"""The Reconciliation Service API at `/reconcile`."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse

from kgstem.errors import KgstemError
from kgstem.reconciliation import Service, TooMany, read_extension, read_queries
from kgstem.reconciliation.messages import MAX_LETTERS
from kgstem.reconciliation.service import Json
from kgstem.web.guard import MAX_REQUEST_BYTES
from kgstem.web.server import is_from_a_browser, render

PATH = "/reconcile"
Prefix = Annotated[str, Query(max_length=MAX_LETTERS)]
Count = Annotated[int, Query(ge=0, le=10_000)]


def router(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def home(request: Request) -> Response:
        if not is_from_a_browser(request):
            return RedirectResponse(PATH)
        address = _address(request)
        return render("serve.html", address=address, name=service.manifest(address)["name"], service=service)

    @routes.api_route(PATH, methods=["GET", "POST"])
    @routes.api_route(f"{PATH}/", methods=["GET", "POST"])
    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=0, max_part_size=MAX_REQUEST_BYTES) as form:
            given = {**request.query_params, **{name: str(value) for name, value in form.items()}}
        if "queries" in given or "extend" in given:
            return await run_in_threadpool(_answer, service, given)
        if request.method == "POST" and "application/json" in request.headers.get("content-type", ""):
            raise KgstemError("Send a form with the JSON in its field queries or extend.")
        return home(request) if is_from_a_browser(request) else JSONResponse(service.manifest(_address(request)))

    @routes.get(f"{PATH}/preview")
    def preview(request: Request, id: str) -> Response:
        # OpenRefine 3.6 leaves &, + and # in an id unescaped. The page's script sends what follows a #.
        whole = unquote(request.url.query.removeprefix("id="))
        profile = service.profile(whole) or service.profile(id)
        page = render("reconcile.html", entity=profile)
        page.status_code = 200 if profile or service.has_id_starting(f"{whole}#") else 404
        return page

    @routes.get(f"{PATH}/suggest/entity")
    def suggest_entities(prefix: Prefix = "", cursor: Count = 0) -> Json:
        return {"result": service.suggest_entities(prefix, cursor)}

    @routes.get(f"{PATH}/suggest/property")
    def suggest_properties(prefix: Prefix = "", cursor: Count = 0) -> Json:
        return {"result": service.suggest_properties(prefix)[cursor:]}

    @routes.get(f"{PATH}/suggest/type")
    def suggest_types(prefix: Prefix = "", cursor: Count = 0) -> Json:
        return {"result": service.suggest_types(prefix)[cursor:]}

    @routes.get(f"{PATH}/properties")
    def propose_properties(type: str = service.type["id"], limit: Count = 0) -> Json:
        proposed = service.propose_properties()
        return {"type": type, "properties": proposed[: limit or None]} | ({"limit": limit} if limit else {})

    return routes


def _address(request: Request) -> str:
    return str(request.base_url).rstrip("/") + PATH


def _answer(service: Service, given: dict[str, str]) -> Response:
    if "queries" not in given:
        return JSONResponse(service.extend(read_extension(given["extend"])))
    try:
        return JSONResponse(service.reconcile(read_queries(given["queries"])))
    except TooMany as error:
        return JSONResponse({"error": str(error)}, 413)
