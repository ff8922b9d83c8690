"""The base of every page and service: templates, static files, the guard and the listening socket."""

import errno
import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import jinja2
import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.web.guard import Guard

LOOPBACK = "127.0.0.1"

_FOLDER = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([_FOLDER / "templates", _FOLDER.parent / "static"]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values))


def is_from_a_browser(request: Request) -> bool:
    """Java's own HTTP client also asks for HTML unless it is told otherwise."""
    headers = request.headers
    return "text/html" in headers.get("accept", "") and not headers.get("user-agent", "").startswith("Java")


def create_app(
    *routers: APIRouter,
    host: str = LOOPBACK,
    shared: Sequence[str] = (),
    origins: Sequence[str] = (),
    images: Sequence[str] = (),
) -> FastAPI:
    """`shared` are the paths that pages on this machine or from `origins` may call. `images` are origins too."""
    app = FastAPI(openapi_url=None)
    for router in routers:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=_FOLDER / "static", packages=[("kgstem", "static")]))
    app.add_exception_handler(KgstemError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    app.add_middleware(Guard, host_names=[host, socket.gethostname()], shared=shared, origins=origins, images=images)
    return app


def run(app: FastAPI, what: str, *, port: int, host: str = LOOPBACK, path: str = "/") -> None:
    """Serve until Ctrl-C, after telling the user "`what` at URL"."""
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        name = f"[{host}]" if ":" in host else host
        progress.note(f"{what} at http://{name}:{listener.getsockname()[1]}{path} (Ctrl-C stops it)")
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KgstemError(f"Port {port} is taken. Choose another with --port; 0 picks a free one.") from error
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise KgstemError(f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port.") from error
    # Without this, each reply on a kept-alive connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"error": "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors())}, 400)
    return JSONResponse({"error": str(error)}, 400)
