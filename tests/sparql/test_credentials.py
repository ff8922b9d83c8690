import base64

import pytest

from kgstem import KgstemError
from kgstem.sparql import job, open_store
from tests.support.proxy import Reply

SECRET = "s3cr3t"
BASIC = "Basic " + base64.b64encode(f"ada:{SECRET}".encode()).decode()


def demanding(authorization):
    def fault(request):
        given = request.headers.get("authorization")
        return request.forward() if given == authorization else Reply(401, b"", {"www-authenticate": 'Basic realm="x"'})

    return fault


def touch(url):
    assert open_store(url).exists("")


def logins(front):
    return {request.headers.get("authorization") for request in front.requests} - {None}


@pytest.mark.parametrize(
    "environment, header",
    [({"KGSTEM_USER": "ada", "KGSTEM_PASSWORD": SECRET}, BASIC), ({"KGSTEM_TOKEN": SECRET}, f"Bearer {SECRET}")],
)
def test_basic_and_bearer(oxigraph, proxy, monkeypatch, environment, header):
    front = proxy(oxigraph.url, demanding(header))
    with pytest.raises(KgstemError, match=r"needs a login.*KGSTEM_TOKEN"):
        touch(front.url)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    touch(front.url)


def test_digest_for_queries(virtuoso):
    touch(virtuoso.url + "-auth")


def test_netrc_serves_named_hosts_only(oxigraph, proxy, monkeypatch, tmp_path):
    ours, other = proxy(oxigraph.url, demanding(BASIC)), proxy(oxigraph.url, demanding(BASIC))
    (tmp_path / "netrc").write_text(
        f"machine {ours.host} login ada password {SECRET}\ndefault login ada password {SECRET}"
    )
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    touch(ours.url)
    with pytest.raises(KgstemError, match="needs a login"):
        touch(other.url)


def test_a_job_with_two_hosts_must_name_the_one_that_gets_the_login(oxigraph, proxy, monkeypatch):
    ours, other = proxy(oxigraph.url), proxy(oxigraph.url)
    monkeypatch.setenv("KGSTEM_TOKEN", SECRET)
    with pytest.raises(KgstemError, match="KGSTEM_HOST"), job(ours.url, "city.ttl", None):
        touch(other.url)
    with pytest.raises(KgstemError, match="KGSTEM_HOST"):
        open_store(ours.url, update_url=other.url)
    assert not ours.requests and not other.requests
    for named in (ours.host, ours.url):
        monkeypatch.setenv("KGSTEM_HOST", named)
        with job(ours.url, other.url):
            touch(ours.url)
            touch(other.url)
    assert all("authorization" in request.headers for request in ours.requests)
    assert logins(other) == set()


def test_a_redirect_is_followed_on_the_same_host_only(oxigraph, proxy, monkeypatch):
    monkeypatch.setenv("KGSTEM_TOKEN", SECRET)
    other = proxy(oxigraph.url)
    moves = {"/old": "/query", "/away": other.url}

    def redirect(request):
        return Reply(302, headers={"location": moves[request.path]}) if request.path in moves else request.forward()

    front = proxy(oxigraph.url, redirect)
    touch(f"http://{front.host}/old")
    with pytest.raises(KgstemError, match=f"redirects to {other.url}"):
        touch(f"http://{front.host}/away")
    assert not other.requests


@pytest.mark.parametrize("login", [f"ada:{SECRET}", SECRET, f"ada:x/{SECRET}", f"ada:#{SECRET}", f"a@b.org:{SECRET}"])
def test_a_login_in_the_url_is_refused_and_not_repeated(oxigraph, login):
    with pytest.raises(KgstemError, match="holds a login") as refusal:
        open_store(oxigraph.url.replace("//", f"//{login}@"))
    assert SECRET not in str(refusal.value)


def test_secrets_stay_out_of_messages(oxigraph, proxy, monkeypatch):
    monkeypatch.setenv("KGSTEM_TOKEN", SECRET)
    echo = proxy(
        oxigraph.url, lambda request: Reply(500, f"bad {request.headers['authorization']} {request.path}".encode())
    )
    with pytest.raises(KgstemError, match="bad Bearer") as failure:
        touch(echo.url + "?key=hunter2")
    assert SECRET not in str(failure.value) and "hunter2" not in str(failure.value)
