"""What the pages around a passage's subject link and leave unlinked: those of its categories, and its linkers."""

import numpy as np
import polars as pl
from scipy import sparse

from kgstem.annotation.index import TextIndex

_MIN_TOKENS = 50
"""A sentence or two say too little to repay the cost."""


def around_subject(index: TextIndex, candidates: pl.DataFrame, texts: int) -> pl.DataFrame:
    text, entity = candidates["text"].to_numpy(), candidates["entity"].to_numpy()
    leads = candidates.filter("has_subject", pl.col("text_length") >= np.log(_MIN_TOKENS)).unique("text")
    places, shape = (leads["text"], leads["subject"]), (texts, len(index.entities))
    subjects = sparse.csr_array((np.ones(len(leads), np.float32), places), shape)
    siblings = subjects @ index.memberships @ index.memberships.T
    groups = {"category": siblings - siblings * subjects, "linker": subjects @ index.some_linkers}
    evidence = {"shares_category": np.sqrt(groups["category"][text, entity].clip(0))}
    for name, pages in groups.items():
        linked, named = ((pages @ table)[text, entity] for table in (index.linking, index.naming))
        evidence |= {f"{name}_linked": np.log1p(linked), f"{name}_unlinked": np.log1p((named - linked).clip(0))}
    return pl.DataFrame(evidence).cast(pl.Float32)
