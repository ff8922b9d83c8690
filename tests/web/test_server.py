import subprocess
import sys

import httpx
import pytest
from fastapi import APIRouter, Request

from kgstem import KgstemError
from kgstem.web.guard import MAX_REQUEST_BYTES
from kgstem.web.server import LOOPBACK, create_app, listen, run

OTHER = {"Origin": "https://other.example"}


@pytest.fixture
def client(serving):
    routes = APIRouter()

    @routes.post("/size")
    @routes.post("/open/size")
    @routes.post("/opening")
    async def size(request: Request):
        return len(await request.body())

    with httpx.Client(
        base_url=serving(routes, shared=["/open"], origins=["https://named.example/"]), trust_env=False
    ) as made:
        yield made


def test_only_the_pages_own_origin_and_host_get_through(client):
    own = client.post("/size", content=b"abc", headers={"Origin": str(client.base_url).rstrip("/")})
    assert own.json() == 3
    assert "default-src 'none'" in own.headers["content-security-policy"]
    for headers in (OTHER, {"Origin": "null"}, {"Host": "other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.post("/size", headers=headers).status_code == 403


def test_shared_paths_allow_loopback_and_named_origins_only(client):
    for origin in ("http://127.0.0.1:3333", "http://localhost:3333", "http://[::1]", "https://named.example"):
        assert client.post("/open/size", headers={"Origin": origin}).headers["access-control-allow-origin"] == origin
    for origin in ("https://other.example", "null", "http://localhost.other.example", "http://127.0.0.1.other.example"):
        assert client.post("/open/size", headers={"Origin": origin}).status_code == 403
    assert client.post("/open/size", headers={"Host": "other.example"}).status_code == 403
    assert client.post("/opening", headers={"Origin": "http://localhost:3333"}).status_code == 403


def test_a_request_past_the_limit_is_refused_even_without_a_length(client):
    assert client.post("/size", content=bytes(MAX_REQUEST_BYTES)).json() == MAX_REQUEST_BYTES
    assert client.post("/size", content=iter([bytes(MAX_REQUEST_BYTES), b"x"])).status_code == 413


def test_a_taken_port_is_explained():
    with listen(LOOPBACK, 0) as taken, pytest.raises(KgstemError, match=r"is taken.*--port"):
        run(create_app(), "Page", port=taken.getsockname()[1])


def test_a_missing_extra_is_explained():
    code = "import sys; sys.modules['fastapi'] = None; import kgstem.web"
    assert (
        "pip install 'kgstem[web]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
