"""Pairs of publishes and unpublishes that start together, some of which die, held to what a serial order gives."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import kgstem
from kgstem.sparql.ledger import companion_of
from tests.support.links import as_turtle, made_links, made_triples
from tests.support.proxy import Proxy, Reply

GRAPH = "urn:race:links"


@dataclass(frozen=True)
class Step:
    name: str
    numbers: range | None
    """None unpublishes the set."""

    def run(self, url):
        if self.numbers is None:
            return kgstem.unpublish(url, graph=GRAPH, name=self.name)
        return kgstem.publish(made_links(self.numbers), url, graph=GRAPH, name=self.name, allow_removal=True)


def run_until_cut(step, url, updates):
    """Whether it finished. After this many updates the store hears no more of it, so its lease stays behind."""
    sent = itertools.count(1)
    dead = threading.Event()

    def fault(request):
        if dead.is_set():
            return Reply(410)
        reply = request.forward()
        if request.update and reply.status < 300 and next(sent) == updates:
            dead.set()
        return reply

    with Proxy(url, fault) as proxy:
        try:
            step.run(proxy.url)
        except kgstem.KgstemError:
            if not dead.is_set():
                raise
            return False
    return True


def race(server, chance, rounds, size, run=run_until_cut):
    """Asserts after each round. A run that died is repeated, as its user would. Gives how many died."""
    theirs, sets, died = made_triples(range(0, 2 * size, 7)), {}, 0
    server.load(as_turtle(theirs), GRAPH)

    def some_step():
        start = chance.randrange(size)
        return Step(chance.choice("ab"), range(start, start + size) if chance.random() < 0.65 else None)

    def graph_of(sets):
        return theirs | made_triples(itertools.chain(*filter(None, sets.values())))

    for _ in range(rounds):
        steps = some_step(), some_step()
        cuts = chance.choice([(None, None), (None, chance.randrange(2, 12)), chance.choices(range(2, 12), k=2)])
        with ThreadPoolExecutor(2) as pool:
            finished = list(pool.map(run, steps, [server.url] * 2, cuts))
        assert server.triples(GRAPH) >= theirs
        orders = [steps, steps[::-1]]
        for step in itertools.compress(steps, (not done for done in finished)):
            step.run(server.url)
            orders, died = [(*order, step) for order in orders], died + 1
        found, recorded = server.triples(GRAPH), _recorded(server)
        endings = [sets | {step.name: step.numbers for step in order} for order in orders]
        serial = [end for end in endings if {name: made_triples(n) for name, n in end.items() if n} == recorded]
        assert serial and found == graph_of(serial[0]), steps
        sets = serial[0]
    for name in "ab":
        Step(name, None).run(server.url)
    assert server.triples(GRAPH) == theirs and server.triples(companion_of(GRAPH)) == set()
    return died


def _recorded(server):
    """Each set's links, by its records."""
    records, sets = server.triples(companion_of(GRAPH)), {}
    parts = {(subject, predicate.rpartition("#")[2]): value for subject, predicate, value in records}
    for subject, predicate, record in records:
        if predicate in ("urn:kgstem:added", "urn:kgstem:found"):
            link = tuple(parts[record, part] for part in ("subject", "predicate", "object"))
            sets.setdefault(subject[-1], set()).add(link)
    return sets
