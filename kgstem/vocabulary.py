"""What an IRI is, and the prefixes that every mapping and option may use."""

import re

IRI_PATTERN = r'[A-Za-z][A-Za-z0-9+.\-]*:[^\x00-\x20<>"{}|^`\\\x7f-\x9f]*'
"""An absolute IRI that is safe between < and >. Python and polars both read this pattern."""
WHOLE_IRI = f"^{IRI_PATTERN}$"

PREFIXES = {
    "dbo": "http://dbpedia.org/ontology/",
    "dbr": "http://dbpedia.org/resource/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "dul": "http://ontologydesignpatterns.org/ont/dul/DUL.owl#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "georss": "http://www.georss.org/georss/",
    "geosparql": "http://www.opengis.net/ont/geosparql#",
    "locationOnt": "http://data.linkedevents.org/def/location#",
    "locn": "http://www.w3.org/ns/locn#",
    "lode": "http://linkedevents.org/ontology/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "time": "http://www.w3.org/2006/time#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "void": "http://rdfs.org/ns/void#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

MINTED = "urn:kgstem:content:"
"""Starts the ids that are made from content, for blank nodes and rows without ids. No source knows them."""
NAMING = r"(?i)(label|name|\bnom|title|titre|identified_by|appellation)[^/#]*$"
"""Matches the properties that give a thing its name."""
TYPE = PREFIXES["rdf"] + "type"
SAME_AS = PREFIXES["owl"] + "sameAs"
EQUIVALENT_CLASS = PREFIXES["owl"] + "equivalentClass"
EQUIVALENT_PROPERTY = PREFIXES["owl"] + "equivalentProperty"
DIFFERENT_FROM = PREFIXES["owl"] + "differentFrom"


def is_iri(text: str) -> bool:
    return re.fullmatch(IRI_PATTERN, text) is not None
