"""Reading from and publishing to real Oxigraph and Virtuoso servers: times, and whether cut runs heal."""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import kgstem
from benchmarks.common import print_table
from kgstem import sources
from kgstem.links import write_links
from kgstem.mapping import load_mapping
from kgstem.sparql.ledger import companion_of
from kgstem.vocabulary import PREFIXES
from tests.support.links import as_turtle, entity, made_links, made_triples
from tests.support.programs import find_program
from tests.support.proxy import Proxy, Reply, Request
from tests.support.stores import LOGIN, Server, running_oxigraph, running_virtuoso

GRAPH = "urn:benchmark:links"
CUTS = 20
SYLLABLES = ("ba", "cé", "do", "fu", "ga", "hi", "ko", "lu", "ma", "né", "po", "ri", "sa", "tu", "ve", "zo")


def main(entities: int = 30_000, links: int = 100_000) -> None:
    os.environ.update(LOGIN)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        folder = Path(scratch)
        servers = {}
        for name, program, start in (
            ("Oxigraph", "oxigraph", running_oxigraph),
            ("Virtuoso, 1,000 rows a reply", "virtuoso-t", running_virtuoso),
        ):
            (folder / program).mkdir()
            servers[name] = running.enter_context(
                start(find_program(program) or sys.exit(f"Install {program}."), folder / program)
            )
        print_table(
            f"Extraction of {entities:,} places with mixed-script IRIs",
            ["Source", "Seconds", "Links", "Same links and scores as the file"],
            _extraction(servers, folder, entities),
        )
        print_table(
            f"Publishing {links:,} links",
            ["Store", "Step", "Seconds", "Graph as it should be"],
            ([name, *row] for name, server in servers.items() for row in _publishing(server, folder, links)),
        )


def _extraction(servers: dict[str, Server], folder: Path, entities: int) -> Iterator[list[object]]:
    import pyoxigraph

    file = folder / "places.ttl"
    file.write_text(_places(entities), "utf-8")
    pyoxigraph.Store(str(folder / "embedded")).bulk_load(path=file)
    for server in servers.values():
        server.load(file, "urn:benchmark:places")
    expected = None
    urls = {name: server.url for name, server in servers.items()}
    for name, source in ({"Turtle file": file, "Embedded store": folder / "embedded"} | urls).items():
        started = time.perf_counter()
        sources.read(source, load_mapping("place").source)
        seconds = time.perf_counter() - started
        found = kgstem.dedupe(source, mapping="place").links.frame.sort("source", "target")
        expected = found if expected is None else expected
        yield [name, f"{seconds:.1f}", f"{len(found):,}", _said(found.equals(expected))]


def _places(count: int) -> str:
    """Every fifth place repeats the one before it, a few metres away. Points are blank nodes."""
    chance = random.Random(0)
    lines = [f"@prefix {name}: <{PREFIXES[name]}> ." for name in ("dul", "geo", "rdfs", "schema")]
    for number in range(count):
        if number % 5 != 1:
            name, street = (" ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in "ab") for _ in "ab")
            lat, lon = 43 + chance.random(), 112 + chance.random()
        lines.append(
            f'<{entity(number)}> a dul:Place ; rdfs:label "{name}"@fr ; schema:location <{entity(number)}/address> ; '
            f"geo:location [ geo:lat {lat + chance.random() / 1e4:.7f}e0 ; geo:long {lon:.7f}e0 ] . "
            f'<{entity(number)}/address> schema:streetAddress "{street}" .'
        )
    return "\n".join(lines)


def _publishing(server: Server, folder: Path, size: int) -> Iterator[list[object]]:
    server.clear()
    # Other people's links, a few of which we publish too.
    theirs = made_triples(range(0, 3 * size, 97)) | made_triples(range(0, size, 101), PREFIXES["rdfs"] + "seeAlso")
    server.load(as_turtle(theirs), GRAPH)
    first, second = range(size), range(size // 2, size + size // 2)

    def step(title: str, action, *held: range) -> list[object]:
        started = time.perf_counter()
        action()
        seconds = time.perf_counter() - started
        right = server.triples(GRAPH) == theirs | made_triples(itertools.chain(*held))
        return [title, f"{seconds:.1f}", _said(right and (bool(held) or not server.triples(companion_of(GRAPH))))]

    def publish(numbers: range, name: str = "default"):
        return lambda: kgstem.publish(made_links(numbers), server.url, graph=GRAPH, name=name)

    def unpublish(name: str = "default"):
        return lambda: kgstem.unpublish(server.url, graph=GRAPH, name=name)

    yield step("First publish", publish(first), first)
    yield step("The same links again", publish(first), first)
    yield step("A second set that shares half of them", publish(second, "second"), first, second)
    yield step("Unpublish the first set", unpublish(), second)

    # Each cut run takes up where the last one died, so the cuts fall all through one publish.
    write_links(made_links(first), folder / "links.csv")
    # The replacement writes six triples for each link that comes or goes.
    share = 6 * size // (CUTS + CUTS // 2)
    title = f"Replace half the links, cut {CUTS} times, then run to the end"

    def cut_and_finish() -> None:
        for cut in range(CUTS):
            _cut_publish(server, folder / "links.csv", share, kill=cut % 2 == 0)
            assert server.triples(GRAPH) >= theirs
        publish(first, "second")()

    yield step(title, cut_and_finish, first)
    yield step("Unpublish", unpublish("second"))


def _cut_publish(server: Server, file: Path, after: int, kill: bool) -> None:
    """Once this many triples are written, kill the client, or lose that reply and every later request."""
    written = 0

    def fault(request: Request) -> Reply | None:
        nonlocal written
        if written >= after:
            return None
        reply = request.forward()
        written += request.update.count(" .\n") if reply.status < 300 else 0
        if written >= after and kill:
            client.kill()
        return None if written >= after else reply

    with Proxy(server.url, fault) as proxy:
        arguments = ["publish", str(file), "--to", proxy.url, "--graph", GRAPH, "--name", "second"]
        client = subprocess.Popen([sys.executable, "-m", "kgstem", *arguments], stderr=subprocess.PIPE)
        _, complaint = client.communicate()
    assert client.returncode != 0 and written >= after, complaint


def _said(right: bool) -> str:
    return "yes" if right else "NO"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
