"""How `0.1.0/` was made: this script, run in an empty folder with a checkout of release 0.1.0 on PYTHONPATH.

The files stand for what users have stored, so they are never made again. A later release gets a folder of its own.
"""

import gzip
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import polars as pl
import pyoxigraph

import kgstem
from benchmarks.catalogues import as_ntriples, make_catalogues
from kgstem.annotation.judgements import JudgementFile
from kgstem.links.decisions import DecisionFile
from training.events import make_listings
from training.places import make_records

RELEASE = Path(kgstem.__file__).parents[1]
GRAPH = "urn:city:links"
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"


def save(table, name):
    Path(name).write_bytes(gzip.compress(table.write_csv().encode(), mtime=0))
    return name


def pairs_within(table, key):
    pairs = table.select(key, source="id").join(table.select(key, target="id"), on=key)
    return pairs.filter(pl.col("source") < pl.col("target")).drop(key).sort("source", "target")


def labels(table, truth, near):
    """Every match, and the other pairs that agree on `near`."""
    matches = pairs_within(table, truth)
    others = pairs_within(table.with_columns(near=near), "near").join(matches, ["source", "target"], how="anti")
    others = others.sample(min(len(others), 1500), seed=0)
    return pl.concat([matches.with_columns(match=True), others.with_columns(match=False)])


def first(make, size, truth):
    tables = (make(seed, size) for seed in range(2_000_000, 2_001_000))
    return next(t for t in tables if t[truth].n_unique() < 0.55 * len(t) and t["lat"].null_count() < 0.3 * len(t))


def models():
    """Each is trained on one part of a made table, and scored on the other."""
    jobs = {}
    for name, table, truth, near in (
        ("places", first(make_records, 700, "place"), "place", pl.col("label").str.head(4)),
        ("events", first(make_listings, 400, "event"), "event", pl.col("start").str.head(10)),
    ):
        known, new = table.filter(pl.col(truth) < 0.6 * table[truth].max()), table
        new = new.join(known, "id", how="anti")
        labels(known, truth, near).write_csv("labels.tmp.csv")
        save(new.drop(truth, "side", strict=False), f"{name}.csv.gz")
        save(pairs_within(new, truth), f"{name}-gold.csv.gz")
        matchers = {"tuned": "stack"} | (
            {"nb": "nb", "linear": "linear", "stem": "stem-nb"} if name == "places" else {}
        )
        for short, matcher in matchers.items():
            model, source = f"{truth}-{short}.model", known.drop(truth, "side", strict=False)
            kgstem.train(source, mapping=truth, gold="labels.tmp.csv", output=model, matcher=matcher, folds=0)
            jobs[model] = [f"{name}.csv.gz"], f"{name}-gold.csv.gz"
    for seed in (1, 2):
        made = make_catalogues(120, seed=seed)
        for side, triples in (("library", made.source), ("hall", made.target)):
            Path(f"{side}.nt.gz").write_bytes(gzip.compress(as_ntriples(triples).encode(), mtime=0))
        save(pl.DataFrame(sorted(made.links), ["source", "target"], orient="row"), "works-gold.csv.gz")
        if seed == 1:
            options = {"gold": "works-gold.csv.gz", "cardinality": "1:1", "folds": 0, "classes": ["Work", "Piece"]}
            kgstem.train("library.nt.gz", "hall.nt.gz", output="selftaught-tuned.model", **options)
    jobs["selftaught-tuned.model"] = ["library.nt.gz", "hall.nt.gz"], "works-gold.csv.gz"
    Path("labels.tmp.csv").unlink()
    results = {}
    for model, (sources, gold) in jobs.items():
        links = (kgstem.link if sources[1:] else kgstem.dedupe)(*sources, model=model)
        results[model] = {"sources": sources, "gold": gold, "f1": round(kgstem.evaluate(links, gold).f1, 4)}
    Path("models.json").write_text(json.dumps(results, indent=1) + "\n")


def links_and_state():
    links = kgstem.dedupe("city", "place", state="state")
    links.write("links.ttl")
    links.write("links.csv")
    first_link = links.to_frame().row(0)
    store = pyoxigraph.Store("store")
    store.update(f"INSERT DATA {{ GRAPH <{GRAPH}> {{ <{first_link[0]}> <{SAME_AS}> <{first_link[1]}> }} }}")
    del store
    links.publish("store", graph=GRAPH, name="places")
    quads = pyoxigraph.Store("store").dump(format=pyoxigraph.RdfFormat.N_QUADS)
    Path("store.nq.gz").write_bytes(gzip.compress(b"".join(sorted(quads.splitlines(keepends=True))), mtime=0))
    shutil.rmtree("store")
    kgstem.extract("city", "places.parquet", "place")
    kgstem.extract("city", "events.parquet", "event")
    kgstem.inspect("city/tourism.ttl").write("inspected.yaml")
    for name in ("place", "event"):
        shutil.copy(RELEASE / "mappings" / f"{name}.yaml", f"{name}-mapping.yaml")
    museum, other = "http://tourism.example/place/valmora-maritime-museum", "http://guide.example/spot/"
    DecisionFile("labels.csv").record([(museum, other + "1", False), (museum, other + "2", None)])
    DecisionFile("labels.csv").record([(other + "3", other + "4", True)])


def text():
    kgstem.topic("city", output="topic.model")
    kgstem.annotate("topic.model", "texts.jsonl").write("annotations.jsonl")
    judgements = JudgementFile("judgements.jsonl")
    documents = map(json.loads, Path("annotations.jsonl").read_text().splitlines())
    found = [{"id": document["id"], **each} for document in documents for each in document["annotations"]]
    for annotation, good in zip([*found[:5], found[0]], (True, True, True, True, False, None), strict=True):
        judgements.record(annotation, good)


class Nominatim(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        place = {"lat": "44.2055", "lon": "-12.4028", "display_name": "Opera Avenue"}
        self.wfile.write(json.dumps([place] if "Opera" in self.path else []).encode())


def geocoder_cache():
    Path("addresses.csv").write_text(
        "id,label,address,postcode\na,Opera House,1 Opera Ave,4100\nb,Kiosk,2 Lost Lane,\n"
    )
    server = HTTPServer(("127.0.0.1", 0), Nominatim)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["XDG_CACHE_HOME"] = "cache"
    kgstem.extract("addresses.csv", "cache.parquet", "place", geocoder=f"http://127.0.0.1:{server.server_port}")
    next(Path("cache/kgstem").iterdir()).rename("geocoding.sqlite")
    shutil.rmtree("cache")
    Path("cache.parquet").unlink()


if __name__ == "__main__":
    shutil.copytree(RELEASE / "gold" / "city", "city")
    for name, copy in (
        ("texts.jsonl", "texts.jsonl"),
        ("places.csv", "city-places.csv"),
        ("events.csv", "city-events.csv"),
    ):
        shutil.copy(RELEASE / "gold" / name, copy)
    links_and_state()
    text()
    geocoder_cache()
    models()
