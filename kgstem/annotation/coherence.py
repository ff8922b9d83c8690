"""How well each candidate fits the rest of its passage, by the KB's links."""

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.index import TextIndex
from kgstem.arrays import runs

VOTERS = 16
_LEAD_TOKENS = 8
_TABLE_ROWS = 64_000


def coherence(index: TextIndex, candidates: pl.DataFrame, spots: pl.DataFrame, texts: int) -> pl.DataFrame:
    """Evidence for each of `candidates`, which are sorted by text. The likeliest senses of `spots` vote on them."""
    voters, forms, weights = _voters(spots, texts)
    text, entity = candidates["text"].to_numpy(), candidates["entity"].to_numpy()
    common, points_at = _overlaps(index, text, entity, voters)
    seated = sparse.csr_array(
        (weights.ravel(), voters.ravel(), np.arange(texts + 1) * VOTERS), (texts, len(index.entities)), copy=True
    )
    seated.eliminate_zeros()

    support = np.maximum(index.entities["support"].to_numpy(), 1).astype(np.float32)
    own, theirs = support[entity][:, None], support[voters][text]
    counts = (voters[text] != entity[:, None]) & (forms[text] != candidates["stem"].hash().to_numpy()[:, None])
    weight = weights[text] * counts
    total = weight.sum(axis=1) + 0.1
    # Milne and Witten's relatedness, from the pages that link to both.
    distance = np.log(np.maximum(own, theirs) / np.maximum(common, 1)) / np.log(
        (len(support) + 1) / np.minimum(own, theirs)
    )
    related = np.where(common > 0, 1 - distance, 0).clip(0) * (weight > 0)
    follows = common / (theirs + 2) * (weight > 0)
    return (
        pl.DataFrame(
            {
                "vote": (related * weight).sum(axis=1) / total,
                "best_vote": (related * weight).max(axis=1),
                "follows": np.sqrt((follows * weight).sum(axis=1) / total),
                "best_follows": np.sqrt((follows * weight).max(axis=1)),
                "precedes": np.sqrt((common / (own + 2) * weight).sum(axis=1) / total),
                "points_at": np.log1p((points_at * weight).sum(axis=1)),
                "pointed_at": np.log1p((seated @ index.links_to)[text, entity]),
                "lead_vote": related[:, 0],
                "lead_follows": np.sqrt(follows[:, 0]),
                "lead_known": np.log(theirs[:, 0]) * (weight[:, 0] > 0),
                "points_at_lead": points_at[:, 0] * (weight[:, 0] > 0),
                "voters": np.log1p(total),
                "topic_share": (index.entities["topic"].to_numpy()[voters][text] * weight).sum(axis=1) / total,
            }
        )
        .cast(pl.Float32)
        .with_columns(subject=voters[text, 0], has_subject=weights[text, 0] > 0)
    )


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


def _overlaps(
    index: TextIndex, text: np.ndarray, entity: np.ndarray, voters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate and each voter of its text: how many pages link to both, and whether it links to the voter.

    A text marks its voters' linkers in a table of pages, so that one product makes all its counts. A few texts go
    together, each with its own part of the table, because a product costs much to start.
    """
    graph, pages = index.linked_from, len(index.entities)
    together = int(np.clip(_TABLE_ROWS // pages, 1, 16))
    marks = np.zeros((together * pages, VOTERS), np.float32)
    voters_linkers, linkers = graph[voters.ravel()], graph[entity]
    owner, seat = np.divmod(np.arange(voters.size), VOTERS)
    cells = np.repeat(owner % together * pages * VOTERS + seat, np.diff(voters_linkers.indptr))
    cells += voters_linkers.indices * np.int64(VOTERS)
    bounds = np.append(voters_linkers.indptr[:: together * VOTERS], len(cells))
    part = (text % together * pages).astype(linkers.indices.dtype)
    linkers.indices += np.repeat(part, np.diff(linkers.indptr))

    shared, points_at = np.zeros((2, len(entity), VOTERS), np.float32)
    starts, lengths = runs(text // together)
    for group, start, end in np.column_stack([text[starts] // together, starts, starts + lengths]).tolist():
        marked, first, last = cells[bounds[group] : bounds[group + 1]], linkers.indptr[start], linkers.indptr[end]
        if len(marked):
            marks.ravel()[marked] = 1
            rows = linkers.data[first:last], linkers.indices[first:last], linkers.indptr[start : end + 1] - first
            shared[start:end] = sparse.csr_array(rows, (end - start, len(marks))) @ marks
            points_at[start:end] = marks[entity[start:end] + part[start:end]]
            marks.ravel()[marked] = 0
    return shared, points_at
