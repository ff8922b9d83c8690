"""Text as tokens, and the three spellings under which a surface form is known."""

import polars as pl

LEVELS = ("exact", "folded", "stem")
"""As written; without case, accents and hyphens; and also without endings."""

_GAP = r"[\s_\-‐‑–]"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PIECE = rf"(?s){_GAP}*(?:[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}\xad]--[{_UNSPACED}]]+|.|$)"
_SENTENCE_ENDS = [".", "!", "?", "。", ":"]


def tokenize(texts: pl.Series) -> pl.DataFrame:
    """Words and punctuation marks, with their text's number and their offsets in code points.

    In a script that is written without spaces, or in Korean, where particles join names, each character is a word.
    """
    pieces = (
        pl.DataFrame({"piece": texts.str.extract_all(_PIECE)})
        .with_row_index("text")
        .explode("piece")
        .drop_nulls()
        .with_columns(end=pl.col("piece").str.len_chars().cum_sum().over("text"))
    )
    token = pl.col("piece").str.replace(f"^{_GAP}+", "")
    folded = (
        token.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(r"[\u0300-\u036f\xad\s]", "")
        .str.replace_many({"’": "'", "ς": "σ", "ß": "ss", "œ": "oe"})
    )
    distinct = (
        pieces.select(pl.col("piece").unique())
        .with_columns(
            length=token.str.len_chars(),
            folded=folded,
            word=token.str.contains(r"^[\p{L}\p{N}]"),
            capital=token.str.contains(r"^\p{Lu}"),
            lower=token.str.contains(r"^\p{Ll}"),
            shouted=token.str.contains(r"^\p{Lu}{2,}$"),
            spaced=pl.col("piece").str.contains(r"^\s"),
            lines=pl.col("piece").str.count_matches("\n", literal=True),
        )
        .filter(pl.col("folded") != "")
        .with_columns(stem=_stem(pl.col("folded")))
    )
    first = pl.col("text") != pl.col("text").shift(fill_value=2**32 - 1)
    return (
        pieces.join(distinct, on="piece", maintain_order="left")
        .with_columns(
            start=pl.col("end") - pl.col("length"),
            opens=first | (pl.col("lines") > 0) | pl.col("folded").shift().is_in(_SENTENCE_ENDS),
            apart=first | (pl.col("lines") > 1),
        )
        .drop("piece", "length", "lines")
    )


def spell(forms: pl.Series) -> pl.DataFrame:
    """Each distinct form that holds a word, at every level."""
    exact = forms.unique(maintain_order=True)
    return (
        tokenize(exact)
        .group_by("text", maintain_order=True)
        .agg("folded", "stem", pl.col("word").any())
        .filter("word")
        .select(pl.lit(exact).gather("text").alias("exact"), pl.col("folded", "stem").list.join(" "))
    )


def _stem(word: pl.Expr) -> pl.Expr:
    # Crude on purpose: it only proposes candidates, and the evidence says at which level they matched.
    plural = word.str.replace(r"^(\p{L}{2,}[^\Ws])s$", "$1")
    return plural.str.replace(r"^(\p{L}{3,}?)(?:ie|y|ing|ed|e)$", "$1")
