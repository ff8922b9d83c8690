"""Rebuild the table of generic words.

npm pack @openstreetmap/id-tagging-schema && tar xzf openstreetmap-id-tagging-schema-*.tgz
python -m training.words package
"""

import gzip
import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from kgstem.fields.language.generic import TABLE, UNSPACED
from kgstem.fields.language.normalise import normalise, to_ascii
from kgstem.fields.language.sorts import FAMILIES
from training.words.presets import CHINESE, ENGLISH, sort_of

COMPOUNDING = ("af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv")
"""Languages that join a generic word to the end of another."""
FEWEST_PRESETS = 150
NAME, TERM, IN_PHRASE = 4.0, 1.0, 0.25
"""A preset's name says more of a word than a search term does, and a word says less as part of a phrase."""
ENGLISH_WORTH = 8
"""English is in the data of every country."""
LEAST_SHARE, LEAST_DICE = 0.5, 0.4


def phrases(package: Path) -> Iterator[tuple[str, str, str | None, str, bool]]:
    """Language, what is named, its sort, a phrase for it, and whether the phrase is its name."""
    yield from (("zh", sort, sort, word, True) for sort, words in CHINESE.items() for word in words.split())
    for path in sorted(package.glob("dist/translations/*.min.json")):
        language = path.name.split(".")[0]
        translated = json.loads(path.read_text()).get(language, {})
        translated = translated.get("presets", {})
        if len(translated.get("presets", ())) < FEWEST_PRESETS or language.startswith("en-"):
            continue
        for preset, texts in translated["presets"].items():
            for key in ("name", "aliases", "terms"):
                for phrase in re.split(r"[,/\n;、，・]", re.sub(r"[(（].*?[)）]", "", texts.get(key, ""))):
                    yield language, preset, sort_of(preset), phrase.strip(), key != "terms"
            if language == "en":  # categories are often the tags themselves
                yield language, preset, sort_of(preset), preset.rsplit("/", 1)[-1], True
        for field, texts in translated.get("fields", {}).items():
            for option, phrase in texts.get("options", {}).items():
                if isinstance(phrase, str):
                    yield language, f"{field}={option}", None, phrase, True


def words_of(table: pl.DataFrame) -> pl.DataFrame:
    """A line for each word of each phrase, and for each phrase of two words."""
    unspaced = pl.col("phrase").str.contains(rf"^[{UNSPACED}]+$")
    table = table.with_columns(norm=normalise(table["phrase"]), unspaced=unspaced).filter(
        pl.col("unspaced") | ~pl.col("phrase").str.contains(f"[{UNSPACED}]"), ~pl.col("norm").str.contains(r"\d|^$")
    )
    norm = pl.when("unspaced").then(pl.col("norm").str.replace_all(" ", "")).otherwise("norm")
    table = table.with_columns(word=norm.str.split(" ")).with_columns(length=pl.col("word").list.len())
    two = table.filter(length=2).with_columns(word="norm", length=pl.lit(1, pl.UInt32))
    words = pl.concat([table.explode("word"), two])
    # Search terms include brands. A generic word in characters ends as some name does.
    endings = pl.col("phrase").str.tail(1).filter(pl.col("is_name") & pl.col("sort").is_not_null()).implode()
    words = words.filter(~pl.col("phrase").str.contains(r"^\p{Han}{3,}$") | pl.col("phrase").str.tail(1).is_in(endings))
    # A short word of one language is a name or a syllable in the next.
    return words.filter(pl.col("word").str.len_bytes() >= pl.when(language="en").then(2).otherwise(4))


def sorts(words: pl.DataFrame) -> pl.DataFrame:
    """The sorts that a word mostly names, over all languages."""
    family = {sort: family for family, members in FAMILIES.items() for sort in members}
    is_english, is_whole = pl.col("language") == "en", pl.col("length") == 1
    worth = pl.when("is_name").then(NAME).otherwise(TERM) * pl.when(is_whole).then(1).otherwise(IN_PHRASE)
    # Benches and road signs seldom have names, so their words count for less.
    worth *= pl.when(is_english).then(ENGLISH_WORTH).otherwise(1) * pl.when(pl.col("sort").is_null()).then(
        0.3
    ).otherwise(1)
    is_long = ~pl.col("word").str.contains(" ") & (pl.col("word").str.len_bytes() > 5)
    attested = pl.when(is_whole).then(pl.col("is_name") | is_long).otherwise(is_long)
    # What a word names by itself outweighs all the phrases that it is in.
    names_it = is_whole & pl.col("is_name")
    decides = (
        (names_it & is_english).any().over("word"),
        (names_it.sum().over("word") > 0) & ~is_english.any().over("word"),
    )
    votes = (
        words.filter(~pl.col("thing").str.contains("="), pl.col("is_name") | is_whole)
        .filter(pl.when(decides[0]).then(names_it & is_english).when(decides[1]).then(is_whole).otherwise(True))
        .group_by("word", "language", "thing", "sort")
        .agg(worth=worth.max(), attested=attested.any())
        .group_by("word", "sort")
        .agg(pl.col("worth").sum(), pl.col("attested").any())
        .with_columns(family=pl.col("sort").replace_strict(family, default=None))
    )
    of_family = pl.col("worth").sum().over("word", "family")
    mostly = of_family >= LEAST_SHARE * pl.col("worth").sum().over("word")
    found = votes.filter(mostly, "attested", pl.col("worth") >= of_family / 4).drop_nulls()
    found = found.group_by("word").agg(sorts=pl.col("sort").sort().str.join(" "))
    listed = pl.DataFrame(
        [(w, sort) for sort, text in ENGLISH.items() for w in text.split(",")], ["word", "sorts"], orient="row"
    )
    return pl.concat([listed.with_columns(word=normalise(listed["word"])), found]).unique("word", keep="first")


def translations(words: pl.DataFrame) -> pl.DataFrame:
    """The English word that names the same things as a word, by Dice's coefficient."""
    words = words.filter(~pl.col("word").str.contains(" "))
    named = words.filter("is_name").select("language", "thing", "word").unique()
    english = named.filter(language="en").select("thing", english="word")
    known = (
        named.select("language", "thing").unique().join(english, "thing").group_by("language", "english").len("uses")
    )
    together = named.with_columns(own=pl.len().over("language", "word")).join(english, "thing")
    together = together.group_by("language", "word", "english", "own").len().join(known, ["language", "english"])
    # A common English word has several translations, so its own count is discounted.
    dice = 2 * pl.col("len") / (pl.col("own") + pl.col("len") + (pl.col("uses") - pl.col("len")).sqrt())
    aligned = together.with_columns(score=dice).filter(pl.col("score") >= LEAST_DICE)
    aligned = aligned.select("word", "english", pl.col("score") * (1 + pl.col("len").log()))
    # A search term for one thing only is mostly a synonym.
    single = words.filter("is_name", language="en", length=1).select("thing", english="word")
    terms = words.filter(~pl.col("is_name"), pl.col("sort").is_not_null(), length=1)
    terms = terms.filter(pl.col("sort").n_unique().over("word") == 1).join(single, "thing")
    votes = pl.concat([aligned, terms.select("word", "english", score=0.1)]).group_by("word", "english").sum()
    best = votes.sort(pl.col("score").round(6), "english", descending=[True, False]).unique("word", keep="first")
    itself = english.select(word="english", english="english").filter(pl.col("word").str.len_bytes() > 2)
    return pl.concat([itself, best.select("word", "english")]).unique("word", keep="first")


def written_forms(words: pl.DataFrame) -> pl.DataFrame:
    """How the words are written that have to be cut out of longer ones."""
    whole = words.filter(pl.col("sort").is_not_null(), ~pl.col("word").str.contains(" "), length=1)
    unspaced = whole.filter("unspaced", pl.col("phrase").str.len_chars() > 1)
    endings = whole.filter(pl.col("language").is_in(COMPOUNDING), pl.col("phrase").str.contains(r"^\pL{5,}$"))
    endings = endings.with_columns(phrase=to_ascii(endings["phrase"]).str.to_lowercase())
    # An ending has to be a name, or end the name of something else.
    names = " ".join(endings.filter("is_name")["phrase"].unique()) + " "
    endings = endings.filter(pl.Series([f"{phrase} " in names for phrase in endings["phrase"]]))
    forms = pl.concat([unspaced, endings]).group_by("word")
    return forms.agg(written=pl.col("phrase").unique().sort().str.join(" "))


def main(package: Path) -> None:
    table = pl.DataFrame(
        phrases(package), ["language", "thing", "sort", "phrase", "is_name"], orient="row", infer_schema_length=None
    )
    words = words_of(table)
    found = sorts(words).join(written_forms(words), "word", "left")
    found = found.join(translations(words), "word", "full", coalesce=True).sort("word")
    TABLE.write_bytes(gzip.compress(found.write_csv().encode(), mtime=0))
    shutil.copy(package / "LICENSE.md", TABLE.with_name("generic_words.LICENSE.md"))
    print(f"{len(found):,} words of {words['language'].str.extract('^([a-z]+)').n_unique()} languages")


main(Path(sys.argv[1]))
