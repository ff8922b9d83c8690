"""From triples to Records."""

import functools
from collections import Counter
from dataclasses import replace

import polars as pl

from kgstem.mapping import Field, Side
from kgstem.mapping.paths import PropertyPath, any_of
from kgstem.options import ReadOptions
from kgstem.sources import description
from kgstem.sources.blank_nodes import renamed
from kgstem.sources.classes import ClassCounts, no_entities, resolve_classes
from kgstem.sources.collection import Collected, Stream, collect, field_paths
from kgstem.sources.content_ids import COPIES, FROM_CONTENT, venue_ids
from kgstem.sources.index import EDGES, among
from kgstem.sources.instances import class_counts, find_instances, first_edges, other_classes, start_at
from kgstem.sources.ontology import iri_variants
from kgstem.sources.points import pair_coordinates, point_paths
from kgstem.sources.records import DESCRIPTION_VALUES, VALUES, Records
from kgstem.sources.traversal import Traversal
from kgstem.sources.values import (
    IRI_KINDS,
    NODE,
    TAGGED_KINDS,
    distinct,
    geo_values,
    has_text,
    sorted_order,
    with_house_numbers,
)
from kgstem.vocabulary import DIFFERENT_FROM, MINTED, SAME_AS

_IS_IRI = ~pl.col("literal") & ~pl.col("value").str.starts_with("_:")


def records_from_triples(
    triples: pl.DataFrame, side: Side, options: ReadOptions, name: str, present: ClassCounts | None = None
) -> Records:
    """`present` is for triples that are only a part of their source."""
    return records_from_stream(lambda _: [triples], side, options, name, present=present)


def records_from_stream(
    stream: Stream, side: Side, options: ReadOptions, name: str, present: ClassCounts | None = None
) -> Records:
    with collect(stream, side, options) as collected:
        index, ontology = collected.index, collected.ontology
        counts = present or functools.cache(lambda: class_counts(index, ontology.widen(side)))
        resolved = resolve_classes(side, counts, ontology)
        wide = ontology.widen(resolved)
        found = find_instances(index, wide)
        if found.is_empty():
            raise no_entities(name, resolved, counts())
        records = _Extraction(collected, resolved, found).records()
        others = {} if present or not side.classes else other_classes(index, found)
        return replace(records, counts=collected.counts, other_classes=others)


class _Extraction:
    def __init__(self, collected: Collected, side: Side, found: pl.DataFrame) -> None:
        self.collected, self.index, self.ontology = collected, collected.index, collected.ontology
        self.asked = start_at(
            pl.Series([variant for iri in side.classes for variant in iri_variants(iri)], dtype=pl.String)
        )["node"]
        self.side = side = self.ontology.widen(side)
        self.skipped: Counter[str] = Counter()
        for path, accepted in side.where:
            reached = Traversal(self.index, start_at(found["value"])).follow(path)
            found = found[reached.filter(pl.col("value").is_in(accepted))["row"].unique()]
        named, blank = found.filter(_IS_IRI)["value"], found.filter(~_IS_IRI)["value"]
        if not side.classes and (paths := field_paths(side)):  # An address node is not an entity.
            blank = blank[Traversal(self.index, start_at(blank)).follow(paths[0])["row"].unique()]
        self.blank, self.blank_ids = blank, collected.blank_ids(blank) if len(blank) else blank
        named = (pl.concat([named, self.blank_ids]).unique() if len(blank) else named).alias("id")
        self.ids = named[sorted_order(named)]
        start = start_at(self.ids)
        self.own_nodes, self.copies = start["node"], 0
        if len(blank):  # Every copy is a node of its entity's row.
            copies = start_at(blank).drop("row").with_columns(id=self.blank_ids)
            copies = copies.join(start.select("row", id="value"), "id").select(start.columns)
            start, self.copies = pl.concat([start, copies]), len(copies) - copies["row"].n_unique()
        self.traversal = Traversal(self.index, start)

    def records(self) -> Records:
        values = {name: distinct(self.values(field), field, self.ids) for name, field in self.side.fields.items()}
        same_as, different_from = self.statements_of_identity()
        origins = self.origins()
        records = Records(
            self.ids,
            values,
            publishers=self.publishers(origins),
            origins=origins.select("row", value="file").drop_nulls().unique(),
            types=self.types(),
            disjoint_classes=self.ontology.disjoint,
            same_as=same_as,
            different_from=different_from,
            unique_keys=self.unique_keys(),
            skipped=dict(+self.skipped),
            made_ids=dict(+Counter({FROM_CONTENT: int(self.ids.str.starts_with(MINTED).sum()), COPIES: self.copies})),
        )
        return records if self.side.classes else records.only(pl.concat(table["row"] for table in values.values()))

    def values(self, field: Field) -> pl.DataFrame:
        if field.kind == "description":
            return self.description(field)
        if field.kind == "geo":
            return geo_values(self.points(field), self.texts(field.path, pl.col("value").str.starts_with("geo:")))
        if field.kind == NODE:
            return self.nodes(field.path)
        if field.kind in TAGGED_KINDS:
            return self.terms(field)
        # The class that was asked for says nothing of an entity, and its subclasses do.
        telling = self.is_foreign_iri() & ~pl.col("node").is_in(self.asked.implode())
        values = self.texts(field.path, telling if field.kind in IRI_KINDS else None)
        return with_house_numbers(values) if field.kind == "address" else values

    def terms(self, field: Field) -> pl.DataFrame:
        """What has no label is called by the end of its IRI, if that is words, as ontologies name their classes."""
        labels = self.texts(field.path, None, Traversal(self.collected.tagged, self.traversal.start))
        words = self.ids.str.extract(r"[/#]((?:\p{L}[_-]?){2,})$").str.replace_all("_", " ")
        named = words.to_frame("value").with_row_index("row").drop_nulls()
        return pl.concat([labels, named.join(labels, "row", "anti")])

    def nodes(self, path: PropertyPath | None) -> pl.DataFrame:
        reached = self.traversal.follow(path) if path else self.traversal.start.clear()
        texts, blank = reached.filter("literal"), reached.filter(~_IS_IRI, ~pl.col("literal"))
        made = [texts.with_columns(venue_ids(texts["value"]))]
        made += [blank.with_columns(self.collected.blank_ids(blank["value"]))] if len(blank) else []
        return pl.concat([texts, reached.filter(_IS_IRI), *made]).select("row", "value")

    def is_foreign_iri(self) -> pl.Expr:
        """An entity's own IRI is never evidence."""
        return _IS_IRI & (pl.col("node") != pl.lit(self.own_nodes).gather(pl.col("row")))

    def texts(self, path: PropertyPath | None, iris: pl.Expr | None, start: Traversal | None = None) -> pl.DataFrame:
        if path is None:
            return VALUES.to_frame()
        reached = (start or self.traversal).follow(path)
        if not reached["literal"].all():
            reached = reached.filter("literal" if iris is None else pl.col("literal") | iris)
        return reached.select("row", "value").filter(has_text("value"))

    def points(self, field: Field) -> pl.DataFrame:
        tables = [pl.DataFrame(schema={"row": pl.UInt32, "lat": pl.String, "lon": pl.String})]
        for path, *coordinates in point_paths(field):
            holders = self.traversal.follow(path) if path else self.traversal.start
            from_holders = Traversal(self.index, holders.drop("row").with_row_index("row"))
            lats, lons = (self.texts(axis, None, from_holders).rename({"row": "holder"}) for axis in coordinates)
            points, ambiguous = pair_coordinates(lats, lons)
            self.skipped["nodes with several latitudes and longitudes"] += len(ambiguous)
            tables.append(points.select(row=holders["row"].gather(points["holder"]), lat="lat", lon="lon"))
        return pl.concat(tables)

    def description(self, field: Field) -> pl.DataFrame:
        triples = self.index.scan_all().select("subject", "predicate", "object", "literal").collect()
        return description.gather_apart(
            renamed(triples, self.blank, self.blank_ids), self.ids, field.depth, field.apart
        )

    def origins(self) -> pl.DataFrame:
        """The `graph` and `file` in which each `row` gets its class."""
        side, start = self.side, self.traversal.start
        typing = side.type_path if side.classes or not field_paths(side) else any_of(field_paths(side))
        graph = pl.when(~pl.col("graph").str.starts_with("_:")).then("graph")
        origins = first_edges(self.index, typing).select("node", graph, "file")
        origins = among(origins.filter(pl.coalesce("graph", "file").is_not_null()), "node", start["node"])
        return start.select("row", "node").join(origins.collect(engine="streaming"), on="node")

    def publishers(self, origins: pl.DataFrame) -> pl.DataFrame:
        stated = self.texts(self.side.publisher, _IS_IRI)
        unstated = origins.join(stated, on="row", how="anti").select("row", value=pl.coalesce("graph", "file"))
        return pl.concat([stated, unstated]).group_by("row").agg(pl.col("value").min())

    def types(self) -> pl.DataFrame:
        disjoint = self.ontology.disjoint
        if disjoint.is_empty():
            return VALUES.to_frame()
        pairs = [(below, iri) for iri in {*disjoint["a"], *disjoint["b"]} for below in self.ontology.subclasses([iri])]
        above = pl.DataFrame(pairs, ["value", "above"], orient="row")
        return self.texts(self.side.type_path, _IS_IRI).join(above, on="value").select("row", value="above").unique()

    def unique_keys(self) -> pl.DataFrame:
        tables = [
            self.texts(self.ontology.property_path(iri), self.is_foreign_iri()).select(
                "row", path=pl.lit(iri), value="value"
            )
            for iri in self.ontology.unique_properties
        ]
        return pl.concat([DESCRIPTION_VALUES.to_frame(), *tables]).unique()

    def statements_of_identity(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The owl:sameAs and owl:differentFrom that touch the entities, directly or through owl:sameAs."""

        def touching(predicate: str, nodes: pl.Series) -> pl.DataFrame:
            if predicate not in self.index.predicates:
                return EDGES.to_frame()
            edges = self.index.scan([predicate]).filter(~pl.col("literal"))
            return pl.concat([among(edges, end, nodes).collect(engine="streaming") for end in ("s", "o")])

        nodes = self.traversal.start["node"]
        while len(same := touching(SAME_AS, nodes)):
            known, nodes = len(nodes), pl.concat([nodes, same["s"], same["o"]]).unique()
            if len(nodes) == known:
                break
        different = touching(DIFFERENT_FROM, nodes)
        same, different = (renamed(edges, self.blank, self.blank_ids) for edges in (same, different))
        return same.select(a="subject", b="object").unique(), different.select(a="subject", b="object").unique()
