"""Values as terms that survive differences of spelling."""

from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from kgstem.fields.language.normalise import normalise
from kgstem.sources.description import IRI

STEM_LETTERS = 5
MAX_WORDS = 200
"""Of a long text, only the start is read."""
SHORT_WORDS = 12
"""Up to this length a value is also a term as a whole, and is compared letter by letter."""
TITLES = """sir dame lord lady dr prof professor mr mrs ms miss mme mlle herr frau rev hon esq phd md
ag sa bv nv spa srl kg ab oy pty kk sl group holding holdings dept division faculty""".split()
"""Titles, legal forms and departments say little of who is meant, however rare they are in a small input."""


class TermKind(IntEnum):
    WORD = 0
    NUMBER = 1
    VARIANT = 2
    """A word's stem (`sonat*`) or its consonants (`~snt`)."""
    NUMBERED = 3
    """A number with the word before it: `op 15`."""
    CODE = 4
    """Letters and digits that were written together, without their punctuation: `#pslx350h`."""
    WHOLE = 5
    IRI = 6


_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}
_REWRITTEN = {
    "[°º№]": " ",
    r"^\s*(1\d\d\d|20\d\d)(0\d|1[0-2])([0-3]\d)\s*$": "$1-$2-$3",
    # The first of January mostly stands for a year, and any date also says its year.
    r"\b(\d{4})-(?:01-01|00-00)(?:T00:00\S*)?": "$1",
    r"\b(\d{4})-(\d\d)-(\d\d)": "$1 $1$2$3",
    r"(\d)\.0+\b": "$1",
    r"^\W*(\d+)[.,](\d+)\s*$": "$1$2",
}
_SOUNDS = {"sch": "s", "sh": "s", "tch": "k", "ch": "k", "kh": "k", "ck": "k", "ph": "v", "ts": "s", "tz": "s"}
_SOUNDS |= {"c": "k", "q": "k", "x": "ks", "z": "s", "w": "v", "f": "v"} | dict.fromkeys("aeiouyjh", "")
_DOUBLES = {letter * 2: letter for letter in "bdgklmnprstv"}
_CODE = r"[a-z0-9]+(?:[-/.][a-z0-9]+)*"
_MINOR_WORDS = r"\b(?:of|the|and|for|at|in|de|du|des|la|le|et|di|der|für|und|y)\b"


@dataclass(frozen=True)
class Spellings:
    """What a job's own values say of how its words are written."""

    usual: pl.DataFrame
    """For each `word` that is used once, the commonest word one slip away from it: `usual`."""
    acronyms: pl.Series
    """The short words that are written in capitals, or stand alone."""

    @classmethod
    def find(cls, values: pl.Series, words: pl.Series, uses: pl.Series) -> "Spellings":
        """`uses` counts each value."""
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
        best = best.group_by("rank").agg(pl.col("best").min()).filter(pl.col("best") < pl.col("rank"))
        usual = pl.DataFrame({"word": ranked["word"][best["rank"]], "usual": ranked["word"][best["best"]]})
        capitals = values.str.extract_all(r"\b[A-Z]{3,6}\b|^[a-z]{3,5}$|^[A-Z]{2}$").explode().drop_nulls()
        return cls(usual, capitals.str.to_lowercase().unique())


def readable(values: pl.Series) -> pl.Series:
    """An IRI reads as its last part, unless that is a code."""
    iris = values.str.contains(IRI).arg_true()
    return values.clone().scatter(iris, values.gather(iris).str.extract(r"[/#:]([\p{L}_-]+)/?$").fill_null(""))


def split_words(texts: pl.Series) -> pl.Series:
    """Lists of ASCII words and numbers."""
    for pattern, replacement in _REWRITTEN.items():
        texts = texts.str.replace_all(pattern, replacement)
    words = normalise(texts).str.extract_all(r"[a-z]+|\d+").list.head(MAX_WORDS)
    return words.list.eval(pl.element().str.replace(r"^0+(\d)", "$1").replace(_ROMAN))


def list_terms(values: pl.Series, texts: pl.Series, words: pl.Series, spellings: Spellings) -> pl.DataFrame:
    """`item`, a value's place in the series, with each `term` of it, its `kind`, and whether it is `written` there."""
    items = pl.DataFrame({"value": values, "text": texts, "word": words}).with_row_index("item")
    word, is_iri = pl.col("word"), pl.col("value").str.contains(IRI)
    single = items.select("item", "word").explode("word").drop_nulls()
    single = single.with_columns(before=pl.when(pl.col("item") == pl.col("item").shift()).then(word.shift()))
    numbers, letters = single.filter(word < "a"), single.filter(word >= "a").drop("before")
    respelled = letters.join(spellings.usual, on="word").select("item", word="usual")
    short = items.filter(~is_iri, word.list.len().is_between(2, SHORT_WORDS))
    iri = "<" + pl.col("value").str.replace(r"^https?://(www\.)?", "").str.strip_suffix("/")

    def terms(table: pl.DataFrame, term: pl.Expr, kind: TermKind, written: bool = False) -> pl.DataFrame:
        return table.select("item", term=term, kind=pl.lit(kind.value, pl.UInt8), written=written)

    return pl.concat(
        [
            terms(letters, word, TermKind.WORD, written=True),
            terms(numbers, word, TermKind.NUMBER, written=True),
            terms(pl.concat([respelled, _acronyms(short, spellings.acronyms)]), word, TermKind.WORD),
            terms(_variants(pl.concat([letters, respelled])), word, TermKind.VARIANT),
            terms(numbers.filter(pl.col("before") >= "a"), pl.col("before") + " " + word, TermKind.NUMBERED),
            terms(_codes(items), "#" + word, TermKind.CODE),
            terms(short, "=" + word.list.sort().list.join(""), TermKind.WHOLE),
            terms(items.filter(is_iri), iri, TermKind.IRI),
        ]
    )


def _variants(words: pl.DataFrame) -> pl.DataFrame:
    """The consonants are grouped as transliterations and misspellings confuse them."""
    word = pl.col("word")
    long = words.select(word.unique()).filter(word.str.len_bytes() >= STEM_LETTERS)
    sound = word.str.replace_many(_SOUNDS, leftmost=True).str.replace_many(_DOUBLES)
    variants = pl.concat(
        [
            long.with_columns(variant=word.str.head(STEM_LETTERS) + "*"),
            long.with_columns(variant="~" + sound).filter(pl.col("variant").str.len_bytes() > 3),
        ]
    )
    return words.join(variants, on="word").select("item", word="variant")


def _acronyms(items: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """The initials of each phrase, where some value has them as a word."""
    if known.is_empty():
        return items.select("item", word="text").clear()
    word = pl.col("word")
    phrases = items.select("item", word=pl.col("text").str.to_lowercase().str.extract_all(r"[^,;()]+")).explode("word")
    phrases = pl.concat(
        [phrases, items.select("item", word=pl.col("text").str.to_lowercase()).filter(word.str.contains(","))]
    )
    initials = word.str.replace_all(_MINOR_WORDS, " ").str.replace_all(r"\W*(\w)[\w']*\W*", "$1")
    return phrases.with_columns(word=initials).filter(word.is_in(known.implode()))


def _codes(items: pl.DataFrame) -> pl.DataFrame:
    word, text = pl.col("word"), pl.col("text").str.head(1000).str.to_lowercase()
    mixed = r"\d[-/.]?[a-z]|[a-z][-/.]?\d|\d[-/]\d"
    found = items.filter(text.str.contains(mixed), ~text.str.contains(r"^\d{4}-\d\d-\d\d"))
    found = found.select("item", word=text.str.extract_all(_CODE)).explode("word").filter(word.str.contains(mixed))
    return found.with_columns(word.str.replace_all(r"\W", "")).filter(word.str.len_bytes() >= 4)
