"""A link set described in VoID."""

import json

from kgstem import __version__
from kgstem.links.model import Links
from kgstem.links.triples import KGSTEM, VERSION
from kgstem.vocabulary import PREFIXES, TYPE, is_iri

_VOID, _XSD = PREFIXES["void"], PREFIXES["xsd"]


def description(links: Links, node: str) -> str:
    """N-Triples about `node`, which is `_:name` or `<iri>`. The data sets' nodes are named after it."""
    sides = {
        side: f"{node[:-1]}/{side}>" if node.startswith("<") else f"{node}-{side}" for side in ("source", "target")
    }
    if "target" not in links.provenance:
        del sides["target"]
    triples = [
        (node, TYPE, f"<{_VOID}Linkset>"),
        (node, _VOID + "linkPredicate", f"<{links.predicate}>"),
        (node, _VOID + "triples", f'"{links.frame.height}"^^<{_XSD}integer>'),
        (node, _VOID + "subjectsTarget", sides["source"]),
        (node, _VOID + "objectsTarget", sides.get("target", sides["source"])),
        (node, KGSTEM + "formatVersion", f'"{VERSION}"^^<{_XSD}integer>'),
        (node, KGSTEM + "version", _literal(__version__)),
        *((node, KGSTEM + key, _literal(value)) for key, value in sorted(links.provenance.items())),
    ]
    for side, dataset in sides.items():
        name = links.provenance.get(side, side)
        triples += [(dataset, TYPE, f"<{_VOID}Dataset>"), (dataset, PREFIXES["dct"] + "title", _literal(name))]
        if name.startswith(("http://", "https://")) and is_iri(name):
            triples.append((dataset, _VOID + "sparqlEndpoint", f"<{name}>"))
    return "".join(f"{subject} <{predicate}> {value} .\n" for subject, predicate, value in triples)


def _literal(text: str) -> str:
    # Every escape that JSON writes means the same in Turtle.
    return json.dumps(text, ensure_ascii=False)
