"""What a field kind provides. All of it works on `lines`: one line per value, with the entity's `row`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgstem.errors import KgstemError
from kgstem.fields.statistics import Tallies
from kgstem.mapping.model import Field
from kgstem.options import ReadOptions

Evidence = dict[str, np.ndarray]
Estimator = Callable[[np.ndarray, np.ndarray], np.ndarray]
Nearest = Callable[[np.ndarray, np.ndarray], np.ndarray]
KEYS = pl.Schema({"row": pl.UInt32, "key": pl.UInt64})


@dataclass(frozen=True)
class Dimension:
    """Where entities lie, for splitting blocks. An entity may have several points, or none."""

    rows: np.ndarray
    """In order."""
    points: np.ndarray
    widths: tuple[float, ...]
    """Cell widths, from coarse to fine."""
    alone: tuple[float, ...] = ()
    """Cell widths at which lying close is reason enough to compare."""
    widest: float = 0.0
    """The cell width for vague values."""


@dataclass(frozen=True)
class Rule:
    """A kind's defaults in the naive Bayes and linear matchers."""

    comparator: str
    tolerance: float
    low: float
    high: float
    weight: float


class Kind(ABC):
    rule: Rule
    split_order = 9
    """Blocks are split along dimensions of low order first."""
    best_estimate = float("inf")
    """The most that `estimator` gives. A low bound lets pruning skip the field for pairs that it could not save."""
    gives_verdicts = False
    """Whether `compare` gives a `verdict`: 1 or -1 where the field alone settles a pair."""
    gathers = False
    """Whether it holds many values of many paths, so that the closest two say nothing."""
    has_words = False
    """Whether `norm` holds words that can explain those of a name."""
    not_compared: tuple[str, ...] = ()
    """Columns that `compare` does without. Gathering one for every pair is costly in a large job."""
    needs_context = False
    """Whether `compare` wants the column `context`: the words of each entity's other fields."""
    sorted_by = "norm"
    """The parsed column in whose order like values are neighbours."""

    def __init__(self, field: Field) -> None:
        self.field = field

    @abstractmethod
    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        """Add the parsed columns, and leave out the lines that cannot be read."""

    def complete(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame], size: int) -> pl.DataFrame:
        """Add the columns that depend on the other fields of the `size` entities."""
        return lines

    def shown(self, lines: pl.DataFrame) -> pl.Series:
        """The values as people should see them."""
        return lines["value"]

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        """Hashed terms to count over the whole data. Lines have the `near` of their entity here."""
        return {}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        """Index keys: entities that share one are compared, if they lie close enough for so common a key."""
        return KEYS.to_frame()

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension | None:
        return None

    def vague(self, lines: pl.DataFrame, tallies: Tallies) -> np.ndarray | None:
        """Which lines may lie far from their partners along the dimension."""
        return None

    def neighbourhood(self, lines: pl.DataFrame) -> pl.Series | None:
        """A key per line that things close to one another share."""
        return None

    def nearest(self, lines: pl.DataFrame) -> Nearest:
        """A search from lines, and an entity for each, to columns of that entity's lines that are most like them."""
        owners, ranks = lines["row"].to_numpy().astype(np.int64), lines[self.sorted_by].rank("dense").to_numpy()
        order = np.lexsort((ranks, owners))
        ordered = (owners << 32 | ranks)[order]

        def search(asked: np.ndarray, rows: np.ndarray) -> np.ndarray:
            rows = rows.astype(np.int64)[:, None] << 32
            first, after = np.searchsorted(ordered, rows), np.searchsorted(ordered, rows + (1 << 32))
            return order[np.clip(np.searchsorted(ordered, rows | ranks[asked, None]) - [1, 0], first, after - 1)]

        return search

    def distance(self, left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray | None:
        """How far apart paired lines are, in the unit of `max_distance`, or None if the kind has no such distance."""
        return None

    def within(self, lines: pl.DataFrame, distance: float, limit: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Every pair of lines no further apart than this. Refuses if there are more than the limit."""
        return None

    def refuse_too_many(self, pairs: int, limit: int) -> None:
        if pairs > limit:
            raise KgstemError(
                f"The distance set for the field {self.field.name} takes in {pairs:,} pairs, and the limit is "
                f"{limit:,}. Lower its max_distance or tolerance, or remove it to let the index choose the pairs."
            )

    @abstractmethod
    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        """A very cheap function from two arrays of line numbers to rough log-odds for a match."""

    @abstractmethod
    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        """Evidence on lines paired by position, the same in either order.

        The first entry is `similarity`, from 0 to 1, which picks the best pair among several values.
        Lines have the `near` of their entity here too.
        """
