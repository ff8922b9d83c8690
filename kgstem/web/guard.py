"""What every request must pass: the right host, the right origin and a bounded size."""

from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 10_000_000
_LOOPBACK_ORIGIN = r"https?://(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?"


class Guard:
    """Keeps other web sites, open in the same browser, from reading or changing what is served here."""

    def __init__(
        self,
        app: ASGIApp,
        host_names: Sequence[str],
        shared: Sequence[str],
        origins: Sequence[str],
        images: Sequence[str],
    ) -> None:
        self.app = app
        self.shared_app = CORSMiddleware(
            app,
            allow_origins=[origin.lower().rstrip("/") for origin in origins],
            allow_origin_regex=_LOOPBACK_ORIGIN,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
        self.host_names = {"localhost", *(name.lower() for name in host_names)}
        self.shared = shared
        self.policy = (
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; "
            f"form-action 'self'; img-src {' '.join(['data:', *images])} 'self'"
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        is_shared = any(f"{scope['path']}/".startswith(f"{prefix}/") for prefix in self.shared)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply = MutableHeaders(scope=message)
                reply["Content-Security-Policy"] = self.policy + ("" if is_shared else "; frame-ancestors 'none'")
                reply["X-Content-Type-Options"] = "nosniff"
                reply["Cache-Control"] = "no-store"
            await send(message)

        async def refuse(status: int, reason: str) -> None:
            await JSONResponse({"error": reason}, status)(scope, receive, send_with_policy)

        if not self._knows(headers.get("host", "")):
            return await refuse(403, "Unknown host name. Use the address that kgstem printed.")
        is_allowed = is_shared and self.shared_app.is_allowed_origin(headers.get("origin", ""))
        if _is_from_another_site(headers) and not is_allowed:
            advice = " To let one in, name it with --allow-origin." if is_shared else ""
            return await refuse(403, f"Requests from other sites are refused.{advice}")
        body = await _read_body(receive)
        if body is None:
            return await refuse(413, f"A request may hold {MAX_REQUEST_BYTES // 1_000_000} MB at most.")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await (self.shared_app if is_shared else self.app)(scope, replay, send_with_policy)

    def _knows(self, host: str) -> bool:
        # DNS rebinding needs a name that the other site controls, so any plain address is safe.
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.host_names or bool(ip_address(name))
        except ValueError:
            return False


def _is_from_another_site(headers: Headers) -> bool:
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != headers["host"]
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-mode") != "navigate"


async def _read_body(receive: Receive) -> bytes | None:
    """The body, or None as soon as it is too large."""
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            return None
        if not message.get("more_body"):
            return bytes(body)
