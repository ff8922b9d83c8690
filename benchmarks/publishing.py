"""Publishing to real Oxigraph and Virtuoso servers: times, and how processes that race and are killed end.

usage: python -m benchmarks.publishing [LINKS [ROUNDS]]
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kgstem
from benchmarks.common import print_table
from kgstem.links import write_links
from kgstem.sparql.ledger import companion_of
from kgstem.vocabulary import PREFIXES
from tests.support import races
from tests.support.links import as_turtle, made_links, made_triples
from tests.support.programs import find_program
from tests.support.proxy import Proxy, Reply, Request
from tests.support.stores import LOGIN, Server, running_oxigraph, running_virtuoso

GRAPH = "urn:benchmark:links"
RACED_LINKS = 1_000
SERVERS = {
    "Oxigraph": ("oxigraph", running_oxigraph),
    "Virtuoso": ("virtuoso-t", partial(running_virtuoso, max_rows=10_000)),
}


def main(links: int = 100_000, rounds: int = 8) -> None:
    os.environ.update(LOGIN)
    timed, raced = [], []
    for name, (program, running) in SERVERS.items():
        with tempfile.TemporaryDirectory() as scratch, running(find_program(program), Path(scratch)) as server:
            run = partial(_run_until_killed, Path(scratch))
            raced.append([name, rounds, races.race(server, random.Random(0), rounds, RACED_LINKS, run)])
            timed += [[name, *row] for row in _publishing(server, links)]
    print_table(f"Publishing {links:,} links", ["Store", "Step", "Seconds", "Graph as it should be"], timed)
    print_table("Pairs of processes, all of which ended as in a serial order", ["Store", "Pairs", "Killed"], raced)


def _publishing(server: Server, size: int) -> Iterator[list[object]]:
    server.clear()
    # Other people's links, a few of which we publish too.
    theirs = made_triples(range(0, 3 * size, 97)) | made_triples(range(0, size, 101), PREFIXES["rdfs"] + "seeAlso")
    server.load(as_turtle(theirs), GRAPH)
    first, second = range(size), range(size // 100, size + size // 100)

    def step(title: str, action, *held: range) -> list[object]:
        started = time.perf_counter()
        action()
        seconds = time.perf_counter() - started
        right = server.triples(GRAPH) == theirs | made_triples(itertools.chain(*held))
        return [title, f"{seconds:.1f}", _said(right and (bool(held) or not server.triples(companion_of(GRAPH))))]

    def publish(numbers: range):
        return partial(kgstem.publish, made_links(numbers), server.url, graph=GRAPH)

    yield step("First publish", publish(first), first)
    yield step("The same links again", publish(first), first)
    yield step("A hundredth of them replaced", publish(second), second)
    yield step("Unpublish", lambda: kgstem.unpublish(server.url, graph=GRAPH))


def _run_until_killed(folder: Path, step: races.Step, url: str, updates: int | None) -> bool:
    """Whether it finished. The process is killed while the last of its updates is on the way."""
    sent = itertools.count(1)

    def fault(request: Request) -> Reply | None:
        if request.update and ("authorization" in request.headers or url.endswith("/query")) and next(sent) == updates:
            client.kill()
            request.forward()
            return None
        return request.forward()

    with Proxy(url, fault) as proxy:
        words: list = ["unpublish"]
        if step.numbers:
            write_links(made_links(step.numbers), file := folder / f"{proxy.server_port}.csv")
            words = ["publish", file, "--allow-removal"]
        words += ["--to", proxy.url, "--graph", races.GRAPH, "--name", step.name]
        client = subprocess.Popen([sys.executable, "-m", "kgstem", *words], stderr=subprocess.PIPE)
        _, complaint = client.communicate()
    assert client.returncode <= 0, complaint
    return client.returncode == 0


def _said(right: bool) -> str:
    return "yes" if right else "NO"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
