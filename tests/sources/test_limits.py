"""Past a limit comes a clear refusal. The reading happens in a process with a cap on its memory and its time."""

import gzip
import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is measured through /proc")
READER = """
import json, os, resource, sys, threading, time
from kgstem import KgstemError, sources
from kgstem.mapping import load_mapping

def peak():  # getrusage would start from the parent's peak.
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0]) >> 10

def cap_memory():  # An address-space limit would count what the allocators reserve and never use.
    while peak() < 1500:
        time.sleep(0.02)
    os.abort()

resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv.pop(1)),) * 2)
threading.Thread(target=cap_memory, daemon=True).start()
side = load_mapping({"extends": "place", "fields": {"near": {"kind": "category", "path": "<urn:in>/^<urn:in>"}}}).source
for path in sys.argv[1:]:
    try:
        outcome = len(sources.read(path, side).ids)
    except KgstemError as error:
        outcome = str(error)
    print(json.dumps([outcome, peak()]), flush=True)
"""
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://schema.org/">{}</rdf:RDF>'


def read_under_caps(paths, cpu_seconds=60):
    paths = [cpu_seconds, *paths]
    done = subprocess.run([sys.executable, "-c", READER, *map(str, paths)], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, (done.stdout, done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_input_past_a_limit_is_refused(write):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    spaces = gzip.compress(b" " * (1 << 24) + b"\n")
    cases = {
        "long.nt": (f'<urn:a> <http://schema.org/name> "{"x" * 8_000_001}" .', "longer than 8,000,000 bytes"),
        "endless.nt.gz": (gzip.compress(b"x" * (1 << 24)) * 200, "longer than 8,000,000 bytes"),
        "long.ttl": (f':a rdfs:label "{"x" * 20_000_000}" .', "longer than 8,000,000 bytes"),
        "long.csv": (f"id,name\n1,A\n2,{'x' * 8_000_001}\n", "longer than 8,000,000 bytes"),
        "many.ttl": (f":a a dul:Place; rdfs:label {','.join(map(str, range(10_001)))} .", "10,001 values"),
        "hub.ttl": ("".join(f":n{n} a dul:Place; <urn:in> :city ." for n in range(5000)), "branches more than"),
        "deep.jsonld": ('{"urn:p":' * 50_000 + "1" + "}" * 50_000, "nested more than 100"),
        "deep.rdf": (RDF.format("<s:A><s:p>" * 50_000 + "</s:p></s:A>" * 50_000), "nested more than 100"),
        "deep.ttl": (":a :p " + "<<( :a :p " * 200_000 + "1" + " )>>" * 200_000 + " .", "nested more than 100"),
        "deep.nt": (
            "<urn:a><urn:p>" + "<<(<urn:a><urn:p>" * 200_000 + '"1"' + ")>>" * 200_000 + ".",
            "nested more than 100",
        ),
        "laughs.rdf": (f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}]>' + RDF.format("&e10;"), "longer than 1,000"),
        "bomb.csv.gz": (spaces * 400, "unpacks to more than"),
        "bomb.jsonld.gz": (spaces * 400, "unpacks to more than"),
    }
    outcomes = read_under_caps(write(name, content) for name, (content, _) in cases.items())
    for (name, (_, message)), (outcome, _) in zip(cases.items(), outcomes, strict=True):
        assert message in str(outcome), name


def test_memory_follows_the_entities_not_the_dump(write):
    needles = "".join(f"<urn:place:{n}> {TYPE} <http://schema.org/Place> .\n" for n in range(10))
    hay = "".join(
        f'<urn:x:{n}> {TYPE} <urn:C> .\n<urn:x:{n}> <http://schema.org/name> "{n:0400}" .\n' for n in range(20_000)
    )
    piece = gzip.compress(hay.encode(), 1)
    dumps = [write(f"{size}.nt.gz", piece * size + gzip.compress(needles.encode())) for size in (8, 36)]
    (found, small), (found_too, large) = read_under_caps(dumps)
    assert found == found_too == 10
    assert large - small < 110, "the larger dump has 220 MB more of names"


def test_a_wide_or_deep_hierarchy_is_read_within_the_caps(write):
    wide = "".join(f":w{n} rdfs:subClassOf dul:Place ." for n in range(20_000))
    cycle = "".join(f":c{(n + 1) % 10_000} rdfs:subClassOf :c{n} ." for n in range(10_000))
    [(found, _)] = read_under_caps([write("a.ttl", f"{wide} {cycle} :c0 rdfs:subClassOf :w7 . :a a :c9999, :w9 .")], 15)
    assert found == 1
