"""Reading is complete, or fails loudly."""

import gzip
import itertools
import json
import re
from urllib.parse import urlencode

import pytest

from kgstem import KgstemError
from kgstem.sparql import open_store, paging, transport
from kgstem.sparql.paging import Select, select_all, select_batches, select_iris
from kgstem.sparql.store import TooMuch
from kgstem.sparql.terms import literal, values
from kgstem.sparql.urls import is_local
from tests.support.links import as_turtle, entity, made_triples
from tests.support.proxy import Reply
from tests.support.stores import free_port

PATTERN = "GRAPH <urn:g> { ?s ?p ?o }"
JSON = "application/sparql-results+json"
SUBJECTS = sorted(entity(number) for number in range(300))


@pytest.fixture
def loaded(oxigraph):
    oxigraph.load(as_turtle(made_triples(range(300))), "urn:g")
    return oxigraph


def subjects(server):
    return sorted(select_iris(open_store(server.url), PATTERN))


def batched(server, iris):
    batches = select_batches(
        open_store(server.url), iris, lambda some: Select.of("?s ?o", values("?s", some) + PATTERN)
    )
    return sorted(row for _, rows in batches for row in rows.select("s", "o").rows())


def editing_rows(edit):
    def fault(request):
        reply = request.forward(accept=JSON)
        result = json.loads(reply.body)
        if "?s" in request.query and "COUNT" not in request.query:
            result["results"]["bindings"] = edit(result["results"]["bindings"], request)
        return Reply(200, json.dumps(result).encode(), reply.headers)

    return fault


def refuse(*_):
    raise TooMuch("Not this way.")


def test_virtuoso_caps_lose_nothing(virtuoso, monkeypatch):
    hub = {("urn:hub", "urn:p", entity(number)) for number in range(1500)}
    triples = made_triples(range(2500)) | hub
    virtuoso.load(as_turtle(triples), "urn:g")
    expected = sorted({subject for subject, _, _ in triples})
    for given_up in ("_in_ranges", "_unsorted_page", "_sorted_page"):
        assert subjects(virtuoso) == expected
        assert batched(virtuoso, expected) == sorted((subject, value) for subject, _, value in triples)
        monkeypatch.setattr(paging, given_up, refuse)


def test_a_silent_cap_with_no_stable_order(loaded, proxy):
    def cap(rows, request):
        return rows[:70] if "ORDER BY" in request.query else rows[:1] * min(len(rows), 70)

    assert subjects(proxy(loaded.url, editing_rows(cap))) == SUBJECTS
    assert len(batched(proxy(loaded.url, editing_rows(lambda rows, _: rows[:7])), SUBJECTS[:40])) == 40


def test_rows_that_never_arrive_are_an_error(loaded, proxy):
    lossy = proxy(loaded.url, editing_rows(lambda rows, _: [row for row in rows if row["s"]["value"] != entity(7)]))
    with pytest.raises(KgstemError, match="299 of 300 rows"):
        subjects(lossy)
    with pytest.raises(KgstemError, match="0 of 1 rows"):
        batched(lossy, SUBJECTS)


def cut(reply, keep, **headers):
    return Reply(200, reply.body[:keep], reply.headers | headers)


CUTS = {
    "last row cut": lambda reply: cut(reply, -9),
    "connection cut": lambda reply: cut(reply, -1, **{"content-length": str(len(reply.body))}),
    "error appended": lambda reply: Reply(200, reply.body[:-9] + b"The query timed out", reply.headers),
    "partial by header": lambda reply: cut(reply, None, **{"X-SQL-State": "S1TAT"}),
    "partial by status": lambda reply: Reply(206, reply.body, reply.headers),
    "server time-out": lambda reply: Reply(500, b"S1T00 Error SR171: Transaction timed out"),
}


@pytest.mark.parametrize("fault", CUTS)
def test_large_replies_that_fail_are_asked_for_in_pieces(loaded, proxy, fault, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE_SECONDS", 0)

    def spoil_large(request):
        reply = request.forward()
        return CUTS[fault](reply) if len(reply.body) > 9000 else reply

    front = proxy(loaded.url, spoil_large)
    assert subjects(front) == SUBJECTS
    assert batched(front, SUBJECTS) == sorted((subject, value) for subject, _, value in made_triples(range(300)))
    with pytest.raises(KgstemError, match=re.escape(front.url)[:16]):
        subjects(proxy(loaded.url, lambda request: CUTS[fault](request.forward())))


@pytest.mark.parametrize(
    "reply, message",
    [
        (Reply(200, b"<html>Please log in</html>", {"content-type": "text/html"}), "text/html, not with SPARQL"),
        (Reply(200, b'{"error": "no"}', {"content-type": "application/json"}), "broken"),
        (Reply(200, b"", {"content-type": JSON}), "broken"),
        (Reply(404), "not a SPARQL endpoint"),
        (Reply(429, headers={"retry-after": "86400"}), "wait of 86400 s"),
        (Reply(503, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), "is busy"),
    ],
)
def test_what_is_no_result_is_an_error(oxigraph, proxy, reply, message):
    with pytest.raises(KgstemError, match=message):
        subjects(proxy(oxigraph.url, lambda _: reply))


def test_a_server_that_is_down_is_named():
    url = f"http://127.0.0.1:{free_port()}/query"
    with pytest.raises(KgstemError, match=f"Cannot reach {url}"):
        open_store(url).exists(PATTERN)


def test_retry_after_is_obeyed_under_our_own_agent(loaded, proxy, monkeypatch):
    pauses, requests = [], itertools.count()
    monkeypatch.setattr(transport.time, "sleep", pauses.append)
    busy = proxy(
        loaded.url, lambda request: request.forward() if next(requests) else Reply(429, b"", {"retry-after": "7"})
    )
    assert subjects(busy) == SUBJECTS
    assert pauses == [7]
    assert all(request.headers["user-agent"].startswith("kgstem/") for request in busy.requests)


def test_replies_may_be_compressed_up_to_the_size_limit(loaded, proxy, monkeypatch):
    def compress(request):
        reply = request.forward()
        return Reply(200, gzip.compress(reply.body), reply.headers | {"content-encoding": "gzip"})

    assert subjects(proxy(loaded.url, compress)) == SUBJECTS
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    bomb = Reply(200, gzip.compress(b" " * 2**22), {"content-type": JSON, "content-encoding": "gzip"})
    with pytest.raises(KgstemError, match="limit of 1 MiB"):
        subjects(proxy(loaded.url, lambda _: bomb))


def test_odd_bindings_are_read(oxigraph, proxy):
    terms = [
        {"type": "typed-literal", "datatype": "urn:type", "value": "7"},
        {"type": "literal", "xml:lang": "fr", "datatype": "urn:type", "value": "sept"},
        {"type": "bnode", "value": "nodeID://b10001"},
        {"type": "uri", "value": "http://example.org/a b"},
    ]
    body = json.dumps({"head": {"vars": ["o"]}, "results": {"bindings": [{"o": term} for term in terms]}})
    store = open_store(proxy(oxigraph.url, lambda _: Reply(200, body.encode(), {"content-type": JSON})).url)
    assert store.select("SELECT ?o { ?s ?p ?o }")["o"].to_list() == [term["value"] for term in terms]


def test_text_stays_text_in_a_query(server):
    text = 'é "} #\n\r\t\\u0022 \\" \\ <x> 𠀀'
    server.load(f"<urn:s> <urn:p> {json.dumps(text, ensure_ascii=False)} .", "urn:g")
    select = Select.of("?o", f"{PATTERN} FILTER(STR(?o) = {literal(text)})")
    assert select_all(open_store(server.url), select)["o"].to_list() == [text]


TIME_OUTS = {
    "Fuseki": Reply(503, b"Query timed out"),
    "QLever": Reply(429, b'{"exception": "Operation timed out. Last operation: Sort", "status": "ERROR"}'),
    "no cause given": Reply(503),
}


@pytest.mark.parametrize("server_name", TIME_OUTS)
def test_a_query_that_timed_out_is_not_sent_again_unchanged(loaded, proxy, server_name, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE_SECONDS", 0)
    refused = []

    def time_out(request):
        if len(request.query) < 5000:
            return request.forward()
        refused.append(request.query)
        return TIME_OUTS[server_name]

    assert len(batched(proxy(loaded.url, time_out), SUBJECTS)) == 300
    assert len(refused) == len(set(refused)) > 0


def test_a_server_that_wants_a_contact_gets_the_users(loaded, proxy, monkeypatch):
    def strict(request):
        known = "(steward@example.org)" in request.headers["user-agent"]
        return request.forward() if known else Reply(403, b"Please set a user-agent and respect our robot policy")

    with pytest.raises(KgstemError, match="KGSTEM_CONTACT") as refusal:
        subjects(proxy(loaded.url, strict))
    assert "login" not in str(refusal.value)
    monkeypatch.setenv("KGSTEM_CONTACT", "steward@example.org")
    assert subjects(proxy(loaded.url, strict)) == SUBJECTS


@pytest.mark.parametrize("is_graphdb", [True, False])
def test_graphdb_is_asked_not_to_expand_same_as_and_rdf4j_is_not(oxigraph, proxy, is_graphdb):
    oxigraph.load("<urn:a> <urn:name> 'A' . <urn:expanded> { <urn:a> <urn:name> 'B' }")

    def repository(request):
        query, clause = request.query, "FROM <http://www.ontotext.com/disable-sameAs>"
        if is_graphdb:
            dataset = "" if clause in query else "FROM <urn:expanded> "
            query = query.replace(clause, "").replace("{", dataset + "{", 1)
        request.path, request.body = "/query", urlencode({"query": query}).encode()
        return request.forward()

    store = open_store(proxy(oxigraph.root + "/repositories/city", repository).url)
    assert select_all(store, Select.of("?name", "<urn:a> <urn:name> ?name"))["name"].to_list() == ["A"]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:7878", "10.0.0.5", "[::1]", "store", "kg.internal"])
def test_what_counts_as_local(host):
    assert is_local(f"http://{host}/query") and not is_local("https://query.example.org/sparql")
