"""Publishing and unpublishing, with the checks that come before any write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import pyoxigraph

from kgstem import progress
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links import LINKS, Links, require_iris
from kgstem.links.formats import format_of
from kgstem.links.model import conform
from kgstem.publishing.destination import Destination
from kgstem.publishing.plan import Plan
from kgstem.publishing.report import PublishReport
from kgstem.sparql import is_store, is_url, open_store, safe_url
from kgstem.sparql.ledger import COMPANION

MAX_NAME_LENGTH = 100


def check_destination(
    store: FilePath, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> None:
    """Fail before a long match if its links could not be published. Changes nothing."""
    with _destination(store, graph, name, update_url, dry_run):
        pass


def publish_links(
    links: Links,
    store: FilePath,
    graph: str,
    name: str = "default",
    update_url: str | None = None,
    dry_run: bool = False,
    allow_removal: bool = False,
) -> PublishReport:
    """Make the set hold exactly these links. Not atomic, but running it again completes a run that was cut."""
    links = _publishable(links)
    wanted = _as_triples(links)
    with _destination(store, graph, name, update_url, dry_run) as destination:
        with progress.stage("Comparing with the store"):
            plan = destination.plan(wanted)
        if 2 * plan.withdrawn > plan.held and not allow_removal:
            warning = (
                f"This would remove {plan.withdrawn:,} of the {plan.held:,} links of the set '{name}' in <{graph}>. "
                "If these links come from a different job, give them their own --name. "
                "To confirm the removal, add --allow-removal."
            )
            if not dry_run:
                raise KgstemError(f"Nothing was published. {warning}")
            progress.note(warning)
        if not dry_run:
            with _resumable("Publish"):
                destination.apply(plan, wanted)
                destination.describe(links, plan)
        return _report(destination, plan, len(wanted), dry_run)


def unpublish_links(
    store: FilePath, graph: str, name: str = "default", update_url: str | None = None, dry_run: bool = False
) -> PublishReport:
    """Remove the set: its records, and those of its links that kgstem wrote and no other set holds."""
    nothing = _as_triples(Links(LINKS.to_frame()))
    with _destination(store, graph, name, update_url, dry_run, create=False) as destination:
        with progress.stage("Comparing with the store"):
            plan = destination.plan(nothing)
        if name not in destination.names and plan.is_empty():
            # No error: this is also how an unpublish looks whose last reply was lost.
            others = f" Its sets are: {', '.join(destination.names)}; pick one with --name." * bool(destination.names)
            progress.note(f"<{graph}> has no link set '{name}'.{others}")
        elif not dry_run:
            with _resumable("Unpublish"):
                destination.apply(plan, nothing)
                destination.erase()
        return _report(destination, plan, 0, dry_run)


@contextmanager
def _destination(
    location: FilePath, graph: str, name: str, update_url: str | None, dry_run: bool, create: bool = True
) -> Iterator[Destination]:
    _check_iri(graph, "--graph")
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
        if not dry_run:
            store.check_writable()
        yield destination


@contextmanager
def _resumable(verb: str) -> Iterator[None]:
    try:
        yield
    except KgstemError as error:
        raise KgstemError(f"{error} The set may be partly changed. {verb} it again to finish.") from error


def _publishable(links: Links) -> Links:
    """Distinct links between different IRIs, each of which a store will take."""
    frame = conform(links.frame, LINKS).filter(pl.col("source") != pl.col("target"))
    if equal := len(links.frame) - len(frame):
        progress.note(f"Links between equal IRIs are not published: {equal:,} left out.")
    frame = frame.with_columns(score=pl.when(pl.col("score").abs() < 1e9).then("score"))
    frame = frame.sort("score", descending=True, nulls_last=True).unique(["source", "target"], keep="first")
    links = replace(links, frame=frame)
    require_iris(links, "Cannot publish")
    for text in (links.predicate, *pl.concat([frame["source"], frame["target"]]).unique().sort()):
        _check_iri(text, "Cannot publish")
    return links


def _check_iri(text: str, where: str) -> None:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError as error:
        raise KgstemError(f"{where}: {text!r} is not an IRI such as http://example.org/links ({error}).") from error


def _as_triples(links: Links) -> pl.DataFrame:
    return links.frame.select(subject="source", predicate=pl.lit(links.predicate), object="target", score="score")


def _report(destination: Destination, plan: Plan, links: int, dry_run: bool) -> PublishReport:
    return PublishReport(
        destination.store.name,
        destination.graph,
        destination.name,
        links=links,
        added=len(plan.add),
        removed=len(plan.remove),
        already_there=links - len(plan.add),
        kept_for_others=plan.kept_for_others,
        dry_run=dry_run,
    )
