"""Names as people write them, and the IRIs that they stand for."""

import difflib
import re
from collections.abc import Collection

from kgstem.errors import KgstemError
from kgstem.vocabulary import PREFIXES, is_iri

_SCHEMES_WITHOUT_SLASHES = ("urn", "mailto", "tag", "tel", "info", "did", "doi", "file", "ark")


def expand(name: str, prefixes: dict[str, str] = PREFIXES) -> str:
    """The IRI for a prefixed name, an IRI, or an IRI between < and >."""
    iri = name = name.strip()
    prefix, colon, local = name.partition(":")
    if name.startswith("<") and name.endswith(">"):
        iri = name[1:-1]
    elif colon and not local.startswith("//"):
        if prefix in prefixes:
            iri = prefixes[prefix] + re.sub(r"\\(.)", r"\1", local)
        elif prefix not in _SCHEMES_WITHOUT_SLASHES:
            advice = suggest(prefix, prefixes) or " Declare it under `prefixes` in a mapping, or write the full IRI."
            raise KgstemError(f"Unknown prefix `{prefix}` in `{name}`.{advice}")
    if not is_iri(iri):
        raise KgstemError(f"`{name}` is not an IRI or a prefixed name.")
    return iri


def expand_class(name: str, prefixes: dict[str, str] = PREFIXES) -> str:
    """As `expand`, but a bare local name stays as it is, to be looked up in the source."""
    return expand(name, prefixes) if ":" in name else name.strip()


def compact(iri: str, prefixes: dict[str, str] = PREFIXES) -> str:
    """A prefixed name where there is one, else the IRI between < and >."""
    for prefix, namespace in prefixes.items():
        if iri.startswith(namespace) and re.fullmatch(r"\w[\w\-]*", iri[len(namespace) :]):
            return f"{prefix}:{iri[len(namespace) :]}"
    return f"<{iri}>"


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri.rstrip("/#"))[-1]


def suggest(word: str, known: Collection[str]) -> str:
    """A sentence that offers the closest known word, or nothing."""
    spelled = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), spelled, n=1, cutoff=0.7)
    return f" Did you mean `{spelled[close[0]]}`?" if close else ""
