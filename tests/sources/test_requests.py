"""No request is made that the user did not ask for. A local server stands in for everything remote."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kgstem import KgstemError
from kgstem.sources import geocoding

XML = """<!DOCTYPE r [{}]><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://schema.org/">
<s:Place rdf:about="http://e.org/a"><s:name>&name;</s:name></s:Place></rdf:RDF>"""
PLACES = (
    "id,lat,lon,address,zip\n1,1.5,2.5,1 Known St,\n2,0,0,2 Main St,06000\n3,,,2 Main St,06000\n4,,,Nowhere,\n5,,,,\n"
)


@pytest.fixture
def server(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = parse_qs(urlsplit(self.path).query).get("q", [self.path])[0]
            stand_in.requests.append((query, time.monotonic()))
            self.send_response(500 if query in stand_in.failing else 200)
            self.end_headers()
            self.wfile.write(
                json.dumps([{"lat": "43.7", "lon": "7.2", "display_name": query}] * ("Main" in query)).encode()
            )

        def log_message(self, *_):
            pass

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.requests, stand_in.failing, stand_in.url = [], [], f"http://127.0.0.1:{stand_in.server_port}"
        threading.Thread(target=stand_in.serve_forever, args=(0.01,), daemon=True).start()
        yield stand_in
        stand_in.shutdown()


@pytest.mark.parametrize(
    "shape", ['"URL"', '{"@import": "URL"}', '[{"x": {"@id": "urn:x", "@context": "URL"}}, "URL"]']
)
def test_a_remote_context_is_named_and_can_be_supplied(server, write, entities, shape):
    url = f"{server.url}/context?v=1"
    path = write(
        "a.jsonld", f'{{"@context": {shape.replace("URL", url)}, "@id": "urn:a", "@type": "Place", "name": "A"}}'
    )
    with pytest.raises(KgstemError, match=r"--context http.*v=1=FILE"):
        entities(path)
    copy = write("context.json", '{"@context": {"@vocab": "http://schema.org/"}}')
    assert entities(path, contexts=f"{url}={copy}") == {"urn:a": {"label": ["A"]}}
    assert server.requests == []


def test_xml_entities_and_imports_are_not_fetched(server, write, entities):
    assert entities(write("a.rdf", XML.format('<!ENTITY name "A">'))) == {"a": {"label": ["A"]}}
    for location in (server.url, write("private.txt", "private").as_uri()):
        with pytest.raises(KgstemError, match="is external"):
            entities(write("a.rdf", XML.format(f'<!ENTITY name SYSTEM "{location}">')))
    path = write("a.ttl", f":o a owl:Ontology; owl:imports <{server.url}/o> . :B rdfs:subClassOf dul:Place . :a a :B .")
    assert list(entities(path, ontologies=path)) == ["a"]
    assert server.requests == []


def test_geocoding_is_asked_for_spaced_out_and_cached(server, write, entities, monkeypatch):
    monkeypatch.setattr(geocoding, "_LOCAL_HOSTS", ())
    monkeypatch.setattr(geocoding, "SECONDS_BETWEEN_REQUESTS", 0.3)
    path = write("a.csv", PLACES)
    assert "geo" not in entities(path)["3"]
    for _ in range(2):
        points = {name: fields.get("geo") for name, fields in entities(path, geocoder=server.url).items()}
        assert points == {"1": ["1.5 2.5"], "2": ["0 0", "43.7 7.2"], "3": ["43.7 7.2"], "4": None, "5": None}
    (first, start), (second, end) = server.requests
    assert (first, second) == ("2 Main St, 06000", "Nowhere")
    assert end - start > 0.1


def test_a_failed_geocoding_goes_on_where_it_stopped(server, write, entities):
    path = write("a.csv", PLACES)
    server.failing.append("Nowhere")
    with pytest.raises(KgstemError, match=r"The geocoder .* failed"):
        entities(path, geocoder=server.url)
    server.failing.clear()
    server.requests.clear()
    assert entities(path, geocoder=server.url)["3"]["geo"] == ["43.7 7.2"]
    assert [query for query, _ in server.requests] == ["Nowhere"]


def test_the_geocoder_gets_the_town_and_its_data_is_credited(server, write, cli):
    path = write("a.csv", "id,name,address,zip,city,country\n1,A,1 High St,AB1,Ulm,DE\n")
    assert "OpenStreetMap contributors" in cli("dedupe", path, "-m", "place", "--geocoder", server.url).err
    assert [query for query, _ in server.requests] == ["1 High St, AB1, Ulm, DE"]
