"""Publishers' categories aligned to a pivot thesaurus."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from kgstem.domains.concept.labels import closest_labels
from kgstem.fields import CLEANERS
from kgstem.fields.term import term_forms
from kgstem.rdf.terms import is_literal, lexical, node_term, term, text_term

PAIRS = pl.Schema({"category": pl.String, "concept": pl.String})
_SYMMETRIC = [term("skos:exactMatch"), term("skos:closeMatch")]
_NAMES = [term(name) for name in ("skos:prefLabel", "rdfs:label", "skos:altLabel", "skos:hiddenLabel", "skos:notation")]
PREDICATES = [
    *_SYMMETRIC,
    *_NAMES,
    *(term(f"skos:{name}") for name in ("broadMatch", "narrowMatch", "broader", "narrower", "inScheme")),
    term("rdf:type"),
]


@dataclass(frozen=True)
class Thesaurus:
    """Concepts are IRIs without brackets."""

    concepts: pl.Series
    labels: pl.DataFrame
    """`node` and `label`, for the pivot's concepts and the publishers' categories."""
    parents: pl.DataFrame
    """From a `category` to the broader `concept`, in the pivot and in publishers' schemes."""
    matches: pl.DataFrame
    """From a publisher's `category` to the pivot's `concept`."""


def build_thesaurus(triples: pl.DataFrame, pivot: pl.DataFrame | None, listed_matches: pl.DataFrame) -> Thesaurus:
    """Without a pivot of its own, the pivot is whatever the matches lead to, and what lies above that."""
    parents = _edges(triples, [term("skos:broader")], [term("skos:narrower")])
    upward = pl.concat(
        [_edges(triples, [*_SYMMETRIC, term("skos:broadMatch")], [term("skos:narrowMatch")]), listed_matches]
    )
    if pivot is None:
        concepts = with_ancestors(upward.select("concept"), parents)["concept"].unique()
    else:
        described = pivot.filter(
            (pl.col("o") == term("skos:Concept"))
            | pl.col("p").is_in([*_NAMES, term("skos:broader"), term("skos:inScheme")])
        )
        schemes = pivot.filter(o=term("skos:ConceptScheme"))
        concepts = (
            described.join(schemes, on="s", how="anti")
            .filter(pl.col("s").str.starts_with("<"))
            .select(lexical(pl.col("s").unique()))
            .to_series()
        )
        upward = pl.concat(
            [upward, _edges(triples, [], _SYMMETRIC), listed_matches.select(category="concept", concept="category")]
        )
    labels = triples.filter(pl.col("p").is_in(_NAMES), is_literal(pl.col("o"))).select(
        node=lexical(pl.col("s")), label=lexical(pl.col("o"))
    )
    return Thesaurus(
        concepts, labels.unique(), parents, upward.filter(pl.col("concept").is_in(concepts.implode())).unique()
    )


def _edges(triples: pl.DataFrame, forward: list[str], backward: list[str]) -> pl.DataFrame:
    s, o = lexical(pl.col("s")), lexical(pl.col("o"))
    return pl.concat(
        [
            triples.filter(pl.col("p").is_in(forward), pl.col("o").str.starts_with("<")).select(category=s, concept=o),
            triples.filter(pl.col("p").is_in(backward), pl.col("s").str.starts_with("<")).select(category=o, concept=s),
        ]
    )


def with_ancestors(found: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    """More rows, with each `concept` replaced by those above it. Cycles do no harm."""
    reached = new = found.unique()
    while new.height:
        new = (
            new.rename({"concept": "child"})
            .join(parents.rename({"category": "child"}), on="child")
            .select(found.columns)
        )
        new = new.unique().join(reached, on=found.columns, how="anti")
        reached = pl.concat([reached, new])
    return reached


def align(categories: pl.Series, thesaurus: Thesaurus) -> pl.DataFrame:
    """The pivot concepts of each category, which is an IRI or text. One that has none takes its nearest parent's."""
    given = categories.unique().to_frame("given")
    concepts = thesaurus.concepts.to_frame("concept")
    matches = pl.concat([thesaurus.matches, concepts.select(category="concept", concept="concept")])
    # Text names a publisher's category by its label, or by itself in a table of matches. It never names a concept.
    outside = pl.concat([matches["category"], thesaurus.parents["category"]]).unique().to_frame("node")
    outside = outside.join(concepts, left_on="node", right_on="concept", how="anti")
    names = pl.concat([thesaurus.labels.join(outside, on="node", how="semi"), outside.select("node", label="node")])
    by_name = given.with_columns(key=_key("given")).join(names.with_columns(key=_key("label")), on="key")
    level = pl.concat([given.with_columns(category="given"), by_name.select("given", category="node")]).unique()
    found, seen = [], level
    while level.height:
        found.append(level.join(matches, on="category").select("given", "concept"))
        level = (
            level.join(found[-1], on="given", how="anti")
            .join(thesaurus.parents, on="category")
            .select("given", category="concept")
        )
        level = level.unique().join(seen, on=level.columns, how="anti")
        seen = pl.concat([seen, level])
    return pl.concat([PAIRS.to_frame(), *(part.rename({"given": "category"}) for part in found)]).unique()


def _key(column: str) -> pl.Expr:
    return pl.col(column).str.normalize("NFC").str.to_lowercase().str.replace_all(r"[\s_]+", " ").str.strip_chars()


def propose(categories: pl.Series, thesaurus: Thesaurus) -> pl.DataFrame:
    """The best `concept` for each `category` that is like a label of the pivot or of an aligned category.

    The `relation` is closeMatch for much the same words, and broadMatch where the category has more.
    """
    concepts = thesaurus.concepts.to_frame("concept").select(category="concept", concept="concept")
    known = _words(pl.concat([concepts, thesaurus.matches]), thesaurus.labels)
    known = known.sort(pl.col("category") != pl.col("concept"), "concept").unique(
        "words", keep="first", maintain_order=True
    )
    asked = _words(categories.to_frame("category"), thesaurus.labels)
    close = closest_labels(asked["text"], known["text"])
    rows = [
        (asked["category"][place], known["concept"][label], "closeMatch", score) for place, label, score in close.rows()
    ]
    concept_of = dict(known.select("words", "concept").iter_rows())
    for category, words in asked.select("category", "words").iter_rows():
        if part := next((phrase for phrase in _phrases(words) if phrase in concept_of), None):
            rows.append((category, concept_of[part], "broadMatch", len(part) / len(words) / 2))
    proposals = pl.DataFrame(rows, {**PAIRS, "relation": pl.String, "score": pl.Float64}, orient="row")
    return proposals.sort("score", "concept", descending=[True, False]).unique("category", keep="first")


def _phrases(words: str) -> Iterable[str]:
    """Runs of words, the longest first, and among equals the last, where English puts the head of a phrase."""
    parts = words.split()[:12]
    return (
        " ".join(parts[start : start + size])
        for size in range(len(parts) - 1, 0, -1)
        for start in range(len(parts) - size, -1, -1)
    )


def _words(nodes: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Each category's labels as plain singular words; the end of its IRI, or its own text, if it has none."""
    named = nodes.join(labels, left_on="category", right_on="node", how="left")
    text = CLEANERS["local_name"](pl.select(pl.coalesce(named["label"], named["category"])).to_series())
    return named.with_columns(text=text, words=term_forms(text)["norm"]).filter(pl.col("words").str.contains(r"\pL"))


def proposal_triples(proposals: pl.DataFrame) -> pl.DataFrame:
    """Proposals in the form of an alignment. A category that is only text becomes a blank node with that label."""
    is_iri = pl.col("category").str.contains(r'^https?://[^\x00-\x20<>"{}|^`\\]*$')
    rows = proposals.with_row_index().with_columns(
        s=pl.when(is_iri).then(node_term(pl.col("category"))).otherwise(pl.format("_:category{}", "index"))
    )
    matches = rows.select("index", "s", p=pl.format(term("skos:{}"), "relation"), o=node_term(pl.col("concept")))
    labels = rows.filter(~is_iri).select(
        "index", "s", p=pl.lit(term("skos:prefLabel")), o=text_term(pl.col("category"))
    )
    return pl.concat([labels, matches]).sort("index", maintain_order=True).drop("index")
