"""Fixtures for real triple stores. Each test finds its store empty."""

from contextlib import ExitStack

import pytest

from tests.support.programs import browser, need, need_program  # noqa: F401
from tests.support.proxy import Proxy
from tests.support.stores import JARS, LOGIN, running_jena, running_oxigraph, running_rdflib, running_virtuoso


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    """Keep the developer's own logins out of the tests."""
    for name in (*LOGIN, "KGSTEM_TOKEN", "KGSTEM_HOST", "KGSTEM_CONTACT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", "no-such-file")


@pytest.fixture(scope="session")
def oxigraph_process(tmp_path_factory):
    with running_oxigraph(need_program("oxigraph"), tmp_path_factory.mktemp("oxigraph")) as server:
        yield server


@pytest.fixture(scope="session")
def virtuoso_process(tmp_path_factory):
    with running_virtuoso(need_program("virtuoso-t"), tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(scope="session")
def rdflib_process(tmp_path_factory):
    with running_rdflib(need_program("rdflib-endpoint"), tmp_path_factory.mktemp("rdflib")) as server:
        yield server


@pytest.fixture(scope="session")
def jena_process(tmp_path_factory):
    need((JARS / "jena-arq.jar").exists() and need_program("javac"), "libapache-jena-java")
    with running_jena(need_program("java"), tmp_path_factory.mktemp("jena")) as server:
        yield server


@pytest.fixture
def rdflib(rdflib_process):
    rdflib_process.clear()
    return rdflib_process


@pytest.fixture
def jena(jena_process):
    jena_process.clear()
    return jena_process


@pytest.fixture
def oxigraph(oxigraph_process):
    oxigraph_process.clear()
    return oxigraph_process


@pytest.fixture
def virtuoso(virtuoso_process, no_credentials, monkeypatch):
    """Capped at 1,000 rows a reply. The writer's login is in the environment."""
    virtuoso_process.clear()
    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)
    return virtuoso_process


@pytest.fixture(params=["oxigraph", "virtuoso"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["oxigraph", "virtuoso", "rdflib", "jena"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy():
    """`proxy(url, fault)` starts a Proxy that lasts for the test."""
    with ExitStack() as running:
        yield lambda *arguments: running.enter_context(Proxy(*arguments))
