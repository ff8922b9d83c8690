"""The sources to fuse as one table of triples, and their publishers."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from kgstem import sources
from kgstem.errors import KgstemError
from kgstem.fusing import tabular
from kgstem.fusing.clusters import Request
from kgstem.links.model import PAIR
from kgstem.mapping import Field, Side
from kgstem.mapping.paths import predicates_of
from kgstem.options import ReadOptions
from kgstem.sources.blank_nodes import with_entities_named
from kgstem.sources.extraction import records_from_triples
from kgstem.sources.ontology import iri_variants, load_ontology
from kgstem.sources.several import scoped
from kgstem.sources.source import NoEntities
from kgstem.sources.tables.ids import told_apart, under_base
from kgstem.vocabulary import MINTED, TYPE, WHOLE_IRI


def _check_sides_apart(ids: pl.Series, links: pl.DataFrame) -> None:
    """In one graph an IRI is one thing, so two things that two sources call alike would run together."""
    alike = links.filter(pl.col("source") == pl.col("target"))["source"]
    shared = ids.filter(ids.is_duplicated() & ~ids.is_in(alike.implode())).implode()
    for a, b in links.filter(pl.col("source").is_in(shared) | pl.col("target").is_in(shared)).head(1).iter_rows():
        raise KgstemError(
            f"Both sources describe an IRI of the link from {a} to {b}. If it is one thing, put the sources in one "
            "folder and fuse that. If not, give one source other IRIs."
        )


def read_graph(
    opened: Sequence[sources.Source], sides: list[Side], links: pl.DataFrame, options: ReadOptions
) -> pl.DataFrame:
    """All TRIPLES, with the ids that matching gave to what has no IRI, and the `file` if there are several."""
    members = [member for source in opened for member in source.members]
    tables = [member for member in members if member.is_table]
    read = [tabular.read_table(member, sides) for member in tables]
    labels = [member.label or "" for member in tables]
    apart = told_apart([records.ids for _, records in read], labels) if read else []
    iris = [under_base(own, options.get("base") or sides[-1].base) for own in apart]
    for member, own in zip(tables, iris, strict=True):
        if not own.str.contains(WHOLE_IRI).all():
            raise KgstemError(
                f"{member.name} is fused with RDF, so its ids must be IRIs. Match and fuse with --base IRI."
            )
    rows = dict(zip(tables, tabular.as_triples(read, iris), strict=True))

    def triples_of(member: sources.Source) -> pl.DataFrame:
        triples = rows[member] if member.is_table else member.triples(None)
        mark = f"_:m{members.index(member)}"
        return scoped(triples, mark, member.label or member.name) if len(members) > 1 else triples

    linked = pl.concat([links[end] for end in PAIR])
    parts = []
    for source in opened:
        triples = pl.concat(map(triples_of, source.members), how="diagonal")
        if linked.str.starts_with(MINTED).any():
            classes = [iri for side in sides for iri in side.classes]
            triples = with_entities_named(triples, load_ontology(triples, options), classes, linked)
        parts.append(triples)
    if len(parts) == 2:
        ids = pl.concat(part["subject"].unique() for part in parts)
        _check_sides_apart(ids.filter(~ids.str.starts_with(MINTED)), links)
    return pl.concat(parts, how="diagonal")


def find_publishers(triples: pl.DataFrame, side: Side, request: Request) -> pl.DataFrame:
    """Each `member`'s `publisher` as in matching: by the mapping's path, else its named graph, else its `origin`."""
    origin = pl.col("file") if "file" in triples else pl.lit(None, pl.String)
    linked = pl.concat([request.links[end] for end in PAIR]).unique().to_frame("member")
    found = [linked.with_columns(publisher=pl.lit(None, pl.String), origin=pl.lit(None, pl.String))]
    if "file" in triples or triples["graph"].count():
        telling = triples.filter((pl.col("predicate") == TYPE) | pl.col("subject").is_in(linked["member"].implode()))
        graph = pl.when(~pl.col("graph").str.starts_with("_:")).then("graph")
        found.append(telling.select(member="subject", publisher=pl.coalesce(graph, origin), origin=origin))
    known = pl.concat(found).group_by("member").min() if len(found) > 1 else found[0]
    used = [
        variant for iri in (side.publisher and predicates_of(side.publisher)) or () for variant in iri_variants(iri)
    ]
    if len(stating := triples.filter(pl.col("predicate").is_in(used))):
        only = Side({"publisher": Field("publisher", "identifier", side.publisher)}, publisher=side.publisher)
        with suppress(NoEntities):
            records = records_from_triples(stating.with_columns(graph=pl.lit(None, pl.String)), only, {}, "")
            stated = records.publishers.select(member=records.ids.gather(records.publishers["row"]), publisher="value")
            known = known.update(stated, on="member", how="full")
    return known
