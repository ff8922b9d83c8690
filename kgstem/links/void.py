"""A link set described in VoID."""

from kgstem import __version__
from kgstem.links.model import Links
from kgstem.links.triples import KGSTEM, VERSION
from kgstem.rdf.terms import literal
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
        (node, KGSTEM + "version", literal(__version__)),
        *((node, KGSTEM + key, literal(value)) for key, value in sorted(links.provenance.items())),
    ]
    for side, dataset in sides.items():
        name = links.provenance.get(side, side)
        triples += [(dataset, TYPE, f"<{_VOID}Dataset>"), (dataset, PREFIXES["dct"] + "title", literal(name))]
        if name.startswith(("http://", "https://")) and is_iri(name):
            triples.append((dataset, _VOID + "sparqlEndpoint", f"<{name}>"))
    return "".join(f"{subject} <{predicate}> {value} .\n" for subject, predicate, value in triples)
