"""One set in one graph of a store: the reads and writes that publishing is made of."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.publishing.lease import Change, Lease
from kgstem.publishing.literals import for_virtuoso, value_keys
from kgstem.publishing.plan import KEY, Plan, make_plan
from kgstem.publishing.records import CONTENT, HOLDINGS, PACK, TRIPLES_PER_PACK, read_holdings
from kgstem.rdf.terms import iri
from kgstem.rdf.triples import SPO, as_terms
from kgstem.sources.stores.graphs import Graphs
from kgstem.sparql import Store, ledger
from kgstem.sparql.ledger import ADDED, FOUND, KB_LAYOUT_VERSION, KGSTEM, LAYOUT_VERSION
from kgstem.sparql.paging import MAX_FAILURES, Select, count, select_all, select_batches
from kgstem.sparql.store import TooMuch
from kgstem.sparql.terms import guard_escapes, iri_in, starts_with, union, values

TRIPLES_PER_STATEMENT = 5
WHOLE_READ_FACTOR = 4
SEAL = KGSTEM + "digest"
"""Stands for the records of a set whose last publish ran to its end, so that they need not be read."""


class Destination:
    def __init__(self, store: Store, graph: str, name: str) -> None:
        self.store, self.graph, self.name = store, graph, name
        self.own_set = ledger.set_iri(graph, name)
        self.lease = Lease(store, graph)
        self._companion = ledger.companion_of(graph)

    def names(self) -> list[str]:
        """The sets that the graph has now."""
        return [ledger.graph_and_name(found)[1] for found in ledger.published_sets(self.store, self.graph)]

    def stated(self, predicate: str) -> str:
        """A value from the set's description, or no text."""
        pattern = f"GRAPH <{self._companion}> {{ <{self.own_set}> <{predicate}> ?text }}"
        return str(select_all(self.store, Select.of("?text", pattern, distinct=False))["text"].max() or "")

    def keyed(self, triples: pl.DataFrame) -> pl.DataFrame:
        """With each object as it is `sent` to this store, and its `key`."""
        sent = for_virtuoso(triples["o"]) if self.store.is_virtuoso else triples["o"]
        return triples.with_columns(sent=sent, key=value_keys(sent))

    def is_current(self, wanted: pl.DataFrame) -> bool:
        """Whether the last publish had just these triples, and the graph still has them all."""
        seal = self.stated(SEAL)
        return bool(seal) and seal == self._seal(wanted) and len(self._present(wanted)) == wanted.n_unique(KEY)

    def plan(self, wanted: pl.DataFrame) -> Plan:
        holdings = self.keyed(read_holdings(self.store, self.graph))
        concerned = pl.concat([wanted.select(KEY), holdings.filter(set=self.own_set).select(KEY)])
        return make_plan(self.own_set, wanted, holdings, self._present(concerned))

    def empty_plan(self) -> Plan:
        holdings = self.keyed(HOLDINGS.to_frame())
        return make_plan(self.own_set, self.keyed(CONTENT.to_frame()), holdings, holdings)

    def apply(self, plan: Plan, wanted: pl.DataFrame, layout: str) -> None:
        self.lease.write(
            Change("INSERT", self._companion, f"<{self.own_set}> <{layout}> {ledger.VERSION} ."),
            Change("DELETE", self._companion, f"<{self.own_set}> <{SEAL}> ?o", ""),
        )
        # Twice, since a store may have removed a value's new spelling with its old one.
        for _ in range(2):
            if not plan.is_empty():
                self._carry_out(plan, wanted)
                with progress.stage("Reading back"):
                    plan = self.plan(wanted)
        self._confirm(plan.is_empty())

    def describe(self, description: str, wanted: pl.DataFrame) -> None:
        """Replace what the companion graph says of the set and of its last run, and seal it."""
        node, seal = f"<{self.own_set}>", self._seal(wanted)
        kept = iri_in("?p", [ADDED, FOUND, LAYOUT_VERSION, KB_LAYOUT_VERSION])
        self.lease.write(
            Change("DELETE", self._companion, f"{node} ?p ?o", f"FILTER(!({kept}))"),
            *(
                Change("DELETE", self._companion, f"<{self.own_set}/{part}> ?p ?o", "")
                for part in ("run", "source", "target")
            ),
            Change("INSERT", self._companion, f'{guard_escapes(description)}\n{node} <{SEAL}> "{seal}" .'),
        )
        self._confirm(self.stated(SEAL) == seal)

    def erase(self) -> None:
        """Drop the description, and any record that a crash of the server left half written."""
        starts = " || ".join(starts_with("?s", self.own_set + mark) for mark in ":/")
        self.lease.write(
            Change("DELETE", self._companion, "?s ?p ?o", f"FILTER({starts})"),
            Change("DELETE", self._companion, f"<{self.own_set}> ?p ?o", ""),
        )
        self._confirm(self.name not in self.names())

    def _seal(self, wanted: pl.DataFrame) -> str:
        """With the number of records, in case someone else has deleted any."""
        lines = wanted.select(pl.concat_str(pl.col(CONTENT.names()).cast(pl.String).fill_null(""), separator=" "))
        digest = hashlib.sha256()
        for some in lines.sort(pl.all()).iter_slices(100_000):
            digest.update(some.to_series().str.join("\n").item().encode())
        records = [f"<{self.own_set}> <{how}> ?record" for how in (ADDED, FOUND)]
        records.append(f"?record <{PACK}> ?text FILTER({starts_with('?record', self.own_set + ':')})")
        pattern = union(f"GRAPH <{self._companion}> {{ {record} }}" for record in records)
        return f"{digest.hexdigest()[:24]}-{count(self.store, Select.of('?record', pattern, distinct=False))}"

    def _carry_out(self, plan: Plan, wanted: pl.DataFrame) -> None:
        records, per_pack = plan.records, TRIPLES_PER_PACK // 4
        self._write_all("Recording", "INSERT", self._companion, records.new_statements, TRIPLES_PER_STATEMENT)
        self._write_all("Recording", "INSERT", self._companion, records.new_packs, per_pack)
        self._write_all("Adding", "INSERT", self.graph, _lines(plan.add))
        self._write_all("Removing", "DELETE", self.graph, _lines(plan.remove))
        # Were a delete lost, dropping its record would pass the triple off as someone else's.
        self._confirm(self._present(plan.remove.join(wanted, on=KEY, how="anti")).is_empty())
        self._write_all(
            "Dropping old records", "DELETE", self._companion, records.old_statements, TRIPLES_PER_STATEMENT
        )
        self._write_all("Dropping old records", "DELETE", self._companion, records.old_packs, per_pack)

    @cached_property
    def _graphs(self) -> Graphs:
        return Graphs(self.store, {})

    def _present(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Those of the KEYs that the graph has."""
        keys = triples.select(KEY)
        found = pl.concat([keys.clear(), *(self._keys(p, some) for (p,), some in keys.group_by("p"))])
        return found.unique().join(keys, on=KEY, how="semi")

    def _keys(self, predicate: str, keys: pl.DataFrame) -> pl.DataFrame:
        """The graph's KEYs with the predicate: all of them, or only these subjects' if it has far more."""
        graph, only_iris = f"GRAPH {iri(self.graph)}", keys["key"].str.starts_with("<").all()
        named = f"FILTER(isIRI(?s) && {'isIRI' if only_iris else '!isBlank'}(?o))"
        columns = {"s": "?s", "o": "?o"} if only_iris else self._graphs.columns
        whole = Select(columns, f"{graph} {{ ?s {predicate} ?o }} {named}")

        def part(some: Sequence[str]) -> Select:
            triples = f"{values('?s', some)} {graph} {{ ?s ?p ?o }}"
            return Select(columns, f"{triples} FILTER({iri_in('?p', [predicate[1:-1]])}) {named}")

        limit = WHOLE_READ_FACTOR * len(keys)
        if (size := count(self.store, whole, at_most=limit + 1)) <= limit:
            rows = select_all(self.store, whole, size)
        else:
            subjects = keys["s"].unique().str.strip_chars("<>").to_list()
            rows = pl.concat(rows for _, rows in select_batches(self.store, subjects, part))
        found = (
            rows.select(pl.format("<{}>", name).alias(name) for name in "so")
            if only_iris
            else as_terms(self._graphs.as_triples(rows))
        )
        return found.select("s", p=pl.lit(predicate), key=value_keys(found["o"]))

    def _write_all(self, stage: str, verb: str, graph: str, items: pl.Series, weight: int = 1) -> None:
        if items.is_empty():
            return
        size, done, failures = max(1, self.store.update_triples // weight), 0, 0
        with progress.stage(stage) as advance:
            while batch := items[done : done + size].to_list():
                try:
                    self.lease.write(Change(verb, graph, guard_escapes("\n".join(batch))))
                except TooMuch:
                    if (failures := failures + 1) == MAX_FAILURES:
                        raise
                    size = max(1, len(batch) // 2)
                    continue
                done, failures = done + len(batch), 0
                advance(done / len(items))

    def _confirm(self, as_planned: bool) -> None:
        self.lease.check()
        if not as_planned:
            raise KgstemError(
                f"{self.store.name} accepted the updates, but reading <{self.graph}> back does not show them all."
            )


def _lines(triples: pl.DataFrame) -> pl.Series:
    return triples.select(pl.format("{} {} {} .", *SPO[:2], "sent")).to_series().unique().sort()
