"""Turtle: the links, their scores as reified statements, and a VoID description of the set."""

import json
from typing import IO

import polars as pl

from kgstem import __version__
from kgstem.links.formats import ntriples
from kgstem.links.model import Links
from kgstem.links.text import is_iri, score_text, write_lines
from kgstem.links.triples import KGSTEM, VERSION, read
from kgstem.vocabulary import PREFIXES

__all__ = ["read", "write"]


def write(links: Links, stream: IO[bytes]) -> None:
    prefixes = {name: PREFIXES[name] for name in ("dct", "rdf", "void")} | {"kgstem": KGSTEM}
    stream.write("".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items()).encode())
    stream.write(f"\n{_description(links)}\n".encode())
    ntriples.write(links, stream)
    stream.write(b"\n")
    write_lines(
        links.frame.filter(pl.col("score").is_not_null() | pl.col("reason").is_not_null()),
        stream,
        "[] a rdf:Statement ; rdf:subject <",
        pl.col("source"),
        f"> ; rdf:predicate <{links.predicate}> ; rdf:object <",
        pl.col("target"),
        ">",
        (" ; kgstem:score " + score_text()).fill_null(""),
        (' ; kgstem:reason "' + pl.col("reason") + '"').fill_null(""),
        " .",
    )


def _description(links: Links) -> str:
    facts = [
        f"void:linkPredicate <{links.predicate}>",
        f"void:triples {links.frame.height}",
        f"kgstem:formatVersion {VERSION}",
        f"kgstem:version {_literal(__version__)}",
    ]
    facts += [f"kgstem:{key} {_literal(value)}" for key, value in sorted(links.provenance.items())]
    names = {"source": links.provenance.get("source", "source")}
    if "target" in links.provenance:
        names["target"] = links.provenance["target"]
    facts += ["void:subjectsTarget _:source", f"void:objectsTarget _:{list(names)[-1]}"]
    text = "[] a void:Linkset ;\n    " + " ;\n    ".join(facts) + " .\n"
    for node, name in names.items():
        endpoint = f" ; void:sparqlEndpoint <{name}>" if name.startswith(("http:", "https:")) and is_iri(name) else ""
        text += f"_:{node} a void:Dataset ; dct:title {_literal(name)}{endpoint} .\n"
    return text


def _literal(text: str) -> str:
    # Every escape that JSON writes means the same in Turtle.
    return json.dumps(text, ensure_ascii=False)
