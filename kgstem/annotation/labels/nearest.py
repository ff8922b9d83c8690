"""The labels most like a mention that has no exact one."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from scipy import sparse

from kgstem.annotation.labels.lexicon import Lexicon
from kgstem.annotation.labels.words import FUNCTION_WORDS
from kgstem.arrays import slices

_SHORTLIST = 40
_MIN_SPELLING = 72
_MIN_LIKENESS = 0.3
_ELSEWHERE = 0.5
"""The credit for a mention's word that only the entity's other labels hold."""


class NearestLabels:
    def __init__(self, lexicon: Lexicon) -> None:
        self._synonyms = lexicon.synonyms
        self._words = lexicon.weights.filter("in_forms").select("key", "idf").with_row_index("word")
        keys = pl.col("keys").list.set_difference(list(FUNCTION_WORDS)).list.sort()
        forms = lexicon.forms.filter(pl.col("likeness") == 1).with_columns(keys).sort("shortened", maintain_order=True)
        self._forms = forms.unique(["entity", "keys"], keep="first", maintain_order=True).with_row_index("form")
        held = self._forms.select("form", "entity", key="keys").explode("key").join(self._words, on="key")
        self._held = held.with_columns(share=pl.col("idf") / pl.col("idf").sum().over("form"))
        places, shape = (held["word"], held["form"]), (len(self._words), len(self._forms))
        self._holding = sparse.csr_array((np.ones(len(held), np.float32), places), shape)
        self._shares = sparse.csr_array((self._held["share"].cast(pl.Float32), places), shape)

    def find(self, mentions: pl.Series) -> pl.DataFrame:
        """For lists of keys: the `mention`'s number, an `entity`, and its best label's `likeness`, from 0 to 1."""
        mentions = mentions.list.set_difference(list(FUNCTION_WORDS)).list.sort()
        asked = mentions.to_frame("key").with_row_index("mention").explode("key").drop_nulls()
        weight = pl.col("idf").fill_null(self._words["idf"].max() or 1.0)
        asked = asked.join(self._words.drop("word"), on="key", how="left", maintain_order="left")
        asked = asked.select("mention", "key", weight=weight / weight.sum().over("mention"))
        alike = asked.join(self._alike(asked["key"].unique().sort()), on="key", maintain_order="left_right")
        listed = self._shortlist(alike, len(mentions))
        pairs = listed.join(self._held.select("form", "word", "share"), on="form").join(alike, on=["mention", "word"])
        best = pl.col("similarity").max()
        of_label = pairs.group_by("mention", "form", "word").agg(covered=best * pl.col("share").first())
        listed = listed.with_columns(entity=self._forms["entity"][listed["form"]])
        others = listed.join(alike, on="mention").join(self._held, on=["entity", "word"], how="semi")
        columns = "mention", "form", "key", "weight", "similarity"
        credits = pl.concat(
            [pairs.select(columns), others.select(columns).with_columns(pl.col("similarity") * _ELSEWHERE)]
        )
        of_mention = credits.group_by("mention", "form", "key").agg(explained=best * pl.col("weight").first())
        for part, name in ((of_label, "covered"), (of_mention, "explained")):
            listed = listed.join(part.group_by("mention", "form").agg(pl.col(name).sum()), on=["mention", "form"])
        forms = self._forms[listed["form"]]
        spelled = (keys.list.join(" ").to_list() for keys in (mentions[listed["mention"]], forms["keys"]))
        spelling = pl.Series(process.cpdist(*spelled, scorer=fuzz.ratio)) / 100
        # A label that says more than the mention is a worse guess than one that says less.
        likeness = 0.45 * pl.col("covered") + 0.4 * pl.col("explained") + 0.15 * spelling - 0.1 * forms["shortened"]
        return (
            listed.with_columns(forms["alias"], likeness=likeness.round(6))
            .group_by("mention", "entity")
            .agg(
                pl.col("likeness").max(),
                pl.col("alias").filter(pl.col("likeness") >= pl.col("likeness").max() - 0.02).all(),
            )
            .filter(pl.col("likeness") >= _MIN_LIKENESS)
        )

    def _alike(self, keys: pl.Series) -> pl.DataFrame:
        """Each `key` with each `word` of the labels that is the same, a synonym, or spelled much the same."""
        found = [self._words.select("key", other="key", similarity=1.0), self._synonyms]
        long, known = (words.filter(words.str.contains(r"^\p{L}{4}")) for words in (keys, self._words["key"]))
        for part in slices(len(long), 10**7 // (len(known) + 1) + 1):
            ratios = process.cdist(long[part].to_list(), known.to_list(), scorer=fuzz.ratio, score_cutoff=_MIN_SPELLING)
            rows, columns = np.nonzero(ratios)
            close = pl.DataFrame(
                {"key": long[part][rows], "other": known[columns], "similarity": ratios[rows, columns]}
            )
            # Endings vary with a word's part of speech, and beginnings with its meaning.
            same_root = pl.col("key").str.head(4) == pl.col("other").str.head(4)
            similarity = (pl.col("similarity").cast(pl.Float64) / 50 - 1) * pl.when(same_root).then(0.95).otherwise(0.6)
            found.append(close.with_columns(similarity))
        pairs = pl.concat(found).filter(pl.col("key").is_in(keys.implode()))
        pairs = pairs.join(self._words, left_on="other", right_on="key")
        return pairs.group_by("key", "word").agg(pl.col("similarity").max()).sort("key", "word")

    def _shortlist(self, alike: pl.DataFrame, mentions: int) -> pl.DataFrame:
        places, shape = (alike["mention"], alike["word"]), (mentions, len(self._words))
        similar = sparse.csr_array((alike["similarity"].cast(pl.Float32), places), shape)
        weighted = sparse.csr_array(((alike["similarity"] * alike["weight"]).cast(pl.Float32), places), shape)
        found = [np.empty((2, 0), np.uint32)]
        for part in slices(mentions, 256):
            scores = similar[part] @ self._shares + weighted[part] @ self._holding
            for row in range(scores.shape[0]):
                cells = slice(*scores.indptr[row : row + 2])
                forms = scores.indices[cells]
                if len(forms) > _SHORTLIST:
                    forms = forms[np.argpartition(-scores.data[cells], _SHORTLIST)[:_SHORTLIST]]
                found.append(np.array([np.full(len(forms), part.start + row), forms], np.uint32))
        return pl.DataFrame(dict(zip(("mention", "form"), np.hstack(found), strict=True)))
