"""The `text` kind: prose, compared by the rare words that two texts share. Also the base of the other worded kinds."""

import numpy as np
import polars as pl

from kgstem.arrays import slices
from kgstem.fields.cleaners import clean
from kgstem.fields.kind import Estimator, Evidence, Kind, Rule
from kgstem.fields.language.generic import MIX
from kgstem.fields.language.normalise import normalise
from kgstem.fields.language.signatures import Overlap, signatures
from kgstem.fields.language.words import Words, both_ways
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions

PLACEHOLDERS = ["", "n a", "na", "null", "none", "nan", "unknown", "unnamed", "tba", "tbd"]


def rare_word_keys(lines: pl.DataFrame, words: Words, tallies: Tallies, most: int) -> pl.DataFrame:
    """Each line's rarest words, but for those that nothing else has."""
    counts = tallies.of("word", words.hash)
    keep = counts > 1
    crowded = np.flatnonzero(keep & (words.total(keep) > most)[words.owner])
    ranked = crowded[np.argsort(words.owner[crowded] << 32 | counts[crowded].astype(np.int64), kind="stable")]
    keep[ranked[most:][words.owner[ranked[most:]] == words.owner[ranked[:-most]]]] = False
    return pl.DataFrame({"row": lines["row"].to_numpy()[words.owner[keep]], "key": words.hash[keep]})


class Text(Kind):
    rule = Rule("jaccard", tolerance=0.7, low=0.45, high=0.8, weight=0.5)
    not_compared: tuple[str, ...] = ("value", "bits_low", "bits_high")
    max_words = 400

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        lines = raw.with_columns(norm=self.normalised(clean(raw["value"], self.field.cleaners)))
        lines = lines.filter(~pl.col("norm").is_in(PLACEHOLDERS))
        return lines.with_columns(**signatures(lines["norm"]))

    def normalised(self, values: pl.Series) -> pl.Series:
        return pl.concat(normalise(self.prepared(values[part])) for part in slices(len(values)))

    def prepared(self, values: pl.Series) -> pl.Series:
        return values

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return {"word": Words(lines["norm"], self.max_words).hash}

    def keys(self, lines: pl.DataFrame, tallies: Tallies) -> pl.DataFrame:
        return rare_word_keys(lines, Words(lines["norm"], self.max_words), tallies, most=5)

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        overlap = Overlap(lines)
        return lambda left, right: np.maximum(overlap(left, right)[1], 0) ** 4 * 2

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        a, b = Words(left["norm"], self.max_words), Words(right["norm"], self.max_words)
        in_a, in_b = (pl.Series(words.hash + words.owner.astype(np.uint64) * MIX) for words in (a, b))
        covered = []
        for words, own, other in ((a, in_a, in_b), (b, in_b, in_a)):
            weights = words.weights(tallies) ** 2
            covered.append(words.total(weights * own.is_in(other.implode()).to_numpy()) / words.total(weights))
        return {"similarity": np.sqrt(covered[0] * covered[1]), **both_ways("covered", *covered)}
