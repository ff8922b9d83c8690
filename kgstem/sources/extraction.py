"""From triples to Records."""

from collections import Counter
from contextlib import closing

import polars as pl

from kgstem.mapping import Field, Side
from kgstem.mapping.paths import Inverse, Predicate, PropertyPath, any_of, options_of
from kgstem.options import ReadOptions
from kgstem.sources import description
from kgstem.sources.classes import ClassCounts, no_entities, only_blank_nodes, resolve_classes
from kgstem.sources.collection import Stream, collect, field_paths
from kgstem.sources.index import EDGES, TripleIndex, among, node_of
from kgstem.sources.ontology import Ontology, twins
from kgstem.sources.points import pair_coordinates, point_paths
from kgstem.sources.records import DESCRIPTION_VALUES, VALUES, Records
from kgstem.sources.selection import Part, in_part
from kgstem.sources.traversal import Traversal, last_steps
from kgstem.sources.values import IRI_KINDS, distinct, geo_values, has_text, sorted_order
from kgstem.vocabulary import DIFFERENT_FROM, SAME_AS

_IS_IRI = ~pl.col("literal") & ~pl.col("value").str.starts_with("_:")


def records_from_triples(
    triples: pl.DataFrame, side: Side, options: ReadOptions, name: str, present: ClassCounts | None = None
) -> Records:
    """`present` is for triples that are only a part of their source."""
    return records_from_stream(lambda _: [triples], side, options, name, present=present)


def records_from_stream(
    stream: Stream,
    side: Side,
    options: ReadOptions,
    name: str,
    part: Part | None = None,
    present: ClassCounts | None = None,
) -> Records:
    index, ontology = collect(stream, side, options, 1 / part[1] if part else 1)
    with closing(index):
        counts = present or (lambda: _class_counts(index, ontology.widen(side)))
        side = resolve_classes(side, counts, ontology)
        wide = ontology.widen(side)
        found = _instances(index, wide, part)
        if found.is_empty():
            raise no_entities(name, side, counts())
        if not found.select(_IS_IRI.any()).item():
            raise only_blank_nodes(name, len(found))
        return _Extraction(index, ontology, side, found, part).records()


def _start(texts: pl.Series) -> pl.DataFrame:
    value = pl.col("value")
    return texts.to_frame("value").with_row_index("row").select("row", node=node_of(value), value=value, literal=False)


def _first_edges(index: TripleIndex, path: PropertyPath) -> pl.LazyFrame:
    """Every edge with which the path can begin, with the `node` and `value` of the end at which it does."""
    tables = []
    for forwards in (True, False):
        names = {predicate for predicate, backwards in last_steps(Inverse(path)) if backwards == forwards}
        edges = index.scan(index.predicates if None in names else filter(None, names))
        ends = {"node": "s", "value": "subject"} if forwards else {"node": "o", "value": "object"}
        tables.append(edges.filter(pl.lit(forwards) | ~pl.col("literal")).select("graph", "file", **ends))
    return pl.concat(tables)


def _instances(index: TripleIndex, side: Side, part: Part | None) -> pl.DataFrame:
    typing = [option.iri if isinstance(option, Predicate) else "" for option in options_of(side.type_path)]
    if part and side.classes and all(typing) and all(field.kind != "description" for field in side.fields.values()):
        # Other parts' ids are never gathered, except one, to tell an empty part from an empty class.
        classes = _start(pl.Series(side.classes))["node"]
        typed = among(index.scan(typing), "o", classes).select(node="s", value="subject")
        blank = pl.col("value").str.starts_with("_:")
        pieces = typed.filter(blank | in_part(pl.col("value"), part)), typed.filter(~blank).head(1)
        found = pl.concat([piece.collect(engine="streaming") for piece in pieces])
    elif side.classes:
        start = _start(pl.Series(side.classes)).with_columns(row=pl.lit(0, pl.UInt32))
        found = Traversal(index, start).follow(Inverse(side.type_path)).filter(~pl.col("literal"))
    elif paths := field_paths(side):
        found = _first_edges(index, any_of(paths)).collect()
    else:
        found = index.scan(index.predicates).select(node="s", value="subject").collect()
    return found.unique("node").select("node", "value", literal=pl.repeat(False, pl.len()))


def _class_counts(index: TripleIndex, side: Side) -> dict[str, int]:
    classes = _first_edges(index, Inverse(side.type_path)).filter(~pl.col("value").str.starts_with("_:"))
    return dict(classes.group_by("value").len().collect(engine="streaming").rows())


class _Extraction:
    def __init__(
        self, index: TripleIndex, ontology: Ontology, side: Side, found: pl.DataFrame, part: Part | None
    ) -> None:
        self.asked = [spelling for iri in side.classes for spelling in twins(iri)]
        side = ontology.widen(side)
        self.index, self.ontology, self.side = index, ontology, side
        for path, accepted in side.where:
            reached = Traversal(index, _start(found["value"])).follow(path)
            found = found[reached.filter(pl.col("value").is_in(accepted))["row"].unique()]
        named = found.filter(_IS_IRI)["value"].alias("id")
        blank = _start(found.filter(~_IS_IRI)["value"])
        if not side.classes and (paths := field_paths(side)):  # An address node is not an entity.
            blank = Traversal(index, blank).follow(paths[0])
        self.skipped = Counter({"blank-node entities": 0 if part and part[0] else blank["row"].n_unique()})
        self.all_ids = named
        named = named.filter(in_part(named, part)) if part else named
        self.ids = named[sorted_order(named)]
        self.traversal = Traversal(index, _start(self.ids))

    def records(self) -> Records:
        values = {name: distinct(self.values(field), field, self.ids) for name, field in self.side.fields.items()}
        same_as, different_from = self.statements_of_identity()
        records = Records(
            self.ids,
            values,
            publishers=self.publishers(),
            types=self.types(),
            disjoint_classes=self.ontology.disjoint,
            same_as=same_as,
            different_from=different_from,
            unique_keys=self.unique_keys(),
            skipped=dict(+self.skipped),
        )
        return records if self.side.classes else records.only(pl.concat(table["row"] for table in values.values()))

    def values(self, field: Field) -> pl.DataFrame:
        if field.kind == "description":
            return self.description(field)
        if field.kind == "geo":
            return geo_values(self.points(field), self.texts(field.path, pl.col("value").str.starts_with("geo:")))
        # The class that was asked for says nothing of an entity, and its subclasses do.
        telling = self.is_foreign_iri() & ~pl.col("node").is_in(
            _start(pl.Series(self.asked, dtype=pl.String))["node"].implode()
        )
        return self.texts(field.path, telling if field.kind in IRI_KINDS else None)

    def is_foreign_iri(self) -> pl.Expr:
        """An entity's own IRI is never evidence."""
        return _IS_IRI & (pl.col("node") != pl.lit(self.traversal.start["node"]).gather(pl.col("row")))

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
        triples = self.index.scan(self.index.predicates).select("subject", "predicate", "object", "literal").collect()
        # What is a hub, or another entity, does not depend on the part that is being read.
        everyone = Records(self.all_ids.sort(), {})
        everyone.values[field.name] = description.gather(triples, everyone.ids, field.depth)
        return everyone.only(everyone.ids.is_in(self.ids.implode()).arg_true()).values[field.name]

    def publishers(self) -> pl.DataFrame:
        tables = [self.texts(self.side.publisher, _IS_IRI)]
        typing = (
            self.side.type_path if self.side.classes or not field_paths(self.side) else any_of(field_paths(self.side))
        )
        origins = _first_edges(self.index, typing).select("node", value=pl.coalesce("graph", "file"))
        origins = origins.filter(~pl.col("value").str.starts_with("_:"))
        origins = among(origins, "node", self.traversal.start["node"])
        unstated = self.traversal.start.select("row", "node").join(tables[0], on="row", how="anti")
        tables.append(unstated.join(origins.collect(engine="streaming"), on="node").select("row", "value"))
        return pl.concat(tables).group_by("row").agg(pl.col("value").min())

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
        return same.select(a="subject", b="object").unique(), different.select(a="subject", b="object").unique()
