"""Whether a label is a proper name, which text capitalises, or a common term, and whether it is an abbreviation."""

import polars as pl

from kgstem.vocabulary import PREFIXES

_CONCEPTS = [PREFIXES["skos"] + "Concept", PREFIXES["owl"] + "Class", PREFIXES["rdfs"] + "Class"]
_CONCEPTS += [f"{scheme}://schema.org/DefinedTerm" for scheme in ("http", "https")]
_NAMED = r"(?:Person|Agent|Organi[sz]ation|Place|Feature|SpatialThing|Event)$"
_ENOUGH = 20
_MANY = 200


def are_concepts(entities: pl.DataFrame, broader: pl.DataFrame) -> pl.Series:
    in_hierarchy = pl.col("entity").is_in(pl.concat([broader["entity"], broader["other"]]).implode())
    return entities.select(
        pl.col("types").list.eval(pl.element().is_in(_CONCEPTS)).list.any() | in_hierarchy
    ).to_series()


def are_proper(names: pl.DataFrame, entities: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.Series:
    """For `names` with `entity`, `name`, `keys`, and how many words have `capitals` or are in `lower` case."""
    is_named = pl.col("types").list.eval(pl.element().str.contains(_NAMED)).list.any() | pl.col("located")
    names = names.join(entities.select("entity", "concept", named=is_named), on="entity", maintain_order="left")
    others = names.filter(~pl.col("named"))
    is_lower = pl.col("name").str.contains(r"^\p{Ll}") & (pl.col("capitals") == 0)
    is_titled = (pl.col("capitals") > 1) & (pl.col("lower") == 0)
    several = others.filter(pl.col("capitals") + pl.col("lower") > 1)
    if _share(others, is_lower) > 0.5:  # Capitals are kept for names.
        is_term = pl.col("name").str.contains(r"^\P{Lu}") | (pl.col("lower") > 0)
    elif _are_terms(others, several, vocabulary):
        is_term = ~is_titled if _share(several, is_titled) < 0.25 else pl.lit(True)
        # In an encyclopedia, names stand among the terms.
        in_lower_case = vocabulary.filter(pl.col("lower") >= pl.col("capital"), pl.col("lower") > 0)["key"].implode()
        is_term &= pl.col("concept") | ~_is_written(vocabulary) | pl.col("keys").list.last().is_in(in_lower_case)
    else:
        is_term = is_lower
    return names.select(pl.col("named") | ~is_term).to_series()


def _is_written(vocabulary: pl.DataFrame) -> pl.Expr:
    written = vocabulary.filter(pl.col("lower") + pl.col("capital") > 0)["key"].implode()
    return pl.col("keys").list.last().is_in(written)


def _are_terms(names: pl.DataFrame, several: pl.DataFrame, vocabulary: pl.DataFrame) -> bool:
    """For a KB that capitalises every label. Running text knows best, then the labels' make-up, then the classes."""
    single = names.filter(pl.col("keys").list.len() == 1).select(key=pl.col("keys").list.first()).unique()
    written = single.join(vocabulary, on="key").filter(pl.col("lower") + pl.col("capital") > 0)
    if len(written) >= _ENOUGH:
        return _share(written, pl.col("lower") > pl.col("capital")) > 0.5
    if len(several) >= 3 and _share(several, pl.col("capitals") == 1) > 0.6:
        return True
    # Terms are built on one another, as "Lung Cancer" is on "Cancer", and names seldom are.
    heads = pl.col("keys").list.last().is_in(single["key"].implode())
    built = _share(several, heads)
    if _share(names, pl.col("concept")) > 0.5:
        return len(several) < _MANY or built > 0.05
    return len(several) >= _ENOUGH and built > 0.4 and _share(names, pl.col("keys").list.len() == 1) < 0.5


def are_abbreviations(names: pl.DataFrame, labels: pl.DataFrame) -> pl.Series:
    """Short and mostly capitals, unless the KB's `labels` also have it as a word, or are all in capitals."""
    name = pl.col("name")
    letters = name.str.count_matches(r"\p{L}")
    is_short = (letters <= 5) | ((letters <= 8) & name.str.contains(r"\d"))
    looks_it = is_short & (2 * name.str.count_matches(r"\p{Lu}") > letters) & ~name.str.contains(r"\s\S{3}|\p{Ll}{3}")
    words = labels.select(name.str.extract_all(r"\p{L}\p{Ll}{3,}").explode().str.to_uppercase().unique())["name"]
    shouts = _share(labels, ~name.str.contains(r"\p{Ll}")) > 0.8
    is_word = name.is_in(words.drop_nulls().implode()) & (letters > 3) & ~pl.col("alias")
    return names.select(looks_it & ~is_word & (pl.col("alias") | (not shouts))).to_series()


def _share(rows: pl.DataFrame, condition: pl.Expr) -> float:
    return rows.select(condition.mean()).item() or 0.0
