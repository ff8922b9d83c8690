"""Words that a vocabulary uses for one another, learned from the labels of each concept."""

import polars as pl

_MIN_CONCEPTS = 3
_MAX_SWAPS = 12
_MIN_SIMILARITY = 0.2


def find_synonyms(forms: pl.DataFrame) -> pl.DataFrame:
    """`key`, `other` and their `similarity`, from forms with an `entity` and `keys`.

    Two labels that differ in one word make the two words alike if they name one concept ("renal failure", "kidney
    failure"), and unlike if they name two ("acute pain", "chronic pain").
    """
    hashed = pl.col("key").hash()
    words = forms.select("entity", key=pl.col("keys").list.sort()).filter(pl.col("key").list.len() > 1).unique()
    slots = words.with_row_index("form").explode("key").select("entity", "key", rest=hashed.sum().over("form") - hashed)
    slots = slots.filter(pl.col("key").str.contains(r"^\p{L}{3}"))
    few = slots.filter(pl.len().over("entity", "rest").is_between(2, _MAX_SWAPS))
    pairs = few.join(few.rename({"key": "other"}), on=["entity", "rest"])
    pairs = pairs.filter(pl.col("key") != pl.col("other"))
    pairs = pairs.group_by("key", "other").agg(same=pl.col("entity").n_unique()).filter(pl.col("same") >= _MIN_CONCEPTS)
    owners = slots.group_by("rest", "key").agg("entity")
    contrasts = (
        pairs.join(owners, on="key")
        .join(owners.rename({"key": "other", "entity": "theirs"}), on=["rest", "other"])
        .filter(pl.col("entity").list.set_intersection("theirs").list.len() == 0)
        .group_by("key", "other")
        .agg(different=pl.col("entity").list.min().n_unique())
    )
    same, different = pl.col("same"), pl.col("different").fill_null(0)
    uses = slots.group_by("key").agg(uses=pl.col("entity").n_unique())
    rate = same / (pl.min_horizontal("uses", "uses_right") + 2)
    return (
        pairs.join(contrasts, on=["key", "other"], how="left")
        .join(uses, on="key")
        .join(uses, left_on="other", right_on="key")
        .select("key", "other", similarity=(same / (same + 2 * different + 1) * rate.pow(0.15)).round(4))
        .filter(pl.col("similarity") >= _MIN_SIMILARITY)
        .sort("key", "other")
    )
