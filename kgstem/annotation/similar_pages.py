"""What the pages around a passage's subject, and the pages that name the same entities, link and leave unlinked."""

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.context import nearest_pages
from kgstem.annotation.index import TextIndex

_MIN_TOKENS = 50
"""A sentence or two say too little to repay the cost."""


def similar_pages(index: TextIndex, candidates: pl.DataFrame, texts: int) -> pl.DataFrame:
    text, entity = candidates["text"].to_numpy(), candidates["entity"].to_numpy()
    long, shape = candidates.filter(pl.col("text_length") >= np.log(_MIN_TOKENS)), (texts, len(index.entities))
    leads = long.filter("has_subject").unique("text")
    subjects = sparse.csr_array((np.ones(len(leads), np.float32), (leads["text"], leads["subject"])), shape)
    clear = long.filter(pl.col("overlapped") < 0.3)
    named = sparse.csr_array((clear["commonness"].cast(pl.Float32), (clear["text"], clear["entity"])), shape)
    siblings = subjects @ index.memberships @ index.memberships.T
    groups = {
        "category": siblings - siblings * subjects,
        "linker": subjects @ index.some_linkers,
        "alike": nearest_pages(named @ index.pages_by_entity) * 3,
    }
    evidence = {"shares_category": np.sqrt(groups["category"][text, entity].clip(0))}
    for name, pages in groups.items():
        linked, mentioned = ((pages @ table)[text, entity] for table in (index.linking, index.naming))
        evidence |= {f"{name}_linked": np.log1p(linked), f"{name}_unlinked": np.log1p((mentioned - linked).clip(0))}
    counts = np.log(groups["alike"] @ index.link_counts + 6)[text]
    evidence |= {
        "alike_term_propensity": counts[:, 0] - counts[:, 2],
        "alike_name_propensity": counts[:, 1] - counts[:, 3],
    }
    return pl.DataFrame(evidence).cast(pl.Float32)
