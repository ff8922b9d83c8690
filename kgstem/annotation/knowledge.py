"""A knowledge base as the annotator sees it, read through a mapping."""

import html
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from kgstem import progress, sources
from kgstem.annotation.duplicates import find_duplicates
from kgstem.errors import KgstemError
from kgstem.mapping import Side, load_mapping
from kgstem.options import ReadOptions
from kgstem.sources.records import VALUES, Records
from kgstem.sources.values import NODE
from kgstem.vocabulary import MINTED, PREFIXES

_KINDS = {**dict.fromkeys(("related", "category", "broader", "redirect"), "category"), "type": NODE}
"""Links are IRIs, which only some kinds of field read. A category leaves out the class that was asked for."""
FIELDS = ("label", "alias", "description", "context", "geo", *_KINDS)
_INSTANCE_SHARE = 0.01
_CLASSES = [PREFIXES["rdfs"] + "Class", PREFIXES["owl"] + "Class"]
_SCHEMA_TERMS = [PREFIXES["rdf"] + "Property", PREFIXES["skos"] + "ConceptScheme", PREFIXES["skos"] + "Collection"] + [
    PREFIXES["owl"] + name for name in ("Ontology", "ObjectProperty", "DatatypeProperty", "AnnotationProperty")
]


@dataclass(frozen=True)
class KnowledgeBase:
    entities: pl.DataFrame
    """Sorted by `iri`, and numbered by `entity`, with a `label`, a `description`, a `context`, `types`, and
    whether it is `located`."""
    names: pl.DataFrame
    """`entity`, `name`, and whether it is an `alias`."""
    links: pl.DataFrame
    """`page` and `entity`: the first links to the second."""
    categories: pl.DataFrame
    """`entity` and `category`."""
    broader: pl.DataFrame
    """`category` and `parent`."""
    category_names: pl.DataFrame
    """`category` and `name`."""
    numbers: pl.DataFrame
    """The `entity` that each `iri` stands for, redirects and duplicates included."""


def read_knowledge(source: Any, mapping: Any, options: ReadOptions) -> KnowledgeBase:
    side = load_side(source, mapping, "label")
    if unused := sorted(set(side.fields) - set(FIELDS)):
        progress.note(f"Not used: the fields {', '.join(unused)}. `kgstem topic` reads: {', '.join(FIELDS)}.")
    fields = {
        name: replace(field, kind=_KINDS.get(name, field.kind)) for name, field in side.fields.items() if name in FIELDS
    }
    records = sources.read(source, replace(side, fields=fields), options)
    has_class = bool(side.classes or options.get("classes"))
    for cause, count in records.skipped.items():
        # With no class, every address and point that is a blank node would count as a skipped entity.
        if count and ("blank" not in cause or has_class):
            progress.note(f"Skipped {count:,} {cause}.")
    knowledge = _arrange(records)
    if knowledge.entities.is_empty():
        raise KgstemError(f"{sources.describe(source)} has no entity with a label. Give the label's path with -m.")
    if (has_class or side.where) and "broader" in fields and len(knowledge.categories):
        # Categories are not of the entities' class, so their hierarchy needs a read of its own.
        hierarchy = {name: fields[name] for name in ("label", "broader")}
        whole = replace(side, fields=hierarchy, classes=(), where=(), bbox=None)
        records = sources.read(source, whole, options | {"classes": ()})
        broader = _values(records, "broader").select(category="iri", parent="value")
        categories = pl.concat([knowledge.categories["category"], broader["category"], broader["parent"]])
        return replace(knowledge, broader=broader, category_names=_names_of(categories, _values(records, "label")))
    return knowledge


def load_side(source: Any, mapping: Any, needed: str) -> Side:
    side = load_mapping("topic" if mapping is None else mapping, prefixes=sources.declared_prefixes([source])).source
    if needed not in side.fields:
        raise KgstemError(f"The mapping needs a field called {needed}. It has: {', '.join(side.fields)}.")
    return side


def _arrange(records: Records) -> KnowledgeBase:
    values = {name: _values(records, name) for name in FIELDS if name != "geo"}
    values["type"] = values["type"].filter(~pl.col("value").str.starts_with(MINTED))
    categories = pl.concat([values["category"]["value"], values["broader"]["iri"], values["broader"]["value"]])
    schema_terms = values["type"].filter(pl.col("value").is_in(_SCHEMA_TERMS))["iri"]
    labels = values["label"].filter(~_among(pl.concat([schema_terms, values["redirect"]["iri"]])))
    instances = labels.filter(~_among(values["type"].filter(pl.col("value").is_in(_CLASSES))["iri"]))
    if _INSTANCE_SHARE * len(labels) <= len(instances):  # Else it is an ontology, whose classes are the vocabulary.
        labels = instances
    concepts = values["type"].filter(value=PREFIXES["skos"] + "Concept")["iri"]
    others = labels.filter(~_among(pl.concat([categories, concepts])))
    if others.filter(_among(values["category"]["iri"])).height > _INSTANCE_SHARE * len(labels):
        labels = others
    else:  # A thesaurus: its concepts are the entities, and each is its own category.
        own_categories = labels.filter(_among(categories)).select("iri", value="iri")
        values["category"] = pl.concat([values["category"], own_categories])

    duplicates = find_duplicates(labels, values["context"], values["type"], records)
    entities = labels.filter(~_among(duplicates["iri"])).unique("iri", keep="first", maintain_order=True)
    entities = entities.rename({"value": "label"}).with_row_index("entity")
    numbers = _with_stand_ins(entities.select("iri", "entity"), duplicates)
    own = {name: frame.join(numbers, on="iri").select("entity", "value") for name, frame in values.items()}
    own = {name: frame.unique().sort("entity", "value") for name, frame in own.items()}
    numbers = _with_stand_ins(numbers, values["redirect"])
    links = own["related"].select(page="entity", iri="value").join(numbers, on="iri").select("page", "entity")
    located = pl.concat([records.ids[records.values.get("geo", VALUES.to_frame())["row"]], values["context"]["iri"]])
    return KnowledgeBase(
        entities=_described(entities, own).with_columns(located=pl.col("iri").is_in(located.implode())),
        names=pl.concat(own[name].select("entity", name="value", alias=name == "alias") for name in ("label", "alias")),
        links=links.filter(pl.col("page") != pl.col("entity")).unique().sort("page", "entity"),
        categories=own["category"].rename({"value": "category"}),
        broader=values["broader"].select(category="iri", parent="value"),
        category_names=_names_of(categories, values["label"]),
        numbers=numbers,
    )


def _values(records: Records, name: str) -> pl.DataFrame:
    values = records.values.get(name, VALUES.to_frame())
    values = values.select(iri=records.ids[values["row"]], value=pl.col("value").str.strip_chars())
    if name in ("label", "alias", "context"):  # Those taken from web pages often keep their escapes.
        escaped = values["value"].filter(values["value"].str.contains(r"&#?\w+;")).unique()
        values = values.with_columns(pl.col("value").replace({text: html.unescape(text) for text in escaped}))
    return values.filter(pl.col("value") != "").sort("iri", "value")


def _names_of(categories: pl.Series, labels: pl.DataFrame) -> pl.DataFrame:
    return labels.filter(_among(categories)).select(category="iri", name="value")


def _with_stand_ins(numbers: pl.DataFrame, stand_ins: pl.DataFrame) -> pl.DataFrame:
    found = stand_ins.join(numbers, left_on="value", right_on="iri", maintain_order="left")
    return pl.concat([numbers, found.unique("iri", keep="first").select("iri", "entity")])


def _described(entities: pl.DataFrame, own: dict[str, pl.DataFrame]) -> pl.DataFrame:
    # DBpedia's comment is the start of its abstract.
    repeated = pl.col("value").shift(-1).str.starts_with(pl.col("value")) & (pl.col("entity").diff(-1) == 0)
    descriptions = own["description"].filter(~repeated.fill_null(False))
    for name, values in (("description", descriptions), ("context", own["context"]), ("types", own["type"])):
        gathered = values.group_by("entity").agg(pl.col("value").alias(name))
        entities = entities.join(gathered, on="entity", how="left", maintain_order="left")
    texts = pl.col("description", "context").list.join("\n\n").fill_null("")
    return entities.with_columns(texts, pl.col("types").fill_null([]))


def _among(iris: pl.Series) -> pl.Expr:
    return pl.col("iri").is_in(iris.implode())
