"""What the companion graph records of each set's triples.

A link has a statement of its own, so that its score can be queried. A KB would grow sixfold that way, so its triples
are recorded in packs: compressed text, which also keeps the spelling of literals from the store's normalising.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from kgstem.errors import KgstemError
from kgstem.rdf.terms import decimal_text
from kgstem.rdf.triples import SPO
from kgstem.sparql import Store, ledger
from kgstem.sparql.ledger import ADDED, FOUND, KGSTEM, PARTS, SCORE, UNTIL

PACK = KGSTEM + "pack"
"""From a pack to its text."""
TRIPLES_PER_PACK = 100
CONTENT = pl.Schema(
    dict.fromkeys(SPO, pl.String) | {"score": pl.Float64, "until": pl.Date, "counted": pl.Boolean, "packed": pl.Boolean}
)
"""A set's triples, as terms. `counted` marks those of links and of entities, and `until` is when these are past."""
HOLDINGS = pl.Schema(CONTENT | {"set": pl.String, "record": pl.String, "stored": pl.String, "added": pl.Boolean})
"""`added` says that kgstem wrote the triple, and `stored` is its pack's text. After a cut, it may have several rows."""
_PACKED = [*SPO, "added", "counted", "until"]


def read_holdings(store: Store, graph: str) -> pl.DataFrame:
    """The HOLDINGS of all the graph's sets."""
    statements = ledger.read_statements(store, graph).select(
        pl.col("score").cast(pl.Float64, strict=False),
        pl.col("until").str.head(10).str.to_date("%Y-%m-%d", strict=False),
        "set",
        record="statement",
        added=pl.col("how") == ADDED,
        counted=True,
        packed=False,
        **{name: "<" + pl.col(part) + ">" for name, part in zip(SPO, PARTS, strict=True)},
    )
    return pl.concat(
        part.match_to_schema(HOLDINGS, missing_columns="insert") for part in (statements, _packs(store, graph))
    )


@dataclass(frozen=True)
class RecordChanges:
    """Items of SPARQL text. A record's triples make one item, so they travel in one request."""

    new_statements: pl.Series
    new_packs: pl.Series
    old_statements: pl.Series
    old_packs: pl.Series

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))


def record_changes(before: pl.DataFrame, after: pl.DataFrame) -> RecordChanges:
    old, new = (_statement_triples(holdings.filter(~pl.col("packed"))) for holdings in (before, after))
    to_pack, outdated = _repacking(before.filter("packed"), after.filter("packed"))
    return RecordChanges(
        _by_record(new.join(old, on="triple", how="anti")),
        _pack_triples(to_pack),
        _by_record(old.join(new, on="triple", how="anti")),
        outdated.select(pl.format('<{}> <{}> "{}" .', "record", pl.lit(PACK), "stored")).to_series(),
    )


def digest(texts: Iterable[str]) -> list[str]:
    return [hashlib.sha256(text.encode()).hexdigest()[:24] for text in texts]


def _statement_triples(holdings: pl.DataFrame) -> pl.DataFrame:
    links = holdings.select(pl.concat_str(pl.col(SPO).str.strip_chars("<>"), separator=" ")).to_series()
    holdings = holdings.with_columns(record=pl.col("set") + ":" + pl.Series(digest(links), dtype=pl.String))
    how = pl.when("added").then(pl.lit(ADDED)).otherwise(pl.lit(FOUND))
    values = dict(zip(PARTS.values(), map(pl.col, SPO), strict=True))
    values[SCORE] = decimal_text(pl.col("score"))
    values[UNTIL] = pl.format('"{}"', "until")
    triples = [pl.format("<{}> <{}> <{}> .", "set", how, "record")]
    triples += [pl.format("<{}> <{}> {} .", "record", pl.lit(name), value) for name, value in values.items()]
    return pl.concat(holdings.select("record", triple=triple) for triple in triples).drop_nulls()


def _by_record(triples: pl.DataFrame) -> pl.Series:
    joined = pl.col("triple").unique(maintain_order=True).str.join("\n")
    return triples.group_by("record").agg(joined).sort("record")["triple"]


def _repacking(before: pl.DataFrame, after: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows to pack anew, and a row of each pack to drop. A pack stays while all that it says is true."""
    row = ["set", *_PACKED]
    outdated = pl.col("record").is_in(before.join(after, on=row, how="anti", nulls_equal=True)["record"].implode())
    loose = after.join(before.filter(~outdated), on=row, how="anti", nulls_equal=True).unique(row).sort(row)
    number = pl.int_range(pl.len()).over("set") // TRIPLES_PER_PACK
    return loose.with_columns(record=pl.format("{} {}", "set", number)), before.filter(outdated).unique("record")


def _pack_triples(rows: pl.DataFrame) -> pl.Series:
    line = pl.concat_str(pl.col(_PACKED).cast(pl.String).fill_null(""), separator="\t")
    packs = rows.group_by("set", "record", maintain_order=True).agg(text=line.str.join("\n"))
    texts = (base64.urlsafe_b64encode(zlib.compress(text.encode())).decode() for text in packs["text"])
    names = digest(packs["text"])
    triples = [f'<{s}:{name}> <{PACK}> "{text}" .' for s, name, text in zip(packs["set"], names, texts, strict=True)]
    return pl.Series("triple", triples, pl.String)


def _packs(store: Store, graph: str) -> pl.DataFrame:
    packs = ledger.read_records(store, graph, [PACK])
    try:
        texts = [zlib.decompress(base64.urlsafe_b64decode(text)).decode() for text in packs["object"]]
    except (ValueError, zlib.error) as error:
        raise KgstemError(f"{store.name} holds a damaged record in <{ledger.companion_of(graph)}>.") from error
    lines = packs.select(record="subject", stored="object", line=pl.Series(texts, dtype=pl.String).str.split("\n"))
    parts = pl.col("line").str.split_exact("\t", len(_PACKED) - 1).struct.rename_fields(_PACKED).struct.unnest()
    return (
        lines.explode("line")
        .select("record", "stored", parts)
        .with_columns(
            pl.col("added", "counted") == "true",
            pl.col("until").str.to_date("%Y-%m-%d", strict=False),
            set=pl.col("record").str.replace(":[0-9a-f]+$", ""),
            packed=True,
        )
    )
