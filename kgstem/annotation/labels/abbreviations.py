"""Abbreviations that a text defines, as in "heart rate (HR)", after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

import polars as pl

from kgstem.annotation.labels.words import FUNCTION_WORDS, read_words
from kgstem.annotation.spotting import excerpts

_SHORT = r"[^\W_][\w\-/]{1,9}"
_AFTER = re.compile(rf"[(\[]\s*({_SHORT})\s*[)\];,]")
_BEFORE = re.compile(rf"({_SHORT}) $")
_SPELLED_OUT = re.compile(r"\(([^\W\d][^();,.]{7,80})\)")
_CLAUSE_END = re.compile(r"[.;:!?]\s|[()\[\]\n]")
_WORD = re.compile(r"[^\W_]+")
_REACH = 120
_DEFINITIONS = pl.Schema({"text": pl.UInt32, "short": pl.String, "long": pl.String})


def find_definitions(texts: pl.Series) -> pl.DataFrame:
    """`text`, `short` and `long`. The first definition of an abbreviation holds for the whole text."""
    found = ((number, *pair) for number, text in enumerate(texts) for pair in _definitions(text))
    return pl.DataFrame(found, _DEFINITIONS, orient="row").unique(["text", "short"], keep="first", maintain_order=True)


def spell_out(definitions: pl.DataFrame) -> pl.DataFrame:
    """Each word of each long form: `text`, `short`, and the word's `place`, `key`, `folded` and `function`."""
    words = read_words(definitions["long"]).with_row_index("place")
    return definitions[words["text"]].drop("long").hstack(words["place", "key", "folded", "function"])


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for match in _AFTER.finditer(text):
        if _is_short(match[1]):
            clause = _CLAUSE_END.split(text[max(0, match.start() - _REACH) : match.start()])[-1]
            short = re.sub(r"(?<=[A-Z]{2})s$", "", match[1])
            if long := _long_form(short, clause):
                yield short, long
    for match in _SPELLED_OUT.finditer(text):
        before = _BEFORE.search(text[max(0, match.start() - 12) : match.start()])
        if before and _is_short(before[1]) and _long_form(before[1], match[1]) == match[1]:
            yield before[1], match[1]


def _is_short(word: str) -> bool:
    return any(letter.isupper() for letter in word[1:]) or (word[0].isupper() and len(word) <= 4)


def _long_form(short: str, clause: str) -> str | None:
    """The end of the clause whose initials are the abbreviation's letters, or else that holds them in order."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    words = list(_WORD.finditer(clause))[-min(len(letters) + 5, 2 * len(letters) + 1) :]
    content = [word for word in words if word[0].lower() not in (*FUNCTION_WORDS, "and", "s")][-len(letters) :]
    # In any order, since many abbreviations come from another language.
    if len(letters) > 1 and sorted(word[0][0].lower() for word in content) == sorted(letters):
        return clause[content[0].start() :].rstrip()
    for word in reversed(words):
        long = clause[word.start() :].rstrip()
        rest = iter(long[1:].lower())
        if (
            long[0].lower() == letters[0]
            and word[0].lower() not in FUNCTION_WORDS
            and all(c in rest for c in letters[1:])
        ):
            return long if len(long) > len(short) + 2 and short not in long.split() else None
    return None


def expand(words: pl.DataFrame, texts: list[str], long_words: pl.DataFrame) -> pl.DataFrame:
    """Each defined abbreviation gives way to the words of its long form, which are `rewritten` and take its offsets."""
    shorts = long_words.select("text", "short", written="short").unique()
    shorts = pl.concat([shorts, shorts.with_columns(pl.col("written") + "s")])
    opening = pl.col("written").str.extract(r"^([^_\-/]+)").str.normalize("NFKD").str.to_lowercase()
    words = words.with_row_index("row")
    uses = words.join(shorts.with_columns(folded=opening.str.replace_all(r"\p{M}", "")), on=["text", "folded"])
    uses = uses.with_columns(end=pl.col("start") + pl.col("written").str.len_chars())
    uses = uses.filter(excerpts(uses, texts) == pl.col("written")).join(words, on=["text", "end"], how="semi")
    uses = uses.sort("row", "end", "short").unique(["text", "start"], keep="last", maintain_order=True)
    spelled = uses.drop("key", "function", "folded").join(long_words, on=["text", "short"])
    covered = uses.select("text", begins="start", until="end").sort("text", "begins")
    plain = words.join_asof(covered, left_on="start", right_on="begins", by="text", check_sortedness=False)
    plain = plain.filter((pl.col("start") >= pl.col("until")).fill_null(True))
    parts = (
        plain.with_columns(place=pl.lit(0, pl.UInt32), rewritten=False),
        spelled.with_columns(rewritten=True, hyphenated=False),
    )
    columns = [*words.columns, "place"]
    return pl.concat(part.select(columns) for part in parts).sort("row", "place").drop("row", "place")
