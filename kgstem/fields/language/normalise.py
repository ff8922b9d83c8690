"""One spelling for text: lower-case ASCII words with short forms, separated by single spaces."""

import html
import re
import unicodedata
from functools import cache

import polars as pl
from anyascii import anyascii

from kgstem.fields.language.lexicon import FILLERS, GENERIC, SHORT_FORMS

HAN = "\u3400-\u9fff"
_HAN_DIGITS = dict(zip("零一二三四五六七八九", "0123456789", strict=True))
_TAG = r"</?(?:a|b|i|p|br|em|strong|span|div)(?: [^<>]*|/)?>"
_DECORATION = re.compile(f"{_TAG}|[\u2600-\u27bf\U0001f300-\U0001faff]")
"""HTML and emoji, which would else be spelled out as rare words."""
_PUNCTUATION = {chr(code): "  " for code in range(128) if not chr(code).isalnum()} | {"'": "", "`": ""}


@cache
def _han_words() -> re.Pattern[str]:
    listed = [word for word in (*FILLERS, *GENERIC) if not word.isascii()]
    return re.compile("|".join([*sorted(listed, key=len, reverse=True), f"[{HAN}]"]))


def _han_word(found: re.Match[str]) -> str:
    # The mark keeps a syllable from being taken for a Latin word such as "de" or "la".
    word = found.group()
    return f" {_HAN_DIGITS.get(word) or anyascii(word) + 'q'} "


def transliterate(text: str) -> str:
    """Any script in ASCII. Chinese has no spaces, so each character, or generic word, becomes a word."""
    plain = _DECORATION.sub(" ", unicodedata.normalize("NFKC", html.unescape(text)))
    return anyascii(_han_words().sub(_han_word, plain))


def spelled(word: str) -> str:
    """A lexicon word as it stands in normalised text."""
    return word if word.isascii() else transliterate(word).strip().lower()


def to_ascii(values: pl.Series) -> pl.Series:
    is_foreign = values.str.len_bytes() != values.str.len_chars()
    foreign = values.filter(is_foreign | values.str.contains(rf"&#?\w+;|{_TAG}")).unique()
    return values.replace(foreign, [transliterate(text) for text in foreign]) if len(foreign) else values


@cache
def _word_replacements() -> dict[str, str]:
    ordinals = {f"{digit}{ending} ": f"{digit} " for digit in range(10) for ending in ("st", "nd", "rd", "th")}
    words = SHORT_FORMS | dict.fromkeys(map(spelled, FILLERS), "")
    return ordinals | {f" {word} ": f" {short} " if short else "" for word, short in words.items()}


def normalise(values: pl.Series) -> pl.Series:
    """Empty where the text has no letter or digit."""
    # Words are padded with a space of their own on each side, so that one pass finds neighbouring words.
    padded = " " + to_ascii(values).str.to_lowercase().str.replace_many(_PUNCTUATION) + " "
    norm = _single_spaced(padded.str.replace_many(_word_replacements()))
    only_fillers = (norm == "").arg_true()
    return norm.scatter(only_fillers, _single_spaced(padded.gather(only_fillers))) if len(only_fillers) else norm


def _single_spaced(padded: pl.Series) -> pl.Series:
    text = padded.str.strip_chars(" ").str.replace_all("  ", " ", literal=True)
    loose = text.str.contains("  ", literal=True).arg_true()
    return text.scatter(loose, text.gather(loose).str.replace_all(" +", " ")) if len(loose) else text
