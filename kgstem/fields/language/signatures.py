"""The letter trigrams of a text as 128 bits, which compare in nanoseconds."""

import numpy as np
import polars as pl

_CHUNK = 8192


def signatures(norm: pl.Series) -> dict[str, np.ndarray]:
    """Two columns of 64 bits."""
    parts = [_signatures(norm.slice(start, _CHUNK)) for start in range(0, len(norm), _CHUNK)]
    bits = np.concatenate(parts, axis=1) if parts else np.zeros((2, 0), np.uint64)
    return {"bits_low": bits[0], "bits_high": bits[1]}


def _signatures(norm: pl.Series) -> np.ndarray:
    letters = np.frombuffer(f" {norm.str.join('  ').item()}   ".encode(), np.uint8).astype(np.uint32)
    trigrams = letters[:-2] << 16 | letters[1:-1] << 8 | letters[2:]
    bit = ((trigrams * np.uint32(0x9E3779B1)) >> 25).astype(np.uint64)
    lengths = norm.str.len_bytes().to_numpy().astype(np.int64) + 2
    ends = np.cumsum(lengths)
    bit[ends - 1] = bit[ends - 2] = 128  # trigrams that straddle two texts; NumPy shifts past 63 give 0
    one = np.uint64(1)
    return np.stack([np.bitwise_or.reduceat(one << shift, ends - lengths) for shift in (bit, bit ^ np.uint64(64))])


class Overlap:
    """The share of trigrams that lines have in common."""

    def __init__(self, lines: pl.DataFrame) -> None:
        self.bits = lines.select("bits_low", "bits_high").to_numpy(order="c")

    def __call__(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the shorter text, and of the longer."""
        a, b = self.bits.take(left, axis=0), self.bits.take(right, axis=0)
        shared, size_a, size_b = (_count(bits) for bits in (a & b, a, b))
        chance = size_a * size_b / np.float32(160)
        shared -= chance
        return shared / (np.minimum(size_a, size_b) - chance), shared / (np.maximum(size_a, size_b) - chance)


def _count(bits: np.ndarray) -> np.ndarray:
    counts = np.bitwise_count(bits)
    return (counts[:, 0] + counts[:, 1]).astype(np.float32)
