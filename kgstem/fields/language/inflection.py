"""Spellings under which the inflections of a term, and its cognates in European languages, are equal."""

import polars as pl

from kgstem.fields.language.normalise import to_ascii

_PARTICLES = r"\b(?:the|of|de|du|des|la|le|les|el|los|las|del|di|della|der|die|das|von|van|het) "
_PLURALS = (
    (r"(\w\w)ies\b", "${1}y"),
    (r"(\w\w[^e\W])aux\b", "${1}al"),
    (r"(\w(?:ss|x|ch|sh))es\b", "$1"),
    (r"(\w(?:au|eu|ou))x\b", "$1"),
    (r"(\w\w[^su\W])s\b", "$1"),
)
_ENDINGS = (
    (r"(\w{3})(?:ikum|ique|isch(?:e[nrs]?)?|ic[oaie]|ik|iek)\b", "${1}ic"),
    (r"(\w{3})(?:cion|zion|tion)(?:en|[ei])?\b", "${1}tion"),
    (r"(\w{3})(?:i[ae]n?|y)\b", "${1}i"),
    (r"(\w{3}[bt])re\b", "${1}er"),
    (r"(\w{4})(?:en|um|us|[aeo])\b", "$1"),
)
_SOUNDS = {"ph": "f", "th": "t", "ck": "c", "k": "c", "qu": "c", "y": "i", "z": "s", "ae": "e", "oe": "e", "ou": "o"}
_SOUNDS |= {letter * 2: letter for letter in "bcdfglmnprst"}


def plain_words(texts: pl.Series) -> pl.Series:
    """Lower-case ASCII words, without articles and the like. Signs that tell terms apart, as in C++, become words."""
    spaced = texts.str.replace_all(r"(\p{Ll}\p{Ll})(\p{Lu}\p{Ll})", "$1 $2")
    plain = to_ascii(spaced).str.to_lowercase().str.replace_many({"+": " plus ", "#": " sharp ", "&": " and "})
    words = plain.str.replace_all(r"'s\b|\b[ld]'", "").str.replace_all(r"[^a-z0-9]+", " ")
    return words.str.strip_chars().str.replace_all(_PARTICLES, "")


def singular(words: pl.Series) -> pl.Series:
    return _replaced(words, _PLURALS)


def cognate_form(words: pl.Series) -> pl.Series:
    return _replaced(words, _ENDINGS).str.replace_many(_SOUNDS)


def _replaced(words: pl.Series, rules: tuple[tuple[str, str], ...]) -> pl.Series:
    for pattern, replacement in rules:
        words = words.str.replace_all(pattern, replacement)
    return words
