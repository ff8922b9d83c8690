"""Through the verbs, with no mapping."""

import random
import re

import pytest

import kgstem
from benchmarks import abox
from benchmarks.catalogues import as_ntriples, make_catalogues
from kgstem.blocking import nearest


def pairs_of(links):
    return set(links.to_frame().select("source", "target").rows())


def test_ids_and_the_order_of_triples_change_nothing(tmp_path):
    made = make_catalogues(120, alone=0.1, seed=3)
    chance = random.Random(0)
    nodes = sorted({triple[0] for triple in made.source + made.target})
    names = {node: f"urn:x:{chance.getrandbits(64)}" for node in nodes}
    results = []
    for renaming in ({}, names):
        paths = [tmp_path / "a.nt", tmp_path / "b.nt"]
        for path, triples in zip(paths, (made.source, made.target), strict=True):
            renamed = [(renaming.get(s, s), p, renaming.get(o, o), literal) for s, p, o, literal in triples]
            path.write_text(as_ntriples(chance.sample(renamed, len(renamed))))
        results.append(pairs_of(kgstem.link(*paths, cardinality="1:1")))
    assert len(results[0] & made.links) > 0.95 * len(made.links)
    assert {(names[a], names[b]) for a, b in results[0]} == results[1]


def test_tables_with_different_headers(tmp_path, cli):
    (tmp_path / "a.csv").write_text(
        "Charter,Institution,Town\n1,Harbour Savings Bank,Valmora\n2,Fernhill Trust,Eastfield\n3,Tern Credit,Valmora\n"
    )
    (tmp_path / "b.csv").write_text(
        "KEY;CITY;FIRM\n1;EASTFIELD;FERNHILL TRUST CO\n2;VALMORA;HARBOR SAVINGS BANK\n3;VALMORA;SALTMARSH BREWERY\n"
    )
    outcome = cli("link", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "links.csv")
    assert "Institution ~ FIRM" in outcome.err
    rows = (tmp_path / "links.csv").read_text().splitlines()[1:]
    assert sorted(row.split(",")[:2] for row in rows) == [["1", "2"], ["2", "1"]]


@pytest.mark.parametrize(("task", "least"), [("doremus/4-het", 0.95), ("oaei/persons2", 0.99)])
def test_public_tasks(shared_data, task, least):
    classes, cardinality = abox.TASKS[task]
    counts, _ = abox.align(abox.files_of(task), abox.reference_of(task), classes=classes, cardinality=cardinality)
    assert counts.f1 >= least


def test_entities_with_only_common_terms_are_reported(tmp_path, cli, monkeypatch):
    for limit in ("MIN_VISITS", "MAX_VISITS", "TOTAL_VISITS"):
        monkeypatch.setattr(nearest, limit, 20)
    rows = [f"{number},Allegro" for number in range(30)] + ["30,Salt Road", "31,Tern Song"]
    (tmp_path / "a.csv").write_text("\n".join(["id,title", *rows]))
    outcome = cli("dedupe", tmp_path / "a.csv", "-o", tmp_path / "links.csv")
    assert re.search(r"Capped .* 30 entities", outcome.err)
