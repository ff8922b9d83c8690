"""The OAEI Alignment format."""

from html import escape
from typing import IO
from xml.etree import ElementTree

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.links import triples
from kgstem.links.elements import local_tag, xml_elements
from kgstem.links.model import STATEMENTS, Links
from kgstem.progress import note
from kgstem.rdf.terms import decimal_text
from kgstem.rdf.triples import write_lines
from kgstem.vocabulary import DIFFERENT_FROM, PREFIXES, SAME_AS, is_iri

NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
_SAME = {"=", "equivalence", "equivalent", "sameas", "owl:sameas"}
_DIFFERENT = {"%", "!=", "≠", "disjoint", "differentfrom", "owl:differentfrom", DIFFERENT_FROM.lower()}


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
    relation = "=" if links.predicate == SAME_AS else escape(links.predicate)
    write_lines(
        frame.with_columns(pl.col("source", "target").str.replace_all("&", "&amp;", literal=True)),
        stream,
        '<map><Cell>\n  <entity1 rdf:resource="',
        pl.col("source"),
        '"/>\n  <entity2 rdf:resource="',
        pl.col("target"),
        f'"/>\n  <relation>{relation}</relation>\n  <measure rdf:datatype="{PREFIXES["xsd"]}float">',
        decimal_text(pl.col("score")).fill_null("1.0"),
        "</measure>\n</Cell></map>",
    )
    stream.write(b"</Alignment>\n</rdf:RDF>\n")


def read(path: FilePath) -> Links:
    """An alignment, or else RDF/XML. Names are read without their namespace, which real files spell in several ways."""
    cells: list[dict[str, str]] = []
    is_alignment = False
    for element in xml_elements(path):
        if element.tag.endswith("Cell"):
            cells.append({local_tag(child.tag): _value(child) for child in element})
            element.clear()
        elif element.tag.endswith("Alignment"):
            is_alignment = True
    if not cells and not is_alignment:
        return triples.parse(_without_entities(element, path), "rdf", path)
    relations = (cell.get("relation", "") for cell in cells)
    predicate = next((text for text in relations if text.lower() not in _SAME | _DIFFERENT and is_iri(text)), SAME_AS)
    rows = [row for number, cell in enumerate(cells, 1) if (row := _statement(cell, predicate, path, number))]
    if len(rows) < len(cells):
        note(f"{path}: left out {len(cells) - len(rows):,} cells whose relation is neither = nor %.")
    return Links(pl.DataFrame(rows, STATEMENTS, orient="row"), predicate)


def _without_entities(root: ElementTree.Element, path: FilePath) -> str:
    """The RDF parser would expand the file's own entities without a bound."""
    try:
        return ElementTree.tostring(root, encoding="unicode")
    except RecursionError as error:
        raise KgstemError(f"{path} is nested too deeply to be a file of links.") from error


def _statement(cell: dict[str, str], predicate: str, path: FilePath, number: int) -> tuple[object, ...] | None:
    relation = cell.get("relation") or "="
    same = relation == predicate or relation.lower() in _SAME
    if not same and relation.lower() not in _DIFFERENT:
        return None
    if not cell.get("entity1") or not cell.get("entity2"):
        raise KgstemError(f"{path}, Cell {number}: expected entity1 and entity2, each with an rdf:resource.")
    try:
        score = float(cell["measure"].replace(",", ".")) if cell.get("measure") else None
    except ValueError as error:
        raise KgstemError(f"{path}, Cell {number}: the measure {cell['measure']!r} is not a number.") from error
    return cell["entity1"], cell["entity2"], score, None, same


def _value(element: ElementTree.Element) -> str:
    """An element's IRI, also from a node inside it as EDOAL has, or else its text."""
    for node in element.iter():
        for name, value in node.items():
            if name.endswith(("resource", "about")):
                return value.strip()
    return (element.text or "").strip()
