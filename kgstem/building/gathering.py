"""Reads each of a job's sources once, into one graph in which every record has an IRI."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import quote

import polars as pl

from kgstem import progress, sources, sparql
from kgstem.building.job import Feed, JobFile
from kgstem.building.tidying import tidied
from kgstem.errors import KgstemError
from kgstem.fusing.tabular import as_triples, read_table
from kgstem.options import ReadOptions
from kgstem.sources.blank_nodes import with_entities_named
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.graphs import TripleStream
from kgstem.sources.ontology import iri_variants, load_ontology
from kgstem.sources.selection import apply_options
from kgstem.sources.several import scoped
from kgstem.sources.tables.ids import under_base
from kgstem.vocabulary import TYPE

RECORDS = "urn:kgstem:record:"
"""Before a table's name and an id that is no IRI, and before a file's relative IRIs."""


class HeldTriples(TripleStream):
    """Triples in memory, as a source."""

    def __init__(self, triples: pl.DataFrame, name: str, options: ReadOptions) -> None:
        super().__init__(name, name, options)
        self.held = triples

    def parse(self, predicates: Collection[str] | None) -> Iterator[pl.DataFrame]:
        yield from self.held.iter_slices(500_000)


def gather(job: JobFile) -> tuple[HeldTriples, Counter[str]]:
    """The graph, in which each triple has its `file`, and the count of what was passed over."""
    sides = [apply_options(step.mapping.source, step.options) for step in job.steps]
    skipped: Counter[str] = Counter()
    parts: list[pl.DataFrame] = []
    tables = []
    for feed in job.feeds:
        with progress.stage(f"Reading {feed.label}"):
            source = sources.open_source(_opened(feed, job), feed.options)
            for member in source.members:
                label = _label(feed, member.label)
                if member.is_table:
                    side, records = read_table(member, sides)
                    tables.append((feed, label, side, records))
                    skipped.update(Counter(records.skipped) - member.passed_over())
                    continue
                triples = scoped(member.triples(None), f"_:m{len(parts)}", None)
                if triples.is_empty():
                    raise KgstemError(f"{label} is empty. Nothing was changed. Restore it, or take it out of the job.")
                origin = (f"{feed.label}/" + pl.col("file")).fill_null(label)
                parts.append(
                    tidied(_without_paths(triples, feed).with_columns(file=origin), sides, feed.options, skipped)
                )
            skipped.update(source.passed_over())

    iris = [
        under_base(own.ids, feed.options.get("base") or side.base or f"{RECORDS}{quote(label)}/")
        for feed, label, side, own in tables
    ]
    for (feed, label, _, _), triples in zip(tables, as_triples([table[2:] for table in tables], iris), strict=True):
        parts.append(tidied(triples.with_columns(file=pl.lit(label)), sides, feed.options, skipped))

    options: ReadOptions = {"ontologies": job.options.get("ontologies", ()), "skip_invalid": True}
    triples = pl.concat([part.select(*TRIPLES, "file") for part in parts])
    classes = [iri for side in sides for iri in side.classes]
    with progress.stage("Naming blank nodes"):
        triples = with_entities_named(triples, load_ontology(triples, options), classes, pl.Series(dtype=pl.String))
    return HeldTriples(_in_one_spelling(triples), job.path.name, options), skipped


def _in_one_spelling(triples: pl.DataFrame) -> pl.DataFrame:
    """Feeds write schema.org with http or https, and a query on the KB should not have to ask for both."""
    is_type = pl.col("predicate") == TYPE
    terms = {*triples["predicate"].unique(), *triples.filter(is_type)["object"].unique()}
    if not (usual := {iri: first for iri in terms if (first := iri_variants(iri)[0]) != iri}):
        return triples
    value = pl.when(is_type).then(pl.col("object").replace(usual)).otherwise("object")
    return triples.with_columns(pl.col("predicate").cast(pl.String).replace(usual), object=value)


def _opened(feed: Feed, job: JobFile) -> object:
    """A store that the job publishes to is read without the job's own graph."""
    if job.publish and sparql.is_store(feed.given):
        return sparql.open_store(feed.given, hidden=[job.publish.graph])
    return feed.given


def _without_paths(triples: pl.DataFrame, feed: Feed) -> pl.DataFrame:
    """A file's relative IRIs are resolved against its path, which is no business of the KB's readers."""
    is_local = pl.col("subject").str.starts_with("file:") | pl.col("object").str.starts_with("file:")
    if not isinstance(feed.given, Path) or not triples.select(is_local.any()).item():
        return triples
    folders = {path.parent.as_uri().rstrip("/") + "/" for path in (feed.given.resolve(), feed.given.absolute())}
    start = f"^(?:{'|'.join(map(pl.escape_regex, sorted(folders)))})"
    subject, value = (pl.col(end).str.replace(start, RECORDS) for end in ("subject", "object"))
    return triples.with_columns(subject, pl.when("literal").then("object").otherwise(value))


def _label(feed: Feed, inner: str | None) -> str:
    return f"{feed.label}/{inner}" if inner and inner != Path(feed.label).name else feed.label
