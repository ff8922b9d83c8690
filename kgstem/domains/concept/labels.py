"""Matching bare labels, as if each were a concept."""

import polars as pl

from kgstem.arrays import sigmoid
from kgstem.domains.concept.matcher import ConceptMatcher
from kgstem.fields.entities import Entities
from kgstem.mapping import Field, Side
from kgstem.matching.matcher import in_chunks
from kgstem.sources import Records

_LABELS = Side({"label": Field("label", "term")})


def closest_labels(asked: pl.Series, known: pl.Series) -> pl.DataFrame:
    """The positions of the labels `asked` and `known` that mean the same, with their `score`."""

    def concepts(labels: pl.Series, is_target: bool) -> Entities:
        values = {"label": labels.to_frame("value").with_row_index("row")}
        return Entities.parse(Records(labels, values), _LABELS, {}, is_target, linking=True)

    entities, matcher = Entities.concat([concepts(asked, False), concepts(known, True)]), ConceptMatcher()
    statistics = entities.statistics()
    pairs = matcher.candidates(entities, statistics).pairs
    scores = sigmoid(in_chunks(matcher.assess, entities, statistics, pairs)[:, 0])
    found = pl.DataFrame({"asked": pairs.left, "known": pairs.right - len(asked), "score": scores.round(2)})
    return found.filter(pl.col("score") > 0.5)
