"""SSSOM/TSV, the Simple Standard for Sharing Ontological Mappings."""

import hashlib
import re
import uuid
from typing import IO, Any

import polars as pl
import yaml

from kgstem import __version__
from kgstem.errors import KgstemError
from kgstem.files import FilePath, read_text
from kgstem.links.delimited import parse_grid
from kgstem.links.model import PAIR, STATEMENTS, Links, conform
from kgstem.links.relations import strongest
from kgstem.progress import note
from kgstem.rdf.terms import decimal_text
from kgstem.vocabulary import DIFFERENT_FROM, PREFIXES

BUILT_IN = {name: PREFIXES[name] for name in ("owl", "rdf", "rdfs", "skos")} | {
    "semapv": "https://w3id.org/semapv/vocab/",
    "sssom": "https://w3id.org/sssom/",
}
JUSTIFICATIONS = {
    "matched": "semapv:CompositeMatching",
    "chained": "semapv:MappingChaining",
    "labelled": "semapv:ManualMappingCuration",
}
NO_LICENSE = "https://w3id.org/sssom/license/unspecified"
MAX_PREFIXES = 50
_IDS = {"source": "subject_id", "predicate": "predicate_id", "target": "object_id"}


def write(links: Links, stream: IO[bytes]) -> None:
    frame = links.with_predicates()
    spaces = _namespaces(frame)
    known = {iri: name for name, iri in (PREFIXES | BUILT_IN).items()}
    found = pl.concat([column.unique() for column in spaces]).unique().sort()
    names = {iri: known.get(iri, f"ns{number}") for number, iri in enumerate(found, 1)}
    body = frame.select(
        *(_curie(pl.col(role), spaces[role], names).alias(column) for role, column in _IDS.items()),
        mapping_justification=pl.col("reason")
        .replace_strict(JUSTIFICATIONS, default="semapv:UnspecifiedMatching")
        .fill_null("semapv:UnspecifiedMatching"),
        confidence=decimal_text(pl.col("score")),
    ).write_csv(separator="\t")
    header = {
        "curie_map": BUILT_IN | {name: iri for iri, name in names.items()},
        "mapping_set_id": uuid.UUID(bytes=hashlib.sha256(f"{names}{body}".encode()).digest()[:16], version=5).urn,
        "license": NO_LICENSE,
        "mapping_tool": "kgstem",
        "mapping_tool_version": __version__,
    }
    lines = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=10_000).splitlines()
    stream.write(("".join(f"# {line}\n" for line in lines) + body).encode())


def _namespaces(frame: pl.DataFrame) -> pl.DataFrame:
    """Cut at the last delimiter, or after the host where that would give nearly every id a prefix of its own."""
    spaces = frame.select(pl.col(*_IDS).str.replace(r"[^/#:]*.$", ""))
    crowded = [role for role in PAIR if spaces[role].n_unique() > MAX_PREFIXES]
    spaces = spaces.with_columns(
        frame[role].str.extract(r"^([^:]*://[^/#]*[/#]|[^:]*:[^:/]*:|[^:]*:).") for role in crowded
    )
    # SSSOM's tools drop a row whose CURIE is not ASCII, and escaping would change the IRI, so a prefix holds it.
    wide = {
        role: frame[role].str.extract(r"^(.*[^\x00-\x7f])")
        for role in PAIR
        if not frame[role].str.len_bytes().equals(frame[role].str.len_chars())
    }
    return spaces.with_columns(
        pl.when(part.str.len_bytes() > spaces[role].str.len_bytes()).then(part).otherwise(role).alias(role)
        for role, part in wide.items()
    )


def _curie(iri: pl.Expr, namespace: pl.Series, names: dict[str, str]) -> pl.Expr:
    return (
        pl.lit(namespace.replace_strict(names, return_dtype=pl.String)) + ":" + iri.str.strip_prefix(pl.lit(namespace))
    )


def read(path: FilePath) -> Links:
    return parse(read_text(path), path)


def parse(text: str, path: FilePath) -> Links:
    text = re.sub(r"\r\n?", "\n", text)
    header = re.search(r'(?im)^(?!"?#).*predicate.?id', text)
    if header is None:
        raise KgstemError(f"{path} is not SSSOM: expected a header with subject_id, predicate_id and object_id.")
    head = text[: header.start()]
    prefixes = PREFIXES | BUILT_IN | _curie_map(head, path)
    rows = _rows("\n" * head.count("\n") + text[len(head) :], path)
    rows = rows.with_columns(_expand(rows, column, prefixes, path).alias(role) for role, column in _IDS.items())
    negated = pl.col("predicate_modifier").fill_null("").str.to_lowercase() == "not"
    different = pl.col("predicate") == DIFFERENT_FROM
    matching = strongest(rows.filter(~different)["predicate"].unique(maintain_order=True))
    kept = rows.filter(
        ~negated | pl.col("predicate").is_in(matching),
        pl.all_horizontal(pl.col(PAIR) != BUILT_IN["sssom"] + "NoTermFound"),
    )
    if kept.height < rows.height:
        note(f"{path}: left out {rows.height - kept.height:,} rows that neither link two things nor tell them apart.")
    reasons = {justification: reason for reason, justification in JUSTIFICATIONS.items()}
    kept = kept.with_columns(
        match=~different & ~negated,
        score=pl.col("confidence").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
        reason=pl.col("mapping_justification").replace_strict(reasons, default=None),
    )
    return Links(conform(kept, STATEMENTS))


def _curie_map(head: str, path: FilePath) -> dict[str, str]:
    # A spreadsheet pads the comment lines with tabs, and may quote them.
    lines = [line.rstrip("\t;, ") for line in head.split("\n") if line.startswith(("#", '"#'))]
    lines = [line[1:-1].replace('""', '"') if line.startswith('"') else line for line in lines]
    try:
        metadata: Any = yaml.safe_load("\n".join(line[1:] for line in lines))
    except yaml.YAMLError as error:
        raise KgstemError(f"{path}: the header after # is not YAML: {' '.join(str(error).split())}") from error
    found = metadata.get("curie_map") if isinstance(metadata, dict) else None
    return {str(name): iri for name, iri in found.items() if isinstance(iri, str)} if isinstance(found, dict) else {}


def _rows(text: str, path: FilePath) -> pl.DataFrame:
    grid = parse_grid(text, path)
    header = {
        re.sub(r"\W", "_", name or "").lower(): column
        for column, name in zip(grid.frame.columns, next(grid.frame.iter_rows(), ()), strict=False)
    }
    if missing := [name for name in _IDS.values() if name not in header]:
        raise KgstemError(f"{path}: the header lacks the column {missing[0]}.")
    wanted = [*_IDS.values(), "predicate_modifier", "confidence", "mapping_justification"]
    rows = grid.frame.select(pl.col(header[name]).alias(name) for name in wanted if name in header)
    return conform(rows, pl.Schema(dict.fromkeys(wanted, pl.String))).with_columns(line=grid.lines).slice(1)


def _expand(rows: pl.DataFrame, column: str, prefixes: dict[str, str], path: FilePath) -> pl.Series:
    parts = pl.col(column).str.splitn(":", 2).struct
    expanded = parts[0].replace_strict(prefixes, default=None) + parts[1]
    whole = pl.when(pl.col(column).str.contains("^(https?://|urn:)")).then(pl.col(column))
    iris = rows.select(pl.coalesce(expanded, whole)).to_series()
    for line, value in rows.filter(iris.is_null()).select("line", column).head(1).iter_rows():
        raise KgstemError(f"{path}, line {line}: {column} is {value or ''!r}, which has no prefix from the curie_map.")
    return iris
