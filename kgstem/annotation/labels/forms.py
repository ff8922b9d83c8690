"""The ways in which a label may be written."""

import polars as pl

from kgstem.annotation.labels.phrases import MAX_WORDS
from kgstem.annotation.labels.style import are_abbreviations
from kgstem.annotation.labels.words import FUNCTION_WORDS, close_hyphens, read_words

_MIN_SWAP = 0.55
_name, _keys, _place = pl.col("name"), pl.col("keys"), pl.col("place")


def spell_names(names: pl.DataFrame, closed: bool = False) -> pl.DataFrame:
    """Add the `keys` of each `name`, and how it is written. Names with no word, or too many, are left out."""
    names = names.drop("keys", "capitals", "lower", "marked", "tail", strict=False).sort("entity", "name")
    words = read_words(names["name"])
    content = ~pl.col("function") & pl.struct("text", "start").is_first_distinct()
    spelled = (
        (close_hyphens(words) if closed else words)
        .with_columns(counts=content)
        .group_by("text", maintain_order=True)
        .agg(
            keys="key",
            capitals=(pl.col("capital") & pl.col("counts")).sum(),
            lower=(pl.col("lower") & pl.col("counts") & (pl.col("folded").str.len_chars() > 4)).sum(),
            marked=pl.col("marks").last() > pl.col("marks").first(),
            tail=pl.col("end").last(),
        )
        .filter(pl.col("keys").list.len() <= MAX_WORDS)
    )
    named = names[spelled["text"]].hstack(spelled.drop("text"))
    return named.with_columns(tail=pl.col("name").str.slice(pl.col("tail")).str.replace_all("’", "'"))


def with_variants(names: pl.DataFrame, synonyms: pl.DataFrame) -> pl.DataFrame:
    names = names.with_columns(shortened=False, likeness=1.0)
    written = pl.concat([names, _rewritten(names)])
    terms = written.filter(~pl.any_horizontal("proper", "shortened", "marked")).with_columns(pl.col("links") * 0)
    terms = terms.unique(["entity", "keys"], keep="first", maintain_order=True)
    near = (
        pl.concat(part.select(names.columns) for part in (_swapped(terms, synonyms), _cores(terms)))
        .filter(~_keys.list.sort().hash().is_in(written["keys"].list.sort().hash().implode()))
        .sort("likeness", "name", descending=True)
        .unique(["entity", "keys"], keep="first")
    )
    forms = pl.concat([written, near]).drop("lower")
    return forms.sort("entity", "name", _keys.list.join(" "), "shortened", "alias", "links", "likeness")


def _rewritten(names: pl.DataFrame) -> pl.DataFrame:
    def derived(form: pl.Expr, shortened: bool = False, closed: bool = False) -> pl.DataFrame:
        changed = names.filter(form.is_not_null() if closed else form != _name)
        changed = changed.with_columns(name=form, shortened=shortened, links=pl.col("links") * 0)
        return spell_names(changed, closed).select(names.columns)

    bare = _name.str.replace(r"\s*\([^()]*\)$", "")
    # After a comma, a name has its town, but a heading has the words that make it specific.
    unqualified = pl.when("proper").then(_name.str.replace(r"\s*(\(.*\)|,\s.*|\s[-–|]\s.*)$", "")).otherwise(bare)
    variants = pl.concat(
        [
            derived(pl.when(_name.str.contains(", ")).then(bare.str.split(", ").list.reverse().list.join(" "))),
            derived(pl.when(_name.str.contains(r"\p{L}\.\p{L}")).then(_name.str.replace_all(r"\.", ""))),
            derived(pl.when(_name.str.contains(r"\p{L}-\p{L}")).then(_name), closed=True),
            derived(unqualified, shortened=True),
            derived(_name.str.extract(r"^(?:The |Les? |La |L['’])(.+)"), shortened=True),
        ]
    )
    return variants.with_columns(abbreviation=are_abbreviations(variants, names))


def _swapped(terms: pl.DataFrame, synonyms: pl.DataFrame) -> pl.DataFrame:
    """With a synonym for one word."""
    return (
        terms.filter(_keys.list.len().is_between(2, 5))
        .with_columns(key="keys", place=pl.int_ranges(_keys.list.len()))
        .explode("key", "place")
        .join(synonyms.filter(pl.col("similarity") >= _MIN_SWAP), on="key")
        .filter(~_keys.list.contains(pl.col("other")))
        .with_columns(
            keys=pl.concat_list(_keys.list.head(_place), "other", _keys.list.slice(_place + 1)),
            likeness=1 - (1 - pl.col("similarity")) / _keys.list.len(),
        )
    )


def _cores(terms: pl.DataFrame) -> pl.DataFrame:
    """A long label without its first or last word, where the rest still narrows a shorter label that it ends with:
    "tropical rain forest" for "Tropical Rain Forest Biome", given "Rain Forest"."""
    length = _keys.list.len()
    long = terms.filter(length > 3).with_columns(whole=length)
    cores = pl.concat(
        long.with_columns(keys=_keys.list.slice(first, length - first - last))
        for first, last in ((1, 0), (0, 1), (1, 1))
    )
    labels = terms.filter(length > 1)["keys"].list.join(" ").implode()
    narrows = (_keys.list.slice(extra).list.join(" ").is_in(labels) for extra in (1, 2))
    opens_well = ~_keys.list.first().is_in([*FUNCTION_WORDS, "&", "with"])
    return cores.filter(pl.any_horizontal(narrows), opens_well).with_columns(
        likeness=1 - (1 - length / pl.col("whole")) / 4
    )
