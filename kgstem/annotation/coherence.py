"""How well each candidate fits the rest of its passage, by the KB's links and by its words."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.corpus import count_terms
from kgstem.annotation.index import Index, weigh
from kgstem.arrays import runs

VOTERS = 16
NEIGHBOURS = 40
_LEAD_TOKENS = 8
_POINTING, _SIMILAR, _VERY_SIMILAR = range(VOTERS, VOTERS + 3)


def coherence(index: Index, candidates: pl.DataFrame, spots: pl.DataFrame, tokens: pl.DataFrame) -> pl.DataFrame:
    """Evidence for each of `candidates`, which are sorted by text. The likeliest senses of `spots` vote on them."""
    texts = int(max(tokens["text"][-1], candidates["text"][-1])) + 1
    voters, forms, weights = _voters(spots, texts)
    text, entity = candidates["text"].to_numpy(), candidates["entity"].to_numpy()
    similar = _similar(index, tokens, texts)
    shared, points_at, similarity = _overlaps(index, text, entity, voters, weights, similar)

    support = np.maximum(index.entities["support"].to_numpy(), 1).astype(np.float32)
    common, own, theirs = shared[:, :VOTERS], support[entity][:, None], support[voters][text]
    counts = (voters[text] != entity[:, None]) & (forms[text] != candidates["stem"].hash().to_numpy()[:, None])
    weight = weights[text] * counts
    total = weight.sum(axis=1) + 0.1
    # Milne and Witten's relatedness, from the pages that link to both.
    distance = np.log(np.maximum(own, theirs) / np.maximum(common, 1)) / np.log(
        (len(support) + 1) / np.minimum(own, theirs)
    )
    related = np.where(common > 0, 1 - distance, 0).clip(0) * (weight > 0)
    follows = common / (theirs + 2) * (weight > 0)
    return pl.DataFrame(
        {
            "vote": (related * weight).sum(axis=1) / total,
            "best_vote": (related * weight).max(axis=1),
            "follows": np.sqrt((follows * weight).sum(axis=1) / total),
            "best_follows": np.sqrt((follows * weight).max(axis=1)),
            "precedes": np.sqrt((common / (own + 2) * weight).sum(axis=1) / total),
            "points_at": np.log1p((points_at * weight).sum(axis=1)),
            "pointed_at": np.log1p(shared[:, _POINTING]),
            "lead_vote": related[:, 0],
            "lead_follows": np.sqrt(follows[:, 0]),
            "lead_known": np.log(theirs[:, 0]) * (weight[:, 0] > 0),
            "points_at_lead": points_at[:, 0] * (weight[:, 0] > 0),
            "voters": np.log1p(total),
            "similarity": np.sqrt(similarity),
            "linkers_similarity": np.sqrt(shared[:, _SIMILAR] / (own[:, 0] + 1)),
            "similar_linkers": np.sqrt(shared[:, _VERY_SIMILAR]),
            "topic_share": (index.entities["topic"].to_numpy()[voters][text] * weight).sum(axis=1) / total,
            **_habits(index, text, entity, similar),
        }
    ).cast(pl.Float32)


def _voters(spots: pl.DataFrame, texts: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's voters, their forms and weights. Seat 0 is for its likely subject, which it opens with."""
    titular = (
        0.7 * pl.col("words")
        - 0.6 * pl.col("position")
        + 1.5 * pl.col("stem_label")
        + (pl.col("stem_short") | pl.col("stem_alias"))
        + 0.3 * pl.col("prior").log()
    )
    leads = spots.filter(pl.col("position") < _LEAD_TOKENS, (pl.col("prior") > 0.02) | pl.col("stem_label"))
    spots = spots.filter(pl.col("overlapped") < 0.3).select("text", "entity", "stem", "prior")
    leads = leads.sort(-titular, "entity", "exact").unique("text", keep="first").select(spots.columns)
    leads = leads.with_columns(seat=pl.lit(0, pl.UInt32))
    others = (
        spots.join(leads, on=["text", "entity"], how="anti")
        .sort("text", "prior", "entity", "stem", descending=[False, True, False, False])
        .unique(["text", "entity"], keep="first", maintain_order=True)
        .with_columns(seat=pl.col("entity").cum_count().over("text"))
    )
    seated = pl.concat([leads, others.filter(pl.col("seat") < VOTERS)])
    tables = []
    for column in (seated["entity"], seated["stem"].hash(), seated["prior"].cast(pl.Float32)):
        values = column.to_numpy()
        table = np.zeros((texts, VOTERS), values.dtype)
        table[seated["text"], seated["seat"]] = values
        tables.append(table)
    return tables[0], tables[1], tables[2]


def _similar(index: Index, tokens: pl.DataFrame, texts: int) -> sparse.csr_array:
    """The cosine between each text and each entity's description."""
    vectors = weigh(count_terms(tokens).rename({"text": "page"}), index.terms)
    matrix = sparse.csr_array((vectors["weight"], (vectors["page"], vectors["term"])), (texts, len(index.terms)))
    return matrix @ index.pages_by_term


def _habits(index: Index, text: np.ndarray, entity: np.ndarray, similar: sparse.csr_array) -> dict[str, np.ndarray]:
    """What the pages most like a text do: whether they link each candidate, and how freely they link at all."""
    nearest = np.zeros(similar.nnz, np.float32)
    for start, end in pairwise(similar.indptr.tolist()):
        if end > start:
            cosines = similar.data[start:end]
            least = np.partition(cosines, -NEIGHBOURS)[-NEIGHBOURS] if len(cosines) > NEIGHBOURS else 0
            nearest[start:end] = (cosines > least) * (cosines / cosines.max()) ** 2
    neighbours = sparse.csr_array((nearest, similar.indices, similar.indptr), similar.shape, copy=True)
    neighbours.eliminate_zeros()
    naming, linking = index.habits
    rate = (linking.sum(axis=0) + 0.5) / (naming.sum(axis=0) + 1)
    named, linked = ((neighbours @ pages).sorted_indices()[text, entity] for pages in index.habits)
    evidence = {
        "link_rate": rate[entity],
        "near_rate": np.sqrt((linked + 0.5 * rate[entity]) / (named + 0.5)),
        "near_linked": np.log1p(3 * linked),
        "near_unlinked": np.log1p(3 * (named - linked).clip(0)),
    }
    for name, group in (("plain_habit", rate < 0.25), ("name_habit", rate >= 0.25)):
        made, expected = neighbours @ (linking @ group.astype(np.float32)), neighbours @ (naming @ (rate * group))
        evidence[name] = np.log((made + 2) / (expected + 2))[text]
    return evidence


def _overlaps(
    index: Index,
    text: np.ndarray,
    entity: np.ndarray,
    voters: np.ndarray,
    weights: np.ndarray,
    similar: sparse.csr_array,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each candidate: sums over the pages that link to it, the voters that it links to, and its own cosine.

    A text marks the pages in a table, one column for each voter's linkers, so that one product makes all its sums.
    """
    graph = index.linked_from
    marks = np.zeros((graph.shape[0], VOTERS + 3), np.float32)
    shared, own = np.zeros((2, len(entity), marks.shape[1]), np.float32)
    linkers, voters_linkers = graph[entity], graph[voters.ravel()].multiply(weights.reshape(-1, 1) > 0).tocsr()
    voters_linkers.eliminate_zeros()
    seats = np.repeat(np.tile(np.arange(VOTERS), len(voters)), np.diff(voters_linkers.indptr))
    starts, lengths = runs(text)
    for number, start, end in np.column_stack([text[starts], starts, starts + lengths]).tolist():
        linking = slice(voters_linkers.indptr[number * VOTERS], voters_linkers.indptr[(number + 1) * VOTERS])
        alike = slice(similar.indptr[number], similar.indptr[number + 1])
        pages, cosines, seated = similar.indices[alike], similar.data[alike], weights[number] > 0
        cubes = cosines * cosines * cosines
        cells = (
            ((voters_linkers.indices[linking], seats[linking]), 1),
            ((voters[number, seated], _POINTING), weights[number, seated]),
            ((pages, _SIMILAR), cosines),
            ((pages, _VERY_SIMILAR), cubes / (cubes.sum() + 1e-4)),
        )
        for place, values in cells:
            marks[place] = values
        if linkers.indptr[end] > linkers.indptr[start]:
            shared[start:end] = linkers[start:end] @ marks
        own[start:end] = marks[entity[start:end]]
        for place, _ in cells:
            marks[place] = 0
    return shared, own[:, :VOTERS], own[:, _SIMILAR]
