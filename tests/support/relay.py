"""A TCP relay on loopback that keeps all that passes through it."""

import select
import socket
from socketserver import BaseRequestHandler, ThreadingTCPServer

from tests.support.background import InBackground


class _Handler(BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            routes = {self.request: (upstream, self.server.sent), upstream: (self.request, self.server.received)}
            while data := (end := select.select(list(routes), [], [])[0][0]).recv(1 << 20):
                other, record = routes[end]
                record.extend(data)
                other.sendall(data)


class Relay(InBackground, ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.sent, self.received = upstream_port, bytearray(), bytearray()
        self.address = f"tcp://127.0.0.1:{self.server_address[1]}"
