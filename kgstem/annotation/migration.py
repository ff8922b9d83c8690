"""A topic model of version 1, as the tables and description of version 2."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from kgstem.annotation.labels.lexicon import Lexicon, build_lexicon


def migrate(manifest: dict[str, Any], tables: dict[str, pl.DataFrame]) -> None:
    entities, scorer = tables["entities"], manifest["scorer"]
    tables["entities"] = entities.with_columns(tables["index/entities"]["support"][entities["entity"]])
    tables["index/categories"] = pl.DataFrame(schema={"entity": pl.UInt32, "category": pl.UInt32})
    tables["index/usage"] = tables["index/usage"].drop("rivals")
    if scorer["method"] == "learned":
        inputs = json.loads(Path(__file__).with_name("version1-inputs.json").read_bytes())
        scorer |= {name: {"inputs": names, "network": scorer[name]} for name, names in inputs.items()} | {"pulls": {}}
    elif scorer["method"] == "names":
        lexicon = _lexicon(tables)
        tables |= {f"lexicon/{part.name}": getattr(lexicon, part.name) for part in fields(Lexicon)}


def _lexicon(tables: dict[str, pl.DataFrame]) -> Lexicon:
    """Version 1 kept labels in the index that the other methods use, and each entity's words as a vector."""
    is_anchor = (pl.col("links") > 0) & ~pl.col("short")
    names = tables["index/senses"].filter(pl.col("label") | pl.col("alias") | is_anchor)
    words = tables["index/vectors"].join(tables["index/terms"], on="term", maintain_order="left")
    contexts = words.group_by(entity="page").agg(context=pl.col("stem").str.join(" "))
    entities = tables["entities"].join(contexts, on="entity", how="left", maintain_order="left")
    topic = tables["index/entities"]["topic"][entities["entity"]]
    entities = entities.with_columns(pl.col("context").fill_null(""), topic, located=False, seen="support")
    links = tables["index/links"].select(entity="page", other="entity")
    names = names.select("entity", "links", name="exact", alias=~pl.col("label"))
    return build_lexicon(names, entities, links, links.clear(), pl.Series(dtype=pl.String))
