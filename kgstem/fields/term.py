"""The `term` kind: what a concept is called. Unlike a name, it inflects, and one word more makes it another."""

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from kgstem.fields.cleaners import clean
from kgstem.fields.kind import Estimator, Evidence, Rule
from kgstem.fields.language.inflection import cognate_form, plain_words, singular
from kgstem.fields.language.signatures import Overlap, signatures
from kgstem.fields.statistics import Tallies
from kgstem.fields.text import Text
from kgstem.options import ReadOptions

FORMS = ("exact", "singular", "unordered", "cognate")
"""Ever looser spellings of a term, as hashes."""
LONG_WORD = 12
"""Edits count against at most this many letters, or a long term would hide a changed word."""
_TAG = r"@([a-zA-Z]{2,3})(?:-[\w-]+)?$"
_QUALIFIER = r"\s*[(\[（]([^()\[\]（）]*)[)\]）]"
_MARK = r"\b(?:\d+|[a-z]|[ivx]{2,4})\b"


def term_forms(values: pl.Series) -> pl.DataFrame:
    """A value may end in its language, as in `pottery@en`. `norm` is its words in the singular."""
    text = values.str.replace(_TAG, "")
    bare = plain_words(text.str.replace_all(_QUALIFIER, " "))
    bare = bare.zip_with(bare != "", plain_words(text))
    norm = singular(bare)
    cognate = cognate_form(norm)

    def joined(words: pl.Series, ordered: bool = True) -> pl.Series:
        return (words.str.split(" ") if ordered else words.str.split(" ").list.sort()).list.join("")

    marks = bare.str.extract_all(_MARK).list.sort().list.join(" ")
    numbers = marks.str.extract_all(r"\d+").list.join(" ")  # "1 2" is not "12"
    spellings = joined(bare), joined(norm), joined(norm, False), joined(cognate, False)
    return pl.DataFrame(
        {
            "value": text,
            "language": values.str.extract(_TAG).str.to_lowercase().fill_null(""),
            "qualifier": singular(plain_words(text.str.extract(_QUALIFIER).fill_null(""))),
            "norm": norm,
            "cognate_words": cognate,
            "marks": marks.hash(),
            **{form: (spelling + " " + numbers).hash() for form, spelling in zip(FORMS, spellings, strict=True)},
        }
    )


class Term(Text):
    rule = Rule("token_sort", tolerance=0.15, low=0.02, high=0.95, weight=2)

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        lines = (
            raw.select("row").hstack(term_forms(clean(raw["value"], self.field.cleaners))).filter(pl.col("norm") != "")
        )
        return lines.with_columns(**signatures(lines["cognate_words"]))

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        letters = pl.col("cognate_words").str.replace_all(" ", "")
        ends = letters.str.head(7).hash(1), letters.str.tail(7).hash(2)
        return pl.concat(lines.select("row", key=key) for key in ("singular", "cognate", *ends)).unique()

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        overlap, singular = Overlap(lines), lines["singular"].to_numpy()
        return lambda a, b: np.where(singular[a] == singular[b], 5, 8 * overlap(a, b)[1].clip(0) - 2)

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        same = {form: (left[form] == right[form]).to_numpy() for form in FORMS}
        a, b = (side["cognate_words"].str.replace_all(" ", "").str.head(200) for side in (left, right))
        edits = cpdist(a.to_list(), b.to_list(), scorer=OSA.distance, dtype=np.int32) if len(a) else np.zeros(0)
        letters = np.minimum(a.str.len_bytes().to_numpy(), b.str.len_bytes().to_numpy()).clip(1, LONG_WORD)
        # Numbers and single letters tell siblings apart, and a slip seldom changes the first letter.
        comparable = ((left["marks"] == right["marks"]) & (a.str.head(1) == b.str.head(1))).to_numpy()
        spelled = np.maximum(1 - edits / letters, 0) * np.where(comparable, 0.95, 0.5)
        similarity = np.select(list(same.values()), [1, 0.99, 0.98, np.where(comparable, 0.95, 0.9)], spelled)
        qualified = np.add(*((side["qualifier"] != "").to_numpy().astype(int) for side in (left, right)))
        differs = (left["qualifier"] != right["qualifier"]).to_numpy()
        tagged = (left["language"] != "") & (right["language"] != "")
        return {
            "similarity": similarity,
            "letters": letters,
            "one_qualifier": qualified == 1,
            "same_qualifier": (qualified == 2) & ~differs,
            "other_qualifier": (qualified == 2) & differs,
            "other_language": (tagged & (left["language"] != right["language"])).to_numpy(),
        }
