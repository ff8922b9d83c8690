"""What a passage's words say of each candidate: how alike its description is, and what similar pages link."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.corpus import count_terms
from kgstem.annotation.index import TERMS_PER_ENTITY, TextIndex, heaviest, weigh

NEIGHBOURS = 30


def context(index: TextIndex, candidates: pl.DataFrame, tokens: pl.DataFrame, texts: int) -> pl.DataFrame:
    text, entity = candidates["text"].to_numpy(), candidates["entity"].to_numpy()
    vectors = heaviest(weigh(count_terms(tokens).rename({"text": "page"}), index.terms), "page", TERMS_PER_ENTITY)
    words = sparse.csr_array((vectors["weight"], (vectors["page"], vectors["term"])), (texts, len(index.terms)))
    cosines = words @ index.pages_by_term
    neighbours = _nearest(cosines)
    named, linked, pointed = (
        (neighbours @ pages)[text, entity] for pages in (index.naming, index.linking, index.links_to)
    )
    rate, counts = index.link_rate[entity], np.log(neighbours @ index.link_counts + 2)[text]
    evidence = {
        "similarity": np.sqrt(cosines[text, entity]),
        "link_rate": rate,
        "near_rate": np.sqrt((linked + 0.5 * rate) / (named + 0.5)),
        "near_linked": np.log1p(3 * linked),
        "near_unlinked": np.log1p(3 * (named - linked).clip(0)),
        "near_points": np.log1p(3 * pointed),
        "term_propensity": counts[:, 0] - counts[:, 2],
        "name_propensity": counts[:, 1] - counts[:, 3],
    }
    return pl.DataFrame(evidence).cast(pl.Float32)


def _nearest(cosines: sparse.csr_array) -> sparse.csr_array:
    """The pages most like each text, weighted so that the nearest counts 1."""
    least, most = np.zeros((2, cosines.shape[0]), np.float32)
    for row, (start, end) in enumerate(pairwise(cosines.indptr.tolist())):
        values = cosines.data[start:end]
        most[row] = values.max(initial=0)
        if len(values) > NEIGHBOURS:
            least[row] = np.partition(values, -NEIGHBOURS - 1)[-NEIGHBOURS - 1]
    kept = np.flatnonzero(cosines.data > np.repeat(least, np.diff(cosines.indptr)))
    bounds = np.searchsorted(kept, cosines.indptr)
    weights = (cosines.data[kept] / np.repeat(most, np.diff(bounds))) ** 2
    return sparse.csr_array((weights, cosines.indices[kept], bounds), cosines.shape)
