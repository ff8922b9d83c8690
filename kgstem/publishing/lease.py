"""One writer at a time for each graph, on any machine: a lease that is kept in the store.

It needs no atomic update and no shared clock. A run inserts its claim, and holds the lease if it then sees no other;
if it does, it steps back. A holder keeps changing its claim, and one that stays the same for too long is deleted by
whoever waits. Every write tests the claim in the store, so nothing that a run sends after losing it has any effect.
"""

import contextvars
import itertools
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.rdf.terms import iri
from kgstem.sparql import Store
from kgstem.sparql.ledger import KGSTEM, companion_of
from kgstem.sparql.terms import literal, union

EXPIRY_SECONDS = 20.0
RENEWALS_PER_EXPIRY = 8
LOOKS_PER_EXPIRY = 40
HOLDER, RENEWAL = f"<{KGSTEM}leaseHolder>", f"<{KGSTEM}leaseRenewal>"


@dataclass(frozen=True)
class Change:
    verb: str
    """INSERT or DELETE."""
    graph: str
    triples: str
    condition: str | None = None
    """If given, `triples` is a pattern, and stands for its matches that pass this."""

    def text(self, guard: str = "") -> str:
        quads = f"GRAPH {iri(self.graph)} {{\n{self.triples}\n}}"
        if self.condition is None and not guard:
            return f"{self.verb} DATA {{ {quads} }}"
        matching = "" if self.condition is None else f"{quads} {self.condition}"
        return f"{self.verb} {{ {quads} }} WHERE {{ {guard} {matching} }}"


class Lease:
    def __init__(self, store: Store, graph: str) -> None:
        self.store, self.graph = store, graph
        self._companion = companion_of(graph)
        self._claim = f"{self._companion}/lease/{uuid.uuid4().hex}"
        self._guard = f"GRAPH <{self._companion}> {{ <{self._claim}> {HOLDER} ?holder }}"
        self._checked = time.monotonic()
        self._sender = ThreadPoolExecutor(1)

    @contextmanager
    def held(self) -> Iterator[None]:
        self.store.check_writable()
        if not self.store.remote:  # That has locked its folder.
            yield
            return
        done = threading.Event()
        renewing = threading.Thread(target=self._keep_renewing, args=(done,), daemon=True)
        try:
            self._acquire()
            renewing.start()
            yield
        finally:
            done.set()
            # After Ctrl-C, a write that is under way must end before the next holder reads.
            self._sender.shutdown()
            if renewing.is_alive():
                renewing.join()
            with suppress(KgstemError):  # Then it expires.
                self._delete(self._claim)

    def write(self, *changes: Change) -> None:
        """In one request, which has no effect if the lease is lost."""
        if not self.store.remote:
            self.store.update(" ;\n".join(change.text() for change in changes))
            return
        if time.monotonic() - self._checked > EXPIRY_SECONDS / RENEWALS_PER_EXPIRY:
            self.check()
        try:
            self._sender.submit(contextvars.copy_context().run, self.store.update, self._guarded(changes)).result()
        except KgstemError:
            self.check()
            raise

    def check(self) -> None:
        self._checked = time.monotonic()
        if self.store.remote and not self.store.exists(self._guard):
            raise KgstemError(
                f"This run lost its lease on <{self.graph}>: {self.store.name} did not hear from it for "
                f"{EXPIRY_SECONDS:g} s, and another run took over."
            )

    def _guarded(self, changes: Sequence[Change]) -> str:
        if not self.store.is_virtuoso:
            return " ;\n".join(change.text(self._guard) for change in changes)
        # Virtuoso mishandles literals in templates. But a division by zero is an error there, which ends the request.
        own, nothing = f"GRAPH <{self._companion}>", f"<{self._claim}> <{KGSTEM}nothing>"
        stop = f"DELETE {{ {own} {{ {nothing} ?n }} }} WHERE {{ SELECT (1 / COUNT(*) AS ?n) {{ {self._guard} }} }}"
        return " ;\n".join([stop, *(change.text() for change in changes)])

    def _acquire(self) -> None:
        holder = literal(f"process {os.getpid()} on {socket.gethostname()}")
        announce = Change("INSERT", self._companion, f"<{self._claim}> {HOLDER} {holder}")
        while True:
            self._wait_for_others()
            self.store.update(announce.text())
            claims = self._claims()
            if self._claim not in claims:
                raise KgstemError(
                    f"{self.store.name} accepted an update, but queries do not show it. "
                    "Check that --update-url belongs to this store."
                )
            if len(claims) == 1:
                return
            self._delete(self._claim)
            time.sleep(random.uniform(0, EXPIRY_SECONDS / LOOKS_PER_EXPIRY))

    def _wait_for_others(self) -> None:
        """Time is counted in looks, so a store that stalls for everyone costs nobody their lease."""
        first_seen: dict[tuple[str, frozenset[str]], int] = {}
        for look in itertools.count():
            if not (claims := self._claims()):
                return
            if look == 2:
                holders = ", ".join(sorted(text for texts in claims.values() for text in texts if not text.isdecimal()))
                progress.note(
                    f"Waiting for another run that is writing to <{self.graph}> ({holders}). "
                    f"If it has died, this takes {EXPIRY_SECONDS:g} s."
                )
            for claim, texts in claims.items():
                if claim == self._claim or look - first_seen.setdefault((claim, texts), look) >= LOOKS_PER_EXPIRY:
                    self._delete(claim)
            time.sleep(EXPIRY_SECONDS / LOOKS_PER_EXPIRY)

    def _claims(self) -> dict[str, frozenset[str]]:
        said = union(f"GRAPH <{self._companion}> {{ ?claim {part} ?text }}" for part in (HOLDER, RENEWAL))
        rows = self.store.select(f"SELECT ?claim ?text {{ {said} }}").rows()
        return {claim: frozenset(text for other, text in rows if other == claim) for claim, _ in rows}

    def _delete(self, claim: str) -> None:
        self.store.update(Change("DELETE", self._companion, f"{iri(claim)} ?p ?o", "").text())

    def _keep_renewing(self, done: threading.Event) -> None:
        for number in itertools.count():
            if done.wait(EXPIRY_SECONDS / RENEWALS_PER_EXPIRY):
                return
            old, new = (f'<{self._claim}> {RENEWAL} "{count}"' for count in (number, number + 1))
            with suppress(KgstemError):  # The writes will meet the same trouble, and report it.
                changes = Change("INSERT", self._companion, new), Change("DELETE", self._companion, old)
                self.store.update(self._guarded(changes))
