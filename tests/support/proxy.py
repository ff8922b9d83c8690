"""A proxy that stands in front of a real store and makes things go wrong."""

import http.client
import urllib.parse
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.background import InBackground

HOP_HEADERS = {"accept-encoding", "connection", "content-length", "host", "transfer-encoding"}


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    """Names in lower case."""


@dataclass
class Request:
    upstream: str
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def query(self):
        return self._parameter("query")

    @property
    def update(self):
        return self._parameter("update")

    def _parameter(self, name):
        return urllib.parse.parse_qs(self.body.decode()).get(name, [""])[0]

    def forward(self, **headers):
        """The real store's reply."""
        connection = http.client.HTTPConnection(self.upstream)
        sent = {name: value for name, value in self.headers.items() if name not in HOP_HEADERS}
        connection.request(self.method, self.path, self.body, sent | headers)
        with connection.getresponse() as reply:
            kept = {name.lower(): value for name, value in reply.getheaders() if name.lower() not in HOP_HEADERS}
            result = Reply(reply.status, reply.read(), kept)
        connection.close()
        return result


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.server.upstream, self.command, self.path, headers, body)
        self.server.requests.append(request)
        if (reply := self.server.fault(request)) is None:
            return
        self.send_response_only(reply.status)
        for name, value in ({"content-length": str(len(reply.body))} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST


class Proxy(InBackground, ThreadingHTTPServer):
    """`fault(request)` gives the Reply, or None to hang up without one."""

    def __init__(self, url, fault=Request.forward):
        super().__init__(("127.0.0.1", 0), _Handler)
        parts = urllib.parse.urlsplit(url)
        self.upstream, self.fault, self.requests = parts.netloc, fault, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}{parts.path}"
