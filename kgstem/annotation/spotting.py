"""Finding every occurrence of a dictionary's forms, overlapping ones included."""

import numpy as np
import polars as pl

from kgstem.annotation.tokens import spell
from kgstem.arrays import group_max

MAX_FORM_TOKENS = 24


class Spotter:
    """A trie over stems, which all positions of all texts walk together, one step at a time."""

    def __init__(self, forms: pl.Series) -> None:
        words = forms.unique().str.split(" ")
        words = words.filter(words.list.len() <= MAX_FORM_TOKENS)
        self._words = words.explode().drop_nulls().unique().to_frame("stem").with_row_index("number")
        lengths = words.list.len().to_numpy().astype(np.int64)
        starts = np.cumsum(lengths) - lengths
        numbers = self._numbers(words.explode().drop_nulls())
        nodes = np.zeros(len(lengths), np.int64)
        self._steps: list[tuple[np.ndarray, np.ndarray]] = []
        for step in range(lengths.max(initial=0)):
            alive = lengths > step
            lengths, starts = lengths[alive], starts[alive]
            edges, nodes = np.unique(self._edges(nodes[alive], numbers[starts + step]), return_inverse=True)
            self._steps.append((edges, np.bincount(nodes[lengths == step + 1], minlength=len(edges)) > 0))

    def find(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """The `first` and `last` token of each occurrence."""
        numbers = np.append(self._numbers(tokens["stem"]), 0)
        continues = np.append(~tokens["apart"].to_numpy(), False)
        first = np.arange(len(tokens))
        nodes = np.zeros(len(first), np.int64)
        found = [np.empty((0, 2), np.int64)]
        for step, (edges, complete) in enumerate(self._steps):
            wanted = self._edges(nodes, numbers[first + step])
            nodes = np.searchsorted(edges, wanted).clip(max=len(edges) - 1)
            alive = edges[nodes] == wanted
            ended = first[alive & complete[nodes]]
            found.append(np.column_stack([ended, ended + step]))
            alive &= continues[first + step + 1]
            first, nodes = first[alive], nodes[alive]
        return pl.DataFrame(np.concatenate(found), schema=["first", "last"], orient="row")

    def _numbers(self, stems: pl.Series) -> np.ndarray:
        known = stems.to_frame("stem").join(self._words, on="stem", how="left", maintain_order="left")
        return (known["number"] + 1).fill_null(0).to_numpy()

    def _edges(self, nodes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return nodes * (len(self._words) + 1) + numbers


def spot(spotter: Spotter, texts: pl.Series, tokens: pl.DataFrame) -> pl.DataFrame:
    """Each occurrence in text order, longer ones first, with its spellings and what surrounds it."""
    found = spotter.find(tokens).sort("first", "last", descending=[False, True])
    spans = found.with_columns(
        tokens["text", "start"][found["first"]].with_columns(tokens["end"].gather(found["last"])),
        nested=(pl.col("last").cum_max().shift() >= pl.col("last")).fill_null(False),
    )
    spans = spans.with_columns(exact=excerpts(spans, texts.to_list()))
    return spans.join(spell(spans["exact"]), on="exact", maintain_order="left")


def excerpts(spans: pl.DataFrame, texts: list[str]) -> pl.Series:
    # Python slices by code point in constant time; polars would walk the UTF-8 from the start for each span.
    columns = (spans[name].to_list() for name in ("text", "start", "end"))
    return pl.Series([texts[text][start:end] for text, start, end in zip(*columns, strict=True)], dtype=pl.String)


def without_overlaps(spots: pl.DataFrame) -> pl.DataFrame:
    """Where spots overlap, keep the one with the higher claim: the surer and longer."""
    spots = spots.sort("claim", "text", "start", "end", descending=[True, False, False, False])
    texts, ends = spots["text"].to_numpy(), spots["end"].to_numpy().astype(np.int64)
    lengths = group_max(texts, ends, int(texts.max(initial=0)) + 1)
    shift = (np.cumsum(lengths) - lengths)[texts]
    starts, ends = spots["start"].to_numpy() + shift, ends + shift
    taken, kept = bytearray(int(ends.max(initial=0))), []
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(number)
    return spots[np.array(kept, np.int64)]
