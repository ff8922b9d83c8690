"""Making a set in a store hold exactly some triples, with the checks that come before any write."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl
import pyoxigraph

from kgstem import __version__, progress
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links.formats import format_of
from kgstem.links.inventory import Shrunk, check_loss
from kgstem.publishing.destination import Destination
from kgstem.publishing.plan import Plan
from kgstem.publishing.records import CONTENT
from kgstem.publishing.report import PublishReport
from kgstem.rdf.terms import iri, literal
from kgstem.rdf.triples import SPO
from kgstem.sparql import is_store, is_url, open_store, safe_url
from kgstem.sparql.ledger import COMPANION, KB_LAYOUT_VERSION, KGSTEM, LAYOUT_VERSION
from kgstem.vocabulary import PREFIXES

MAX_NAME_LENGTH = 100
INVENTORY = KGSTEM + "inventory"
_PROV = PREFIXES["prov"]


@dataclass(frozen=True)
class Content:
    triples: pl.DataFrame
    """CONTENT."""
    is_kb: bool
    description: str
    """N-Triples about the set."""
    inventory: str
    """What the run found in its sources."""
    used: tuple[str, ...] = ()
    """The parts of the description that stand for those sources."""


@dataclass(frozen=True)
class Publication:
    """A publish that has passed its checks and holds the lease."""

    destination: Destination
    content: Content
    wanted: pl.DataFrame
    plan: Plan
    inventory: str
    report: PublishReport
    idle: bool

    def apply(self) -> PublishReport:
        """Not atomic, but publishing again completes a run that was cut."""
        if not self.idle:
            with _resumable("Publish"):
                self.destination.apply(
                    self.plan, self.wanted, KB_LAYOUT_VERSION if self.content.is_kb else LAYOUT_VERSION
                )
                self.destination.describe(self.content.description + self._provenance(), self.wanted)
        return self.report

    def _provenance(self) -> str:
        own_set = self.destination.own_set
        node, run = f"<{own_set}>", f"<{own_set}/run>"
        time = f'"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"^^<{PREFIXES["xsd"]}dateTime>'
        unit = "triples" if self.content.is_kb else "links"
        more = [f"{run} <{_PROV}used> <{own_set}/{part}> ." for part in self.content.used]
        more += [f"{node} <{INVENTORY}> {literal(self.inventory)} ."] * bool(self.inventory)
        return f"""
            {node} <{KGSTEM}name> {literal(self.destination.name)} ; <{KGSTEM}graph> {iri(self.destination.graph)} ;
                <{_PROV}generatedAtTime> {time} ; <{_PROV}wasGeneratedBy> {run} .
            {run} a <{_PROV}Activity> ; <{_PROV}endedAtTime> {time} ;
                <{_PROV}wasAssociatedWith> <{KGSTEM}release:{__version__}> ;
                <{KGSTEM}{unit}Added> {self.report.added} ; <{KGSTEM}{unit}Removed> {self.report.removed} .
            {" ".join(more)}"""


@contextmanager
def prepare(destination: Destination, content: Content, dry_run: bool, allow_removal: bool) -> Iterator[Publication]:
    wanted = destination.keyed(content.triples)
    if as_text := wanted.filter(pl.col("sent").str.ends_with('"'), pl.col("sent") != pl.col("o"))["o"].to_list():
        progress.note(
            f"Virtuoso cannot hold {len(as_text):,} typed values, such as {as_text[0][:100]}. They go as text."
        )

    def compare(is_current: bool, idle: bool) -> Publication:
        with progress.stage("Comparing with the store"):
            plan = destination.empty_plan() if is_current else destination.plan(wanted)
        held = wanted if is_current else plan.held
        try:
            inventory = _check_loss(destination, content, held, allow_removal)
        except Shrunk as refusal:
            advice = f"{refusal} If another job made the set '{destination.name}', give this one its own --name."
            if not dry_run:
                raise Shrunk(advice) from None
            progress.note(advice)
            inventory = ""
        report = _report(destination, plan, len(wanted), dry_run, content.is_kb)
        return Publication(destination, content, wanted, plan, inventory, report, idle)

    # A KB that has not changed needs no update at all, not even a lease. A link set records the time of each run.
    if content.is_kb and destination.is_current(wanted):
        unchanged = compare(is_current=True, idle=True)
        if unchanged.inventory == destination.stated(INVENTORY):
            yield unchanged
            return
    with nullcontext() if dry_run else destination.lease.held():
        yield compare(destination.is_current(wanted), idle=dry_run)


def unpublish_set(
    store: FilePath, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> PublishReport:
    """Remove the set: its records, and those of its triples that kgstem wrote and no other set holds."""
    with (
        open_destination(store, graph, name, update_url, create=False) as destination,
        nullcontext() if dry_run else destination.lease.held(),
    ):
        nothing, names = destination.keyed(CONTENT.to_frame()), destination.names()
        with progress.stage("Comparing with the store"):
            plan = destination.plan(nothing)
        is_kb = bool(plan.held["packed"].any())
        if name not in names and plan.is_empty():
            # No error: this is also how an unpublish looks whose last reply was lost.
            others = f" Its sets are: {', '.join(names)}; pick one with --name." * bool(names)
            progress.note(f"<{graph}> has no link set '{name}'.{others}")
        elif not dry_run:
            with _resumable("Unpublish"):
                destination.apply(plan, nothing, KB_LAYOUT_VERSION if is_kb else LAYOUT_VERSION)
                destination.erase()
        return _report(destination, plan, 0, dry_run, is_kb)


def check_destination(
    store: FilePath, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> None:
    """Fail before a long match if its result could not be published. Changes nothing."""
    with open_destination(store, graph, name, update_url) as destination:
        if not dry_run:
            destination.store.check_writable()


@contextmanager
def open_destination(
    location: FilePath, graph: str, name: str, update_url: str | None = None, create: bool = True
) -> Iterator[Destination]:
    check_iri(graph, "--graph")
    if graph.startswith(COMPANION):
        raise KgstemError(f"--graph: IRIs that start with {COMPANION} are for kgstem's own records. Choose another.")
    if not (0 < len(name.strip()) <= len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise KgstemError(f"--name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    if is_url(location):
        if (shown := safe_url(str(location))).rstrip("/").endswith("/update"):
            raise KgstemError(f"{shown} takes only updates. Give the query URL, and this one as --update-url.")
    elif format_of(location) and not is_store(location):
        raise KgstemError(
            f"{location} names a file, and a store is a URL or a folder. dedupe and link write files with -o."
        )
    with open_store(location, update_url, create) as store:
        destination = Destination(store, graph, name)
        destination.names()  # which refuses a newer layout
        yield destination


def check_iri(text: str, where: str) -> None:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError as error:
        raise KgstemError(f"{where}: {text!r} is not an IRI such as http://example.org/links ({error}).") from error


def _check_loss(destination: Destination, content: Content, held: pl.DataFrame, confirmed: bool) -> str:
    unit = ["s"] if content.is_kb else SPO
    before, now = (triples.filter("counted").unique(unit) for triples in (held, content.triples))
    withdrawn, added = before.join(now, on=unit, how="anti"), now.join(before, on=unit, how="anti")
    inventories = destination.stated(INVENTORY), content.inventory
    what = "entities" if content.is_kb else "links"
    return check_loss(*inventories, withdrawn["until"], len(before), len(added), confirmed, what)


@contextmanager
def _resumable(verb: str) -> Iterator[None]:
    try:
        yield
    except KgstemError as error:
        raise KgstemError(f"{error} The set may be partly changed. {verb} it again to finish.") from error


def _report(destination: Destination, plan: Plan, size: int, dry_run: bool, is_kb: bool) -> PublishReport:
    return PublishReport(
        destination.store.name,
        destination.graph,
        destination.name,
        links=size,
        added=len(plan.add),
        removed=len(plan.remove),
        already_there=size - len(plan.add),
        kept_for_others=plan.kept_for_others,
        dry_run=dry_run,
        is_kb=is_kb,
    )
