"""The OAEI Alignment format."""

from collections.abc import Iterator
from html import escape
from typing import IO
from urllib.parse import urljoin
from xml.etree import ElementTree
from xml.parsers import expat

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, reading
from kgstem.links import triples
from kgstem.links.elements import local_tag, read_xml
from kgstem.links.model import PAIR, STATEMENTS, Links, conform
from kgstem.links.relations import expanded
from kgstem.progress import note
from kgstem.rdf.terms import decimal_text
from kgstem.rdf.triples import write_lines
from kgstem.vocabulary import DIFFERENT_FROM, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY, PREFIXES, SAME_AS, is_iri

NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
_RELATIONS = {
    **dict.fromkeys(["=", "equivalence", "equivalent", "sameas", "owl:sameas"], SAME_AS),
    **dict.fromkeys(["%", "!=", "≠", "disjoint", "differentfrom", "owl:differentfrom"], DIFFERENT_FROM),
    "<": PREFIXES["skos"] + "broadMatch",
    ">": PREFIXES["skos"] + "narrowMatch",
}
_PLAIN_PARTS = {
    **{name: rf"""<{name}\s+rdf:resource=("[^"]*[^"']"|'[^']*')\s*/>""" for name in ("entity1", "entity2")},
    **{name: rf"<{name}(?:\s[^>]*[^>/])?>([^<]*)<" for name in ("relation", "measure")},
}
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}


def write(links: Links, stream: IO[bytes]) -> None:
    frame = links.frame
    arity = "".join("?" if frame[side].is_unique().all() else "*" for side in ("target", "source"))
    source = links.provenance.get("source", "source")
    ontologies = "".join(
        f"<onto{number}><Ontology><location>{escape(name)}</location></Ontology></onto{number}>\n"
        for number, name in enumerate([source, links.provenance.get("target", source)], 1)
    )
    stream.write(
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<rdf:RDF xmlns="{NAMESPACE}" xmlns:rdf="{PREFIXES["rdf"]}">\n'
        f"<Alignment>\n<xml>yes</xml>\n<level>0</level>\n<type>{arity}</type>\n{ontologies}".encode()
    )
    relation = pl.col("predicate").replace(dict.fromkeys([SAME_AS, EQUIVALENT_CLASS, EQUIVALENT_PROPERTY], "="))
    write_lines(
        links.with_predicates().with_columns(
            pl.col("source", "target", "predicate").str.replace_all("&", "&amp;", literal=True)
        ),
        stream,
        '<map><Cell>\n  <entity1 rdf:resource="',
        pl.col("source"),
        '"/>\n  <entity2 rdf:resource="',
        pl.col("target"),
        '"/>\n  <relation>',
        relation,
        f'</relation>\n  <measure rdf:datatype="{PREFIXES["xsd"]}float">',
        decimal_text(pl.col("score")).fill_null("1.0"),
        "</measure>\n</Cell></map>",
    )
    stream.write(b"</Alignment>\n</rdf:RDF>\n")


def read(path: FilePath) -> Links:
    """An alignment, or else RDF/XML. Names are read without their namespace, which real files spell in several ways."""
    cells = _plain_cells(path)
    if cells is None:
        root = read_xml(path)
        if not any(element.tag.endswith(("Cell", "Alignment")) for element in root.iter()):
            return triples.parse(_without_entities(root, path), "rdf", path)
        cells = pl.DataFrame(list(_cells(root)), dict.fromkeys(_PLAIN_PARTS, pl.String))
    relation = pl.col("relation").fill_null("").replace("", "=")
    predicates = {text: _predicate(text) for text in cells.select(relation.unique()).to_series()}
    cells = cells.with_row_index("number", 1).with_columns(
        source="entity1",
        target="entity2",
        predicate=relation.replace_strict(predicates, return_dtype=pl.String),
        score=pl.col("measure").str.replace(",", ".").cast(pl.Float64, strict=False),
    )
    known = cells.drop_nulls("predicate").with_columns(match=pl.col("predicate") != DIFFERENT_FROM)
    for number in known.filter(pl.any_horizontal(pl.col(PAIR).fill_null("") == ""))["number"].head(1):
        raise KgstemError(f"{path}, Cell {number}: expected entity1 and entity2, each with an rdf:resource.")
    for cell in known.filter(pl.col("measure") != "", pl.col("score").is_null()).head(1).to_dicts():
        raise KgstemError(f"{path}, Cell {cell['number']}: the measure {cell['measure']!r} is not a number.")
    if left_out := cells.height - known.height:
        note(f"{path}: left out {left_out:,} cells whose relation is not =, %, <, > or an IRI.")
    return Links(conform(known, STATEMENTS))


def _predicate(relation: str) -> str | None:
    iri = _RELATIONS.get(relation.lower()) or expanded(relation)
    return iri if is_iri(iri) else None


def _plain_cells(path: FilePath) -> pl.DataFrame | None:
    """The cells of a file in the usual layout, split in bulk. None if it takes a parser to read them."""
    with reading(path) as stream:
        content = stream.read()
    if any(mark in content for mark in (b"<!", b"xml:base", b":Cell", b"&#", b"&quot;", b"&apos;")):
        return None
    try:
        expat.ParserCreate().Parse(content, True)
        texts = pl.Series("cell", content.decode().split("</Cell>")[:-1], pl.String)
    except (expat.ExpatError, LookupError, ValueError):
        return None
    cells = texts.to_frame().select(
        pl.col("cell").str.extract(pattern).str.strip_chars("\"' \t\r\n").str.replace_many(_ENTITIES).alias(name)
        for name, pattern in _PLAIN_PARTS.items()
    )
    return cells if 0 < cells.drop_nulls().height == cells.height else None


def _cells(root: ElementTree.Element) -> Iterator[dict[str, str]]:
    waiting = [(root, "")]
    while waiting:
        element, base = waiting.pop()
        base = _base(element, base)
        if element.tag.endswith("Cell"):
            yield {local_tag(child.tag): _value(child, base) for child in element}
        else:
            waiting += ((child, base) for child in reversed(element))


def _base(element: ElementTree.Element, outer: str) -> str:
    return _resolved(element.get("{http://www.w3.org/XML/1998/namespace}base", outer), outer)


def _resolved(reference: str, base: str) -> str:
    if not base or reference == base or is_iri(reference):
        return reference
    return base.partition("#")[0] + reference if reference.startswith("#") else urljoin(base, reference)


def _without_entities(root: ElementTree.Element, path: FilePath) -> str:
    """The RDF parser would expand the file's own entities without a bound."""
    try:
        return ElementTree.tostring(root, encoding="unicode")
    except RecursionError as error:
        raise KgstemError(f"{path} is nested too deeply to be a file of links.") from error


def _value(element: ElementTree.Element, base: str) -> str:
    """An element's IRI, also from a node inside it as EDOAL has, or else its text."""
    for node in element.iter():
        base = _base(node, base)
        for name, value in node.items():
            if name.endswith(("resource", "about")):
                return _resolved(value.strip(), base)
    return (element.text or "").strip()
