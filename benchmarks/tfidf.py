"""The baseline that kgstem must never lose to: each entity as one text, compared by tf-idf over letter trigrams."""

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

from kgstem.fields.entities import Entities
from kgstem.links.components import components
from kgstem.sources.description import REFERENCE

LINKED, DUPLICATE = 0.4, 0.8
"""The least cosine of a mutual best pair between two sources, and of any pair within one."""
MOST_USERS = 2000


def tfidf_links(entities: Entities) -> pl.DataFrame:
    """`source` and `target`."""
    texts = _texts(entities)
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode", sublinear_tf=True)
    vectors = vectoriser.set_params(max_df=MOST_USERS, dtype=np.float32).fit_transform(texts)
    if not entities.linking:
        close = sp_matmul_topn(vectors, vectors.T.tocsr(), 20, DUPLICATE).tocoo()
        members = pl.DataFrame({"source": entities.ids, "cluster": components(len(texts), close.row, close.col)})
        pairs = members.join(members.rename({"source": "target"}), "cluster")
        return pairs.filter(pl.col("source") < pl.col("target")).drop("cluster")
    first = int((~entities.is_target).sum())
    forward = sp_matmul_topn(vectors[:first], vectors[first:].T.tocsr(), 1, LINKED)
    backward = sp_matmul_topn(vectors[first:], vectors[:first].T.tocsr(), 1, LINKED)
    source, target = forward.multiply(backward.T).nonzero()
    return pl.DataFrame({"source": entities.ids.gather(source), "target": entities.ids.gather(target + first)})


def _texts(entities: Entities) -> list[str]:
    values = pl.concat(
        column.lines.select("row", value=column.kind.shown(column.lines)) for column in entities.columns.values()
    )
    values = values.filter(~pl.col("value").str.contains(REFERENCE)).unique()
    texts = values.group_by("row").agg(pl.col("value").str.join(" "))
    return pl.repeat("", len(entities), eager=True).scatter(texts["row"], texts["value"]).to_list()
