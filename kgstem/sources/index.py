"""The triples that a side may need, by predicate, with nodes as hashes. What outgrows the entities waits on disk."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.sources.files.ntriples import copied

BASE_BYTES = 32 << 20
BYTES_PER_ENTITY = 1_000
EDGES = pl.Schema(
    {"s": pl.UInt64, "o": pl.UInt64, "literal": pl.Boolean}
    | dict.fromkeys(("subject", "object", "graph", "file"), pl.String)
)


def node_of(text: pl.Expr, literal: pl.Expr | None = None) -> pl.Expr:
    """64 bits: among 100 million nodes, the chance that any two share a hash is one in 4,000."""
    return text.hash(seed=1) if literal is None else text.hash(seed=1) ^ literal.cast(pl.UInt64)


def among(edges: pl.LazyFrame, column: str, nodes: pl.Series) -> pl.LazyFrame:
    """A join, since a streaming `is_in` builds its set again for every piece."""
    return edges.join(nodes.to_frame(column).lazy(), on=column, how="semi")


@dataclass(frozen=True)
class Spelled:
    """The predicates whose subjects, and whose objects, are needed as text. None stands for all."""

    subjects: Collection[str | None]
    objects: Collection[str | None]


class TripleIndex:
    def __init__(self, spelled: Spelled, by_graph: bool, whole: bool = False) -> None:
        """`whole` says that it gets every triple, so that copying texts out of their blocks would free nothing."""
        self.whole = whole
        self.spelled = spelled
        self.by_graph = by_graph
        self.graphs: list[str] | None = None
        """Set this to see only these named graphs."""
        self._held: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._spilled: dict[str, list[Path]] = defaultdict(list)
        self._all_held: pl.DataFrame | None = None
        self._room: float = BASE_BYTES
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._files = 0

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def add(self, predicate: str, triples: pl.DataFrame, entities: int) -> None:
        """Take triples of one predicate, with their nodes `s` and `o`, that show this many entities."""
        self._all_held = None
        self._room += entities * BYTES_PER_ENTITY
        texts = self._needed_texts(predicate, triples)
        edges = triples[["s", "o", "literal", *texts]]
        size = edges.estimated_size() + 16 * len(edges) * len(texts)  # The estimate leaves out each text's view.
        if size <= self._room:
            self._room -= size
            self._held[predicate].append(edges if self.whole else copied(edges))
        else:
            self._spilled[predicate].append(self._spill(edges))

    @property
    def predicates(self) -> set[str]:
        return self._held.keys() | self._spilled.keys()

    def edges(self, predicates: Iterable[str], end: str, nodes: pl.Series) -> pl.DataFrame:
        """Every edge whose `s` or `o` is one of the nodes, and perhaps other edges of these predicates."""
        tables = []
        for predicate in predicates:
            if predicate in self._held:
                tables.append(self._visible(self._gathered(predicate).lazy()).collect())
            if predicate in self._spilled:
                tables.append(among(self._visible(self._on_disk(predicate)), end, nodes).collect(engine="streaming"))
        return pl.concat(tables) if tables else EDGES.to_frame()

    def scan(self, predicates: Iterable[str]) -> pl.LazyFrame:
        """Every edge of these predicates, with its `predicate`."""
        tables = [EDGES.to_frame().lazy().with_columns(predicate=pl.lit(""))]
        for predicate in self.predicates.intersection(predicates):
            parts = [self._gathered(predicate).lazy()] if predicate in self._held else []
            parts += [self._on_disk(predicate)] if predicate in self._spilled else []
            tables.append(self._visible(pl.concat(parts)).with_columns(predicate=pl.lit(predicate)))
        return pl.concat(tables)

    def scan_all(self) -> pl.LazyFrame:
        """As `scan` of every predicate, of which a graph may have thousands."""
        if self._all_held is None:
            held = [(predicate, edges) for predicate, parts in self._held.items() for edges in parts]
            joined = pl.concat([EDGES.to_frame(), *(edges for _, edges in held)], how="diagonal", rechunk=True)
            names = pl.Series([predicate for predicate, _ in held], dtype=pl.String)
            owners = np.repeat(np.arange(len(held)), [len(edges) for _, edges in held])
            self._all_held = joined.with_columns(predicate=names.gather(owners))
        on_disk = (self._on_disk(predicate).with_columns(predicate=pl.lit(predicate)) for predicate in self._spilled)
        return self._visible(pl.concat([self._all_held.lazy(), *on_disk]))

    def _needed_texts(self, predicate: str, triples: pl.DataFrame) -> list[str]:
        names = ["graph"] if self.by_graph else []
        if predicate in self.spelled.subjects or None in self.spelled.subjects:
            names = ["subject", "graph", "file"]
        if predicate in self.spelled.objects or None in self.spelled.objects or triples["literal"].any():
            names.append("object")
        return [name for name in names if name in triples and triples[name].count()]

    def _gathered(self, predicate: str) -> pl.DataFrame:
        held = self._held[predicate]
        if len(held) > 1:
            held[:] = [pl.concat(held, how="diagonal", rechunk=True)]
        return held[0].match_to_schema(EDGES, missing_columns="insert")

    def _on_disk(self, predicate: str) -> pl.LazyFrame:
        return pl.scan_parquet(self._spilled[predicate], schema=EDGES, missing_columns="insert", glob=False)

    def _visible(self, edges: pl.LazyFrame) -> pl.LazyFrame:
        return edges if self.graphs is None else edges.filter(pl.col("graph").is_in(self.graphs))

    def _spill(self, edges: pl.DataFrame) -> Path:
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="kgstem-")
            self._files += 1
            path = Path(self._folder.name, f"{self._files}.parquet")
            edges.write_parquet(path, compression="lz4", statistics=False)
        except (OSError, pl.exceptions.ComputeError) as error:
            raise KgstemError(f"Cannot write a temporary file: {error}. Point TMPDIR at a folder with room.") from error
        return path
