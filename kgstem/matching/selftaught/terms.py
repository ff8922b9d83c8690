"""Values as terms that survive differences of spelling."""

import polars as pl

from kgstem.fields.language.normalise import normalise
from kgstem.sources.description import IRI

COMPOUND = r"^=| "
"""Matches the terms that are made of several words."""
SPELLINGS = pl.Schema({"word": pl.String, "usual": pl.String})
STEM_LETTERS = 5
MAX_WORDS = 200
"""Of a long text, only the start is read."""
SHORT_WORDS = 12
"""Up to this length a value is also a term as a whole, and is compared letter by letter."""

_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}
_COMPACT_DATE = r"^(1\d|20)\d\d[01]\d[0-3]\d$"


def split_words(values: pl.Series) -> pl.Series:
    """Lists of ASCII words and numbers. An IRI has the words of its last part, unless that is a code."""
    text = pl.col("value")
    name = text.str.extract(r"[/#:]([\p{L}_-]+)/?$").fill_null("")
    readable = values.alias("value").to_frame().select(pl.when(text.str.contains(IRI)).then(name).otherwise(text))
    plain = normalise(readable.to_series().str.replace_all("[°º№]", " "))
    words = plain.str.extract_all(r"[a-z]+|\d+").list.head(MAX_WORDS)
    return words.list.eval(pl.element().str.replace(r"^0+(\d)", "$1").replace(_ROMAN))


def find_spellings(words: pl.Series, uses: pl.Series) -> pl.DataFrame:
    """For each word that is used once, the commonest word one slip away from it. `uses` counts each value."""
    word = pl.col("word")
    counts = pl.DataFrame({"word": words, "uses": uses}).explode("word").group_by("word").agg(pl.col("uses").sum())
    counts = counts.filter(word >= "a", word.str.len_bytes().is_between(STEM_LETTERS, 24))
    ranked = counts.sort(-pl.col("uses").cast(pl.Int64), word).with_row_index("rank")
    cut = pl.col("cut")
    shortened = (
        ranked.with_columns(cut=pl.int_ranges(word.str.len_bytes() + 1))
        .explode("cut")
        .select("rank", "uses", key=(word.str.head(cut) + word.str.slice(cut + 1)).hash())
    )
    best = shortened.with_columns(best=pl.col("rank").min().over("key")).filter(pl.col("uses") == 1)
    best = best.group_by("rank").agg(pl.col("best").min()).filter(pl.col("best") < pl.col("rank")).sort("rank")
    return pl.DataFrame({"word": ranked["word"][best["rank"]], "usual": ranked["word"][best["best"]]})


def list_terms(values: pl.Series, words: pl.Series, spellings: pl.DataFrame) -> pl.DataFrame:
    """`item`, a value's place in the series, with each `term` of that value.

    A term is a word, its usual spelling, a stem (`sonat*`), a number, a number with the word before it (`op 15`)
    or a whole value.
    """
    items = pl.DataFrame({"value": values, "word": words}).with_row_index("item")
    word = pl.col("word")
    is_iri = pl.col("value").str.contains(IRI)
    single = (
        items.select("item", "word")
        .explode("word")
        .drop_nulls()
        .with_columns(number=word < "a", before=pl.when(pl.col("item") == pl.col("item").shift()).then(word.shift()))
    )
    plain = pl.concat([single.select("item", "word"), single.join(spellings, on="word").select("item", word="usual")])
    whole = "<" + pl.col("value").str.replace(r"^https?://(www\.)?", "").str.strip_suffix("/")
    return pl.concat(
        [
            plain.select("item", term=word),
            plain.filter(word >= "a", word.str.len_bytes() >= STEM_LETTERS).select(
                "item", term=word.str.head(STEM_LETTERS) + "*"
            ),
            single.filter("number", pl.col("before") >= "a").select("item", term=pl.col("before") + " " + word),
            single.filter(word.str.contains(_COMPACT_DATE)).select("item", term=word.str.head(4)),
            items.filter(is_iri).select("item", term=whole),
            items.filter(~is_iri, word.list.len().is_between(2, SHORT_WORDS)).select(
                "item", term="=" + word.list.join("")
            ),
        ]
    )
