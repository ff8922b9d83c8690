"""Matching small tables of any entities, given as a dictionary for each row."""

import random

import polars as pl

import kgstem

ALL_VALUES = {"domain": "general", "fields": {"description": {"kind": "description"}}}


def linked(*tables, mapping=ALL_VALUES, **options):
    """The links within one table or between two, as pairs of row numbers."""
    frames = [pl.DataFrame(rows, infer_schema_length=None).with_row_index("id") for rows in tables]
    links = (kgstem.link if len(tables) == 2 else kgstem.dedupe)(*frames, mapping=mapping, **options)
    pairs = links.to_frame().select(pl.col("source", "target").cast(int)).rows()
    return {pair if len(tables) == 2 else tuple(sorted(pair)) for pair in pairs}


def made_word(chance):
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).capitalize()


def people(count, seed=1):
    chance = random.Random(seed)
    return [
        {"name": f"{made_word(chance)} {made_word(chance)}", "born": str(chance.randrange(1900, 2000))}
        for _ in range(count)
    ]
