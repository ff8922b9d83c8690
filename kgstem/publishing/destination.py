"""One link set in one graph of a store: the reads and writes that publishing is made of."""

from collections.abc import Sequence
from datetime import UTC, datetime

import polars as pl

from kgstem import __version__, progress
from kgstem.errors import KgstemError
from kgstem.links import Links
from kgstem.links.void import description
from kgstem.publishing.plan import Plan, link_triples, make_plan
from kgstem.rdf.terms import iri
from kgstem.sparql import Store, ledger
from kgstem.sparql.ledger import KGSTEM, TRIPLE
from kgstem.sparql.paging import MAX_FAILURES, Select, count, select_all, select_batches
from kgstem.sparql.store import TooMuch
from kgstem.sparql.terms import guard_escapes, iri_in, literal, starts_with, values
from kgstem.vocabulary import PREFIXES

TRIPLES_PER_STATEMENT = 5
WHOLE_READ_FACTOR = 4
BETWEEN_IRIS = "FILTER(isIRI(?subject) && isIRI(?object))"
PROV = PREFIXES["prov"]


class Destination:
    def __init__(self, store: Store, graph: str, name: str) -> None:
        self.store, self.graph, self.name = store, graph, name
        self.link_set = ledger.set_iri(graph, name)
        self._companion = ledger.companion_of(graph)
        self.names = [ledger.graph_and_name(link_set)[1] for link_set in ledger.link_sets(store, graph)]
        """The sets that the graph has now."""

    def plan(self, wanted: pl.DataFrame) -> Plan:
        statements = ledger.read_statements(self.store, self.graph)
        concerned = pl.concat([wanted.select(TRIPLE), statements.filter(set=self.link_set).select(TRIPLE)])
        return make_plan(self.link_set, wanted, statements, self._present(concerned))

    def apply(self, plan: Plan, wanted: pl.DataFrame) -> None:
        if self.name not in self.names:
            self._write("INSERT", self._companion, f"<{self.link_set}> <{ledger.LAYOUT_VERSION}> {ledger.VERSION} .")
            # If updates go where queries do not look, the plan is for another store.
            self._confirm(self.link_set in ledger.link_sets(self.store, self.graph))
        if plan.is_empty():
            return
        self._write_all("Recording links", "INSERT", self._companion, plan.record)
        self._write_all("Adding links", "INSERT", self.graph, link_triples(plan.add))
        self._write_all("Removing links", "DELETE", self.graph, link_triples(plan.remove))
        # Were a delete lost, dropping its record would pass the link off as someone else's.
        self._confirm(self._present(plan.remove).is_empty())
        self._write_all("Dropping old records", "DELETE", self._companion, plan.forget)
        with progress.stage("Reading the links back"):
            self._confirm(self.plan(wanted).is_empty())

    def describe(self, links: Links, plan: Plan) -> None:
        """Replace the set's VoID and PROV description."""
        node, run = f"<{self.link_set}>", f"<{self.link_set}/run>"
        time = f'"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"^^<{PREFIXES["xsd"]}dateTime>'
        kept = iri_in("?p", [ledger.ADDED, ledger.FOUND, ledger.LAYOUT_VERSION])
        self._delete_matching(f"{node} ?p ?o", f"FILTER(!({kept}))")
        for part in ("run", "source", "target"):
            self._delete_matching(f"<{self.link_set}/{part}> ?p ?o")
        self._write(
            "INSERT",
            self._companion,
            f"""{guard_escapes(description(links, node))}
            {node} <{KGSTEM}name> {literal(self.name)} ; <{KGSTEM}graph> {iri(self.graph)} ;
                <{PROV}generatedAtTime> {time} ; <{PROV}wasGeneratedBy> {run} .
            {run} a <{PROV}Activity> ; <{PROV}endedAtTime> {time} ;
                <{PROV}wasAssociatedWith> <{KGSTEM}release:{__version__}> ;
                <{PROV}used> <{self.link_set}/source> {f", <{self.link_set}/target>" * ("target" in links.provenance)} ;
                <{KGSTEM}linksAdded> {len(plan.add)} ; <{KGSTEM}linksRemoved> {len(plan.remove)} .""",
        )
        self._confirm(self.store.exists(f"GRAPH <{self._companion}> {{ {run} ?p ?o }}"))

    def erase(self) -> None:
        """Drop the description, and any record that a crash of the server left half written."""
        starts = (starts_with("?s", self.link_set + mark) for mark in ":/")
        self._delete_matching("?s ?p ?o", f"FILTER({' || '.join(starts)})")
        self._delete_matching(f"<{self.link_set}> ?p ?o")
        self._confirm(self.link_set not in ledger.link_sets(self.store, self.graph))

    def _present(self, links: pl.DataFrame) -> pl.DataFrame:
        """Those of the links that the graph has."""
        found = (self._triples(predicate, some["subject"]) for (predicate,), some in links.group_by("predicate"))
        return pl.concat([links.clear(), *found]).join(links, on=TRIPLE, how="semi")

    def _triples(self, predicate: str, subjects: pl.Series) -> pl.DataFrame:
        """The graph's triples with the predicate: all of them, or only these subjects' if it has far more."""
        graph = f"GRAPH {iri(self.graph)}"
        whole = Select.of("?subject ?object", f"{graph} {{ ?subject {iri(predicate)} ?object }} {BETWEEN_IRIS}", False)

        def part(some: Sequence[str]) -> Select:
            triples = f"{values('?subject', some)} {graph} {{ ?subject ?p ?object }}"
            return Select(whole.columns, f"{triples} FILTER({iri_in('?p', [predicate])}) {BETWEEN_IRIS}")

        if count(self.store, whole) <= WHOLE_READ_FACTOR * len(subjects):
            rows = select_all(self.store, whole)
        else:
            rows = pl.concat(rows for _, rows in select_batches(self.store, subjects.unique().to_list(), part))
        return rows.select("subject", predicate=pl.lit(predicate), object="object")

    def _write_all(self, stage: str, operation: str, graph: str, items: pl.Series) -> None:
        size = self.store.update_triples // (TRIPLES_PER_STATEMENT if graph == self._companion else 1)
        done = failures = 0
        with progress.stage(stage) as advance:
            while len(batch := items[done : done + size]):
                try:
                    self._write(operation, graph, "\n".join(batch))
                except TooMuch:
                    if (failures := failures + 1) == MAX_FAILURES:
                        raise
                    size = max(1, len(batch) // 2)
                    continue
                done, failures = done + len(batch), 0
                advance(done / len(items))

    def _write(self, operation: str, graph: str, triples: str) -> None:
        self.store.update(f"{operation} DATA {{ GRAPH {iri(graph)} {{\n{triples}\n}} }}")

    def _delete_matching(self, triple: str, condition: str = "") -> None:
        pattern = f"GRAPH <{self._companion}> {{ {triple} }}"
        self.store.update(f"DELETE {{ {pattern} }} WHERE {{ {pattern} {condition} }}")

    def _confirm(self, as_planned: bool) -> None:
        if not as_planned:
            raise KgstemError(
                f"{self.store.name} accepted the updates, but reading <{self.graph}> back does not show them all. "
                "Check that --update-url belongs to this store and that no other publish is running."
            )
