"""What widens extraction: variant namespaces, schema.org's classes, and the axioms of the data or of `--ontology`."""

import functools
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from kgstem.mapping import Side
from kgstem.mapping.paths import Inverse, Predicate, PropertyPath, any_of, substitute
from kgstem.options import ReadOptions
from kgstem.sources.records import IRI_PAIRS
from kgstem.sources.schema_org import schema_org_subclasses
from kgstem.sources.selection import listed
from kgstem.vocabulary import PREFIXES, TYPE

_OWL, _RDF, _RDFS, _SCHEMA = (PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "schema"))
OSM_KEY = "https://www.openstreetmap.org/wiki/Key:"
_TWIN_NAMESPACES = (
    (_SCHEMA, "https://schema.org/", "http://www.schema.org/", "https://www.schema.org/"),
    (PREFIXES["dul"], "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#"),
    ("http://www.geonames.org/ontology#", "https://www.geonames.org/ontology#"),
    (OSM_KEY, "https://wiki.openstreetmap.org/wiki/Key:"),
)
LANGUAGES = (
    "af am ar az be bg bn br bs ca co cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id is it "
    "ja jv ka kk km kn ko ku ky la lb lo lt lv mi mk ml mn mr ms mt my nb ne nl nn no oc pa pl ps pt rm ro ru sc se si "
    "sk sl so sq sr sv sw ta te tg th tk tl tr tt uk ur uz vi yi zh zu ja-Latn ko-Latn sr-Latn zh-Hans zh-Hant"
).split()
"""Those in which OpenStreetMap's `name:*` counts as a `name` in RDF, where each is a property of its own."""
_SUBCLASS, _SUBPROPERTY = _RDFS + "subClassOf", _RDFS + "subPropertyOf"
_SAME_CLASS, _SAME_PROPERTY = _OWL + "equivalentClass", _OWL + "equivalentProperty"
_DISJOINT, _MEMBERS, _INVERSE = _OWL + "disjointWith", _OWL + "members", _OWL + "inverseOf"
_FIRST, _REST = _RDF + "first", _RDF + "rest"
_UNIQUE, _ALL_DISJOINT = _OWL + "InverseFunctionalProperty", _OWL + "AllDisjointClasses"
_RELATIONS = (_SUBCLASS, _SUBPROPERTY, _SAME_CLASS, _SAME_PROPERTY, _DISJOINT, _INVERSE, _MEMBERS)
AXIOM_PREDICATES = (*_RELATIONS, _FIRST, _REST)
AXIOM_TYPES = (_UNIQUE, _ALL_DISJOINT)
_COLUMNS = ("subject", "predicate", "object")


@functools.lru_cache(maxsize=4096)
def iri_variants(iri: str) -> tuple[str, ...]:
    """Every spelling of the IRI that is met in practice, the usual one first."""
    for namespaces in _TWIN_NAMESPACES:
        for namespace in namespaces:
            if iri.startswith(namespace):
                return tuple(variant + iri[len(namespace) :] for variant in namespaces)
    return (iri,)


def is_axiom() -> pl.Expr:
    predicate = pl.col("predicate")
    return predicate.is_in(AXIOM_PREDICATES) | ((predicate == TYPE) & pl.col("object").is_in(AXIOM_TYPES))


def load_ontology(axioms: pl.DataFrame, options: ReadOptions) -> "Ontology":
    """The axioms among a source's triples, and those in the files that the options name."""
    return Ontology(pl.concat([axioms.filter(is_axiom()).select(_COLUMNS).cast(pl.String), *given_axioms(options)]))


def given_axioms(options: ReadOptions) -> list[pl.DataFrame]:
    from kgstem.sources.formats import open_source

    unselected = options | {"from_graphs": (), "encoding": "", "by_source": {}}
    given = (open_source(path, unselected) for path in listed(options.get("ontologies")))
    found = (source.triples((*AXIOM_PREDICATES, TYPE)) for source in given)
    return [triples.filter(is_axiom(), ~pl.col("literal")).select(_COLUMNS) for triples in found]


class Ontology:
    def __init__(self, axioms: pl.DataFrame) -> None:
        self.axioms = _relevant(axioms)
        # Classes come in tens of thousands, too many to ask owlready2 about one by one.
        self._narrower: dict[str, list[str]] = defaultdict(list)
        for below, relation, above in self.axioms.filter(pl.col("predicate").is_in([_SUBCLASS, _SAME_CLASS])).rows():
            self._narrower[above].append(below)
            self._narrower[below] += [above] * (relation == _SAME_CLASS)
        properties = self.axioms.filter(pl.col("predicate").is_in([_SUBPROPERTY, _SAME_PROPERTY, _INVERSE]))
        self._world = _load_world(properties) if len(properties) else None
        self._terms = {*properties["subject"], *properties["object"]}
        self._queries: dict[str, Any] = {}
        self.property_path = functools.cache(self._property_path)
        unique = self.axioms.filter(predicate=TYPE, object=_UNIQUE)["subject"]
        self.unique_properties: list[str] = sorted(iri for iri in unique if not iri.startswith("_:"))
        """The inverse-functional properties."""
        self.disjoint = self._disjoint_pairs()

    def widen(self, side: Side) -> Side:
        """The side with every class and property that counts as one of its own."""

        def widen(path: Any) -> Any:
            return path and substitute(path, self.property_path)

        return replace(
            side,
            classes=tuple(sorted(self.subclasses(side.classes))),
            type_path=widen(side.type_path),
            publisher=widen(side.publisher),
            where=tuple(
                (widen(path), tuple(t for v in values for t in iri_variants(v))) for path, values in side.where
            ),
            fields={
                name: replace(field, path=widen(field.path), lat=widen(field.lat), lon=widen(field.lon))
                for name, field in side.fields.items()
            },
        )

    def subclasses(self, classes: Iterable[str]) -> set[str]:
        """The classes, their equivalents and all below them, in every spelling."""
        found = {iri_variants(iri)[0] for iri in classes}
        waiting = list(found)
        while waiting:
            iri = waiting.pop()
            new = {*self._narrower.get(iri, ()), *schema_org_subclasses().get(iri, ())} - found
            found |= new
            waiting += new
        return {variant for iri in found for variant in iri_variants(iri)}

    def _property_path(self, iri: str) -> PropertyPath:
        """The property, its equivalents, all below them, and the inverses of those, read backwards."""
        forward = {iri_variants(iri)[0]} | self._below(iri_variants(iri)[0])
        if OSM_KEY + "name" in forward:
            forward |= {f"{OSM_KEY}name:{language}" for language in LANGUAGES}
        inverses = set().union(*(self._related(known, f"(<{_INVERSE}>|^<{_INVERSE}>)") for known in forward))
        backward = inverses.union(*(self._below(known) for known in inverses))
        paths: list[PropertyPath] = [Predicate(variant) for known in sorted(forward) for variant in iri_variants(known)]
        return any_of(
            paths + [Inverse(Predicate(variant)) for known in sorted(backward) for variant in iri_variants(known)]
        )

    def class_names(self) -> set[str]:
        """Classes that may have instances only through their subclasses."""
        return {*self._narrower, *schema_org_subclasses()}

    def _below(self, iri: str) -> set[str]:
        return self._related(iri, f"(<{_SUBPROPERTY}>|<{_SAME_PROPERTY}>|^<{_SAME_PROPERTY}>)*")

    def _related(self, iri: str, path: str) -> set[str]:
        # Asked as text: owlready2's Python classes cannot hold the cycles that real hierarchies have.
        if self._world is None or iri not in self._terms:
            return set()
        if path not in self._queries:
            self._queries[path] = self._world.prepare_sparql(f"SELECT (STR(?x) AS ?iri) {{ ?x {path} ?? }}", False)
        return {found for (found,) in self._queries[path].execute([_Term(self._world._abbreviate(iri))]) if found}

    def _disjoint_pairs(self) -> pl.DataFrame:
        pairs = set(self.axioms.filter(predicate=_DISJOINT).select("subject", "object").rows())
        groups = self.axioms.filter(predicate=TYPE, object=_ALL_DISJOINT)["subject"].implode()
        first, rest = (
            dict(self.axioms.filter(predicate=p).select("subject", "object").rows()) for p in (_FIRST, _REST)
        )
        for cell in self.axioms.filter(pl.col("subject").is_in(groups), predicate=_MEMBERS)["object"]:
            members = []
            while cell in first:
                members.append(first.pop(cell))
                cell = rest.get(cell)
            pairs |= {(a, b) for a in members for b in members if a < b}
        named = {(min(pair), max(pair)) for pair in pairs if not any(iri.startswith("_:") for iri in pair)}
        return pl.DataFrame(sorted(named), IRI_PAIRS, orient="row")


class _Term:
    def __init__(self, storid: int) -> None:
        self.storid = storid


def _relevant(axioms: pl.DataFrame) -> pl.DataFrame:
    """Without ordinary lists and restrictions, and with one spelling of each term."""
    predicate = pl.col("predicate")
    if not (axioms["predicate"] == _MEMBERS).any():
        axioms = axioms.filter(~predicate.is_in([_FIRST, _REST]))
    named = ~pl.any_horizontal(pl.col("subject", "object").str.starts_with("_:"))
    axioms = axioms.filter(named | predicate.is_in([_FIRST, _REST, _MEMBERS, TYPE]))
    for usual, *others in _TWIN_NAMESPACES:
        axioms = axioms.with_columns(pl.col("subject", "object").str.replace_many(others, [usual] * len(others)))
    return axioms.select(_COLUMNS).unique()


def _load_world(hierarchy: pl.DataFrame) -> Any:
    """Only the hierarchy goes in, so owlready2 never sees an `owl:imports` to fetch."""
    import owlready2

    text = "".join(f"<{subject}> <{predicate}> <{value}> .\n" for subject, predicate, value in hierarchy.rows())
    world = owlready2.World()
    world.get_ontology("urn:kgstem:axioms#").load(fileobj=io.BytesIO(text.encode()), format="ntriples", only_local=True)
    return world
