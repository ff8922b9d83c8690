import itertools

import pytest

import kgstem
from kgstem import KgstemError
from kgstem.publishing import check_destination
from kgstem.sparql import endpoint
from kgstem.sparql.ledger import companion_of
from tests.support.links import as_turtle, killed_after, made_links, made_triples
from tests.support.proxy import Reply

GRAPH = "urn:links"
THEIRS = made_triples([0, 7, 50])


def publish(server, numbers, score=0.9):
    return kgstem.publish(made_links(numbers, score), server.url, graph=GRAPH, allow_removal=True)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(endpoint, "UPDATE_TRIPLES", 20)
    monkeypatch.setattr(endpoint, "OXIGRAPH_UPDATE_TRIPLES", 20)


def test_a_publish_cut_at_any_point_is_healed_by_a_rerun_or_undone(server, small_batches):
    server.load(as_turtle(THEIRS), GRAPH)
    for cut in itertools.count(1):
        publish(server, range(6))
        if not killed_after(cut, lambda: publish(server, range(3, 9), 0.8)):
            break
        assert server.triples(GRAPH) >= THEIRS
        if cut % 2:
            publish(server, range(3, 9), 0.8)
            assert server.triples(GRAPH) == THEIRS | made_triples(range(3, 9))
        killed_after(cut, lambda: kgstem.unpublish(server.url, graph=GRAPH))
        kgstem.unpublish(server.url, graph=GRAPH)
        assert server.triples(GRAPH) == THEIRS
        assert server.triples(companion_of(GRAPH)) == set()
    assert cut > 6


def test_lost_replies_are_sent_again(server, proxy, small_batches):
    server.load(as_turtle(THEIRS), GRAPH)
    applied = itertools.count()

    def lose_some(request):
        reply = request.forward()
        return None if request.update and reply.status < 300 and next(applied) % 3 == 0 else reply

    flaky = proxy(server.url, lose_some)
    publish(flaky, range(9))
    assert server.triples(GRAPH) == THEIRS | made_triples(range(9))
    kgstem.unpublish(flaky.url, graph=GRAPH)
    assert server.triples(GRAPH) == THEIRS


def test_a_refused_batch_says_how_to_finish(oxigraph, proxy, monkeypatch):
    monkeypatch.setattr(endpoint, "OXIGRAPH_UPDATE_TRIPLES", 5)
    inserts = itertools.count()

    def refuse_second_batch(request):
        full = f"GRAPH <{GRAPH}>" in request.update and next(inserts) > 0
        return Reply(500, b"disk full") if full else request.forward()

    with pytest.raises(KgstemError, match=r"disk full.*Publish it again to finish"):
        publish(proxy(oxigraph.url, refuse_second_batch), range(9))
    assert publish(oxigraph, range(9)).added == 4
    assert oxigraph.triples(GRAPH) == made_triples(range(9))


def test_batches_shrink_to_what_the_server_takes(oxigraph, proxy):
    publish(
        proxy(oxigraph.url, lambda request: Reply(413) if len(request.update) > 9000 else request.forward()), range(60)
    )
    assert oxigraph.triples(GRAPH) == made_triples(range(60))


@pytest.mark.parametrize("ignored", [f"INSERT {{ GRAPH <{GRAPH}>", f"DELETE {{ GRAPH <{GRAPH}>"])
def test_an_update_that_is_accepted_but_not_applied_is_noticed(oxigraph, proxy, ignored):
    publish(oxigraph, range(4))
    deaf = proxy(oxigraph.url, lambda request: Reply() if ignored in request.update else request.forward())
    with pytest.raises(KgstemError, match="does not show"):
        publish(deaf, range(1, 5))
    kgstem.unpublish(oxigraph.url, graph=GRAPH)
    assert oxigraph.triples(GRAPH) == set()


def test_updates_that_go_to_another_store_stop_before_any_link_is_written(oxigraph, virtuoso, monkeypatch):
    monkeypatch.setenv("KGSTEM_HOST", virtuoso.url)
    with pytest.raises(KgstemError, match="--update-url belongs"):
        kgstem.publish(made_links([1]), virtuoso.url, graph=GRAPH, update_url=oxigraph.root + "/update")
    assert oxigraph.select("SELECT * { GRAPH ?g { ?s ?p ?o } }") == []


def test_a_missing_or_wrong_login_is_found_by_the_early_check(virtuoso, monkeypatch):
    check_destination(virtuoso.url, GRAPH)
    monkeypatch.setenv("KGSTEM_PASSWORD", "not-the-password")
    with pytest.raises(KgstemError, match="refused the login"):
        check_destination(virtuoso.url, GRAPH)
    monkeypatch.delenv("KGSTEM_USER")
    monkeypatch.delenv("KGSTEM_PASSWORD")
    with pytest.raises(KgstemError, match=r"needs a login.*KGSTEM_USER"):
        check_destination(virtuoso.url, GRAPH)


def test_an_update_is_never_redirected(oxigraph, proxy):
    def redirect(request):
        return Reply(302, headers={"location": "/login"}) if request.update else request.forward()

    front = proxy(oxigraph.url, redirect)
    with pytest.raises(KgstemError, match=r"redirects to .*/login.*--update-url"):
        publish(front, [1])
    assert "/login" not in {request.path for request in front.requests}


@pytest.mark.parametrize(
    "query_path, update_path",
    [
        ("/ds/sparql", "/ds/update"),
        ("/ds/query", "/ds/update"),
        ("/repositories/city", "/repositories/city/statements"),
        ("/bigdata/namespace/kb/sparql", "/bigdata/namespace/kb/sparql"),
    ],
)
def test_the_update_url_follows_each_stores_convention(oxigraph, proxy, query_path, update_path):
    def route(request):
        if request.path != (update_path if request.update else query_path):
            return Reply(404)
        request.path = "/update" if request.update else "/query"
        return request.forward()

    publish(proxy(oxigraph.root + query_path, route), [1])
    assert oxigraph.triples(GRAPH) == made_triples([1])
