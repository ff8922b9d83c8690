"""Places and events that a source has without saying so: items of Wikidata and OpenStreetMap, and events' venues."""

from collections.abc import Collection

import polars as pl

from kgstem.sources.content_ids import venue_ids
from kgstem.sources.files.ntriples import TRIPLES
from kgstem.sources.ontology import OSM_KEY, Ontology, iri_variants
from kgstem.sources.values import has_text, name_and_address
from kgstem.vocabulary import PREFIXES, TYPE

_SCHEMA, _WDT = PREFIXES["schema"], PREFIXES["wdt"]
PLACE, EVENT = _SCHEMA + "Place", _SCHEMA + "Event"
LOCATIONS = (*iri_variants(_SCHEMA + "location"), PREFIXES["lode"] + "atPlace")
_MARKS = {PLACE: (_WDT + "P625", *iri_variants(OSM_KEY + "name")), EVENT: (_WDT + "P580", _WDT + "P585")}
_EVENTS = [PREFIXES[prefix] + "Event" for prefix in ("schema", "lode", "dul", "dbo")]


def marks(classes: Collection[str]) -> set[str]:
    """The predicates whose subjects may belong to these classes, which include their subclasses."""
    return {predicate for name, own in _MARKS.items() if name in classes for predicate in own}


def predicates(classes: Collection[str]) -> set[str]:
    """All that `implied_triples` looks at, besides rdf:type."""
    return {*marks(_MARKS), *LOCATIONS} if PLACE in classes else marks(classes)


def is_clue() -> pl.Expr:
    """Among the triples with those predicates."""
    return pl.col("literal") | pl.col("object").str.starts_with("_:") | ~pl.col("predicate").is_in(LOCATIONS)


def implied_triples(clues: pl.DataFrame, types: pl.DataFrame, ontology: Ontology) -> pl.DataFrame:
    """Each is in the graph and file of its clue. `types` has the rdf:type triples of the clues' nodes."""
    value, predicate = pl.col("object"), pl.col("predicate")

    def stating(found: pl.DataFrame, verb: str, what: pl.Expr, literal: bool = False) -> pl.DataFrame:
        return found.with_columns(predicate=pl.lit(verb), object=what, literal=literal).drop_nulls("object")

    dated = clues.filter(predicate.is_in(_MARKS[EVENT]))
    positioned = clues.filter(predicate.is_in(_MARKS[PLACE])).join(dated, "subject", "anti")
    events = types.filter(value.is_in(list(ontology.subclasses(_EVENTS))))
    locations = clues.filter(predicate.is_in(LOCATIONS)).join(events, "subject", "semi")
    untyped = locations.filter(~pl.col("literal")).with_columns(subject=value).join(types, "subject", "anti")
    written = locations.filter("literal", has_text("object"), ~value.str.contains(r"^\s*https?://"))
    venues = written.with_columns(subject=venue_ids(written["object"]))
    name, address = name_and_address(value)
    parts = [
        stating(dated, TYPE, pl.lit(EVENT)),
        stating(pl.concat([positioned, untyped, venues]), TYPE, pl.lit(PLACE)),
        stating(venues, _SCHEMA + "name", name, literal=True),
        stating(venues, _SCHEMA + "address", address, literal=True),
    ]
    return pl.concat(parts).unique()


def with_implied(triples: pl.DataFrame, ontology: Ontology) -> pl.DataFrame:
    """TRIPLES and what they imply."""
    clues = triples.filter(pl.col("predicate").is_in(list(predicates([PLACE]))), is_clue())
    if clues.is_empty():
        return triples
    found = implied_triples(clues, triples.filter(pl.col("predicate") == TYPE), ontology)
    return pl.concat([triples, found.with_columns(language=None, datatype=None).cast(TRIPLES)], how="vertical_relaxed")
