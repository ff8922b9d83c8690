"""Text as words, each with a key that its plurals and other spellings share."""

import polars as pl

from kgstem.annotation.tokens import tokenize

FUNCTION_WORDS = (
    *("of", "the", "in", "for", "to", "de", "du", "des", "la", "le", "les"),
    *("del", "el", "della", "di", "da", "der", "von"),
)
"""Inside a label they may come and go, and they turn its words round: "history of art" is "art history"."""

_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_WHOLE_WORDS = {
    **{numeral: str(number) for number, numeral in enumerate(_NUMERALS, 1) if numeral != "x"},
    **dict.fromkeys(("and", "et", "und"), "&"),
    **{"saint": "st", "sainte": "ste", "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"},
    **{"children": "child", "women": "woman", "men": "man", "teeth": "tooth", "feet": "foot", "mice": "mouse"},
}
_ENDINGS = (
    (r"^(\p{L}{2,}[^\Ws])s$", "$1"),
    (r"^(\p{L}{2,})ie$", "${1}y"),
    (r"^(\p{L}{2,}(?:s|x|ch|sh|o))e$", "$1"),
    (r"^(\p{L}{3,}eau)x$", "$1"),
    (r"^(\p{L}{2,}[tb])re$", "${1}er"),
    (r"^(\p{L}{4,}?)(?:ae|i|u)$", "$1"),
    (r"^(\p{L}{5,}?)(?:um|a|e)$", "$1"),
)
_SPELLINGS = (
    (r"[ao]e(\p{L}{3})", "e$1"),
    (r"(\p{L}{3})our", "${1}or"),
    (r"(\p{L}{2}[iy])z", "${1}s"),
    (r"(\p{L}{4})ll", "${1}l"),
    (r"(\p{L}{2})ph", "${1}f"),
)


def read_words(texts: pl.Series) -> pl.DataFrame:
    """`text`, `start`, `end`, `folded` and `key`, and how each word is written.

    `marks` counts the punctuation so far. "B12" gives two rows with the same offsets, so that it equals "B-12".
    """
    folded, before = pl.col("folded"), pl.col("folded").shift()
    touches = pl.col("start") == pl.col("end").shift()
    is_word = pl.col("word") | folded.is_in(["&", "+", "#"])
    is_possessive = (folded == "s") & (before == "'") & touches
    shortens = (folded == ".") & pl.col("capital").shift() & (before.str.len_chars() <= 2)
    words = (
        tokenize(texts)
        .with_columns(
            marks=(~is_word & ~folded.is_in(["'", "/"]) & ~shortens.fill_null(False)).cum_sum(),
            hyphenated=(~touches & ~pl.col("spaced") & ~pl.col("opens")).fill_null(False),
            apart=pl.col("apart").cum_sum(),
        )
        .filter(is_word & ~is_possessive.fill_null(False))
        .select(
            "text", "start", "end", "folded", "capital", "lower", "shouted", "opens", "marks", "hyphenated", "apart"
        )
    )
    keys = (
        words.select(folded.unique())
        .with_columns(key=folded.str.extract_all(r"\d+|\D+"))
        .explode("key")
        .with_columns(key=key_of(pl.col("key")), function=folded.is_in(FUNCTION_WORDS))
    )
    return words.join(keys, on="folded", maintain_order="left_right")


def key_of(folded: pl.Expr) -> pl.Expr:
    key = folded.replace(_WHOLE_WORDS)
    for pattern, replacement in _ENDINGS:
        key = key.str.replace(pattern, replacement)
    for pattern, replacement in _SPELLINGS:
        key = key.str.replace_all(pattern, replacement)
    return pl.when(folded.is_in(FUNCTION_WORDS)).then(folded).otherwise(key)


def close_hyphens(words: pl.DataFrame, known: pl.Series | None = None) -> pl.DataFrame:
    """Write "co-operative" as one word, which is then `rewritten`; with `known`, only if that is one of these keys."""
    pairs = words.with_row_index("row").select(
        "row", "hyphenated", "end", joined=pl.col("folded").shift() + pl.col("folded")
    )
    pairs = pairs.filter("hyphenated", ~pl.col("joined").str.contains(r"\d")).with_columns(key=key_of(pl.col("joined")))
    if known is not None:
        pairs = pairs.filter(pl.col("key").is_in(known.implode()))
    pairs = pairs.filter((pl.col("row").diff() != 1).fill_null(True))
    merged = pairs.select(pl.col("row") - 1, "end", "key", folded="joined", function=False, rewritten=True)
    return (
        words.with_row_index("row")
        .with_columns(rewritten=words.get_column("rewritten", default=False))
        .update(merged, on="row")
        .filter(~pl.col("row").is_in(pairs["row"].implode()))
        .drop("row")
    )
