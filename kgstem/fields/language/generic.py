"""Generic words in many languages: the sort of place that each names, and its English.

The table is derived from the iD editor's presets, by the iD contributors: see `generic_words.LICENSE.md`.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import polars as pl

from kgstem.arrays import HashIndex
from kgstem.fields.language.lexicon import FILLERS, GENERIC, SIBLING_MARKS, STREETS
from kgstem.fields.language.normalise import spelled
from kgstem.fields.language.sorts import SORT_BITS

TABLE = Path(__file__).with_name("generic_words.csv.gz")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Hangul}"
IS_GENERIC, IS_MARK, IS_STREET, IS_COMMON = (1 << bit for bit in range(59, 63))
"""Flags above the bits of the sorts. A common word is any that the table has."""
MIX = np.uint64(0x9E3779B97F4A7C15)
_SHORTEST_STEM = 5
_FEW_TEXTS = 100
_LOADING = Lock()


@dataclass(frozen=True)
class GenericWords:
    index: HashIndex
    flags: np.ndarray
    english: np.ndarray
    """A hash. Both arrays end with 0, for words that are not listed."""
    endings: dict[str, str]
    """Words that end compounds, as written and as normalised."""
    unspaced: dict[str, str]
    """The same for the scripts that have no spaces, longest first."""

    def find(self, words: pl.Series, hashes: np.ndarray) -> np.ndarray:
        """Each word's entry, or that of the word that it inflects, or -1."""
        found = self.index.find(hashes)
        unknown = np.flatnonzero((found < 0) & (words.str.len_bytes().to_numpy() >= _SHORTEST_STEM))
        inflected = unknown[words.gather(unknown).str.contains("[aeiouysnm]$").to_numpy()]
        for cut in (1, 2):
            stems = words.gather(inflected).str.head(-cut)
            fits = (stems.str.len_bytes() >= _SHORTEST_STEM) | (words.gather(inflected) == stems + "s")
            found[inflected] = np.where(fits.to_numpy(), self.index.find(stems.hash().to_numpy()), -1)
            inflected = inflected[found[inflected] < 0]
        return found

    def split_compounds(self, norm: pl.Series) -> pl.Series:
        """With "stadtbibliothek" as two words. What precedes the ending must have three letters."""
        marked = _replaced(norm + " ", self.endings)
        changed = marked.str.contains("|", literal=True).arg_true()
        split = marked.gather(changed).str.replace_all(r"([a-z]{3})\|\w+>", "$1 ")
        return norm.clone().scatter(changed, split.str.replace_all(r"\||>\w+", "").str.strip_chars_end())

    def space_out(self, values: pl.Series) -> pl.Series:
        """Text with each generic word of an unspaced script set apart."""
        foreign = (values.str.len_bytes() != values.str.len_chars()).arg_true()
        at = foreign.filter(values.gather(foreign).str.contains(f"[{UNSPACED}]"))
        if not len(at):
            return values
        return values.clone().scatter(at, _replaced(values.gather(at), self.unspaced))


def _replaced(texts: pl.Series, replacements: dict[str, str]) -> pl.Series:
    if len(texts) < _FEW_TEXTS:  # building a search for thousands of words would be most of the work
        joined = texts.str.join(" ").item()
        replacements = {old: new for old, new in replacements.items() if old in joined}
    return texts.str.replace_many(replacements, leftmost=True) if replacements else texts


def generic_words() -> GenericWords:
    with _LOADING:
        return _load()


@cache
def _load() -> GenericWords:
    table = pl.read_csv(TABLE, infer_schema=False)
    named = {
        text: IS_GENERIC + sum(SORT_BITS[sort] for sort in text.split())
        for text in table["sorts"].drop_nulls().unique()
    }
    first, second = (pl.col("word").str.split_exact(" ", 1).struct[part] for part in (0, 1))
    parts = table.select(first=first.hash(), second=pl.when(second.is_not_null()).then(second.hash()).otherwise(0))
    hashes = parts["first"].to_numpy() + parts["second"].to_numpy() * MIX
    flags = table["sorts"].replace_strict(named, default=0, return_dtype=pl.Int64).to_numpy() | IS_COMMON
    english = table.select(pl.when(pl.col("english").is_not_null()).then(pl.col("english").hash()).otherwise(0))

    listed = [
        (spelled(w), f) for ws, f in ((GENERIC, IS_GENERIC), (SIBLING_MARKS, IS_MARK), (STREETS, IS_STREET)) for w in ws
    ]
    hashes = np.append(hashes, pl.Series([word for word, _ in listed]).hash().to_numpy())
    distinct, entry = np.unique(hashes, return_inverse=True)
    all_flags, all_english = np.zeros(len(distinct) + 1, np.int64), np.zeros(len(distinct) + 1, np.uint64)
    all_flags[entry[: len(table)]], all_english[entry[: len(table)]] = flags, english.to_series().to_numpy()
    all_flags[entry[len(table) :]] = 0
    np.bitwise_or.at(all_flags, entry[len(table) :], [flag for _, flag in listed])

    written_as = table.drop_nulls("written").select(pl.col("written").str.split(" "), "word").explode("written")
    forms = written_as.sort(pl.col("written").str.len_chars(), descending=True, maintain_order=True).rows()
    endings = {f"{written} ": f"|{written}>{word} " for written, word in forms if written.isascii()}
    unspaced = {written: f" {word} " for written, word in forms if not written.isascii() and written not in FILLERS}
    return GenericWords(HashIndex(distinct), all_flags, all_english, endings, unspaced)
