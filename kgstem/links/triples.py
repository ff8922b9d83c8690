"""Links and labels from RDF in any syntax."""

import re

import polars as pl

from kgstem.errors import KgstemError
from kgstem.files import FilePath, plain_name, read_text
from kgstem.links.model import LINK, STATEMENTS, Links, check_version, conform
from kgstem.links.relations import LINK_PREDICATES
from kgstem.rdf.terms import lexical
from kgstem.vocabulary import DIFFERENT_FROM, IRI_PATTERN, PREFIXES, SAME_AS, TYPE

KGSTEM = "urn:kgstem:"
VERSION = 1
PROVENANCE_KEYS = ("source", "target", "mapping", "model", "matcher", "threshold", "inventory")
_RDF, _VOID = PREFIXES["rdf"], PREFIXES["void"]
TURTLE_HEAD = f"@prefix rdf: <{_RDF}> .\n@prefix kgstem: <{KGSTEM}> .\n\n"
_SOURCE, _PREDICATE, _TARGET = (f"<(?<{name}>{IRI_PATTERN})>" for name in LINK)
_LINK_LINE = rf"^{_SOURCE} {_PREDICATE} {_TARGET} \.\r?$"
_SCORE_LINE = (
    rf"^\[\] a rdf:Statement ; rdf:subject {_SOURCE} ; rdf:predicate {_PREDICATE} ; rdf:object {_TARGET}"
    r'(?: ; kgstem:score (?<score>[0-9]+\.[0-9]+))?(?: ; kgstem:reason "(?<reason>[a-z]+)")?'
    r'(?: ; kgstem:until "(?<until>[0-9-]+)")? \.$'
)


def read(path: FilePath) -> Links:
    return parse(read_text(path), plain_name(path).rpartition(".")[2], path)


def parse(text: str, ending: str, path: FilePath) -> Links:
    # Lines as we write them are split in bulk, and the parser gets the rest. A long string could hold such a line.
    by_line = ending in ("nt", "ttl") and '"""' not in text and "'''" not in text
    lines = pl.Series([text]).str.split("\n").explode()
    plain, lines = _take(lines, _LINK_LINE, by_line)
    scores, lines = _take(lines, _SCORE_LINE, by_line and text.startswith(TURTLE_HEAD))
    triples = pl.concat([plain.with_columns(named=pl.lit(True)), _parsed(lines.str.join("\n").item(), ending, path)])
    for version in _objects(triples, KGSTEM + "formatVersion"):
        check_version(version, VERSION, path)
    predicates = _link_predicates(triples, path)
    _check_count(triples, path)
    is_link = pl.col("predicate").is_in([*predicates, DIFFERENT_FROM]) & pl.col("named")
    scores = pl.concat([scores, _reified(triples)]).unique(LINK, keep="first")
    pairs = triples.filter(is_link).join(scores, on=LINK, how="left", maintain_order="left")
    pairs = pairs.with_columns(
        pl.col("score").cast(pl.Float64, strict=False), match=pl.col("predicate") != DIFFERENT_FROM
    )
    provenance = {key: value for key in PROVENANCE_KEYS for value in _objects(triples, KGSTEM + key)}
    until = pairs["until"].str.to_date("%Y-%m-%d", strict=False)
    return Links(conform(pairs, STATEMENTS), predicates[0], provenance, until, _remainder(triples, is_link))


def _take(lines: pl.Series, pattern: str, wanted: bool) -> tuple[pl.DataFrame, pl.Series]:
    """The parts of the lines that fit, and the lines with those left empty, so that the rest keep their numbers."""
    fits = lines.str.contains(pattern) & wanted
    return lines.filter(fits).str.extract_groups(pattern).struct.unnest(), lines.set(fits, "")


def _parsed(text: str, ending: str, path: FilePath) -> pl.DataFrame:
    import pyoxigraph as ox

    # Turtle takes in N-Triples, and people paste prefixes into both.
    syntax = ox.RdfFormat.from_extension("ttl" if ending == "nt" else ending)
    try:
        lines = ox.serialize(
            (quad.triple for quad in ox.parse(text, syntax, lenient=True)), format=ox.RdfFormat.N_TRIPLES
        )
    except SyntaxError as error:
        cause = re.sub(r"^Parser error .*?: ", "", error.msg)
        raise KgstemError(f"{path}{f', line {error.lineno}' if error.lineno else ''}: {cause}") from error
    terms = pl.Series((lines or b"").decode().split(" .\n")[:-1], dtype=pl.String).str.splitn(" ", 3)
    named = pl.all_horizontal(pl.col(LINK).str.contains("^<[^<]"))
    return (
        terms.struct.rename_fields(LINK)
        .struct.unnest()
        .select(*(lexical(pl.col(name)).alias(name) for name in LINK), named=named)
    )


def _objects(triples: pl.DataFrame, predicate: str) -> list[str]:
    return triples.filter(predicate=predicate)["target"].to_list()


def _link_predicates(triples: pl.DataFrame, path: FilePath) -> list[str]:
    """Those that the file declares and the usual ones, else the file's only one."""
    used = set(triples.filter("named")["predicate"].unique())
    if found := _objects(triples, _VOID + "linkPredicate") + [iri for iri in LINK_PREDICATES if iri in used]:
        return found
    if len(used) == 1 and triples["named"].all() and not used & {TYPE, DIFFERENT_FROM}:
        return list(used)
    if triples.is_empty() or DIFFERENT_FROM in used:
        return [SAME_AS]
    raise KgstemError(f"{path} holds no links: expected owl:sameAs or owl:differentFrom between IRIs.")


def _check_count(triples: pl.DataFrame, path: FilePath) -> None:
    """A file that was cut at the end of a line is still valid RDF."""
    sets = triples.filter(predicate=_VOID + "linkPredicate")
    sizes = triples.filter(predicate=_VOID + "triples").join(sets, on="source", how="semi").unique()["target"]
    declared, held = (
        sizes.cast(pl.Int64, strict=False).sum(),
        triples["predicate"].is_in(sets["target"].implode()).sum(),
    )
    if held < declared:
        raise KgstemError(
            f"{path} declares {declared:,} links and holds {held:,}, so it may have been cut short. "
            "If links were removed on purpose, correct its void:triples."
        )


def _reified(triples: pl.DataFrame) -> pl.DataFrame:
    statements = triples.filter(predicate=_RDF + "predicate").select(statement="source", predicate="target")
    parts = {
        "source": _RDF + "subject",
        "target": _RDF + "object",
        "score": KGSTEM + "score",
        "reason": KGSTEM + "reason",
        "until": KGSTEM + "until",
    }
    for name, part in parts.items():
        values = triples.filter(predicate=part).select(pl.col("target").alias(name), statement="source")
        statements = statements.join(values, on="statement", how="left", maintain_order="left")
    return statements.select(*LINK, "score", "reason", "until")


def _remainder(triples: pl.DataFrame, is_link: pl.Expr) -> str:
    """Triples about the link set, its two data sets and its statements belong to it."""
    others = triples.filter(~is_link)
    kinds = [_VOID + "Linkset", _VOID + "Dataset", _RDF + "Statement"]
    describing = others.filter(
        pl.col("target").is_in(kinds) | pl.col("predicate").is_in([_VOID + "linkPredicate", _RDF + "predicate"])
    )
    others = others.join(describing, on="source", how="anti")
    if others.is_empty():
        return ""
    return f"has {others.height:,} triples that are not links, such as those with <{others['predicate'].sort()[0]}>"
