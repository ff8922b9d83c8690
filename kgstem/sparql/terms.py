"""Values and tests on them as SPARQL text, in the forms that every store reads alike."""

import re
from collections.abc import Iterable

from kgstem.rdf import terms
from kgstem.rdf.terms import iri


def literal(text: str) -> str:
    return guard_escapes(terms.literal(text))


def guard_escapes(text: str) -> str:
    """SPARQL lets a store expand code point escapes before it parses, even after an escaped backslash.

    All get eight digits, since rdflib takes that many if it finds them.
    """

    def guarded(found: re.Match[str]) -> str:
        return f"\\U0000{found[3]}" if found[3] else found[1] + (found[2] and f"\\U{ord(found[2]):08X}")

    return re.sub(r"(\\\\)([uU]?)|\\u([0-9A-Fa-f]{4})", guarded, text)


def values(variable: str, iris: Iterable[str]) -> str:
    # Virtuoso puts a lone value in the variable's place, and then misreads it. So none stands alone.
    return f"VALUES {variable} {{ {' '.join(map(iri, iris))} <urn:kgstem:nothing> }}"


def text_in(variable: str, texts: Iterable[str]) -> str:
    """With `=`, since Virtuoso's IN finds no text that is not ASCII."""
    return " || ".join(f"STR({variable}) = {literal(text)}" for text in sorted(texts))


def iri_in(variable: str, iris: Iterable[str]) -> str:
    """As text, since Virtuoso turns a test on the IRI into a scan of all the triples that pass it."""
    return f"STR({variable}) IN ({', '.join(map(_text_of, sorted(iris)))})"


def starts_with(variable: str, prefix: str) -> str:
    return f"STRSTARTS(STR({variable}), {_text_of(prefix)})"


def union(patterns: Iterable[str]) -> str:
    return " UNION ".join(f"{{ {pattern} }}" for pattern in patterns)


def _text_of(name: str) -> str:
    # Virtuoso encodes the text of a non-ASCII IRI otherwise than a string.
    return literal(name) if name.isascii() else f"STR({iri(name)})"
