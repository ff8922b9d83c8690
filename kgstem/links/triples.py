"""Links and labels from RDF in any syntax."""

import re
from collections import defaultdict

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, plain_name, read_text
from kgstem.links.model import PAIR, STATEMENTS, Links, check_version, conform
from kgstem.vocabulary import DIFFERENT_FROM, PREFIXES, SAME_AS, TYPE

KGSTEM = "urn:kgstem:"
VERSION = 1
IDENTITY_PREDICATES = (
    SAME_AS,
    PREFIXES["skos"] + "exactMatch",
    PREFIXES["schema"] + "sameAs",
    "https://schema.org/sameAs",
)
MATCH_PREDICATES = (*IDENTITY_PREDICATES, PREFIXES["skos"] + "closeMatch")
PROVENANCE_KEYS = ("source", "target", "mapping", "model", "matcher", "threshold")
_RDF = PREFIXES["rdf"]


def read(path: FilePath) -> Links:
    return parse(read_text(path), plain_name(path).rpartition(".")[2], path)


def parse(text: str, ending: str, path: FilePath) -> Links:
    triples = _triples(text, ending, path)
    for version in _objects(triples, KGSTEM + "formatVersion"):
        check_version(version, VERSION, path)
    predicate = _link_predicate(triples, path)
    pairs = triples.filter(pl.col("predicate").is_in([predicate, DIFFERENT_FROM]), "named").select(
        source="subject", target="object", match=pl.col("predicate") == predicate
    )
    pairs = pairs.join(_reified(triples, predicate), on=PAIR, how="left", maintain_order="left")
    provenance = {key: value for key in PROVENANCE_KEYS for value in _objects(triples, KGSTEM + key)}
    return Links(conform(pairs, STATEMENTS), predicate, provenance)


def _triples(text: str, ending: str, path: FilePath) -> pl.DataFrame:
    import pyoxigraph as ox

    # Turtle takes in N-Triples, and people paste prefixes into both.
    syntax = ox.RdfFormat.from_extension("ttl" if ending == "nt" else ending)
    columns = defaultdict(list)
    try:
        for subject, predicate, value, _ in ox.parse(text, syntax, lenient=True):
            columns["subject"].append(subject.value)
            columns["predicate"].append(predicate.value)
            columns["object"].append(getattr(value, "value", None))
            columns["named"].append(type(subject) is type(value) is ox.NamedNode)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?: ", "", error.msg)
        raise KgstemError(f"{path}{f', line {error.lineno}' if error.lineno else ''}: {cause}") from error
    schema = {"subject": pl.String, "predicate": pl.String, "object": pl.String, "named": pl.Boolean}
    return pl.DataFrame({name: columns[name] for name in schema}, schema)


def _objects(triples: pl.DataFrame, predicate: str) -> list[str]:
    return triples.filter(predicate=predicate)["object"].drop_nulls().to_list()


def _link_predicate(triples: pl.DataFrame, path: FilePath) -> str:
    """The one that the file declares, else a usual one, else the file's only one."""
    used = set(triples.filter("named")["predicate"].unique())
    found = _objects(triples, PREFIXES["void"] + "linkPredicate") + [iri for iri in MATCH_PREDICATES if iri in used]
    if found:
        return found[0]
    if len(used) == 1 and triples["named"].all() and not used & {TYPE, DIFFERENT_FROM}:
        return used.pop()
    if triples.is_empty() or DIFFERENT_FROM in used:
        return SAME_AS
    raise KgstemError(f"{path} holds no links: expected owl:sameAs or owl:differentFrom between IRIs.")


def _reified(triples: pl.DataFrame, predicate: str) -> pl.DataFrame:
    statements = triples.filter(predicate=_RDF + "predicate", object=predicate).select("subject")
    parts = {
        "source": _RDF + "subject",
        "target": _RDF + "object",
        "score": KGSTEM + "score",
        "reason": KGSTEM + "reason",
    }
    for name, part in parts.items():
        values = triples.filter(predicate=part).select("subject", pl.col("object").alias(name))
        statements = statements.join(values, on="subject", how="left", maintain_order="left")
    return statements.select(*PAIR, "reason", pl.col("score").cast(pl.Float64, strict=False)).unique(PAIR, keep="first")
