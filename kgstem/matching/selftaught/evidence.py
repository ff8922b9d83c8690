"""What a pair's values say: a few numbers for the pair as a whole, and a few for each pair of paths."""

from collections import Counter

import numpy as np

from kgstem.arrays import in_threads
from kgstem.matching.selftaught.bags import Bags
from kgstem.matching.selftaught.candidates import CHUNK_PAIRS, cosines
from kgstem.matching.selftaught.channels import Channel
from kgstem.matching.selftaught.comparison import Numbering, PathComparer

OVERALL = {
    "base rate": (-8.0, -7.0),
    "terms in common": (9.5, 5.5),
    "agreement of the paths": (5.0, 4.0),
    "paths that disagree": (3.0, 1.0),
    "a key that disagrees": (1.0, 4.5),
    "another number on a path": (1.5, 3.0),
    "another number after a word": (3.0, 8.0),
    "only common values agree": (2.5, 0.8),
    "several rare values agree": (0.0, 3.8),
}
"""The first columns, each with its weight before anything is learned: between two sources, and within one."""
PER_CHANNEL = 4
UBIQUITOUS = 0.15
"""Values this common, against the rarest, cannot disagree in a telling way."""


def collect_evidence(bags: Bags, channels: list[Channel], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Pairs by `OVERALL`, then by `PER_CHANNEL` columns a channel. Evidence against is negative; missing is 0."""
    evidence = np.zeros((len(a), len(OVERALL) + PER_CHANNEL * len(channels)), np.float32)
    collector = _Collector(bags, channels)
    parts = [slice(start, start + CHUNK_PAIRS) for start in range(0, len(a), CHUNK_PAIRS)]
    list(in_threads(lambda part: collector.fill(evidence[part], a[part], b[part]), parts))
    return evidence


class _Collector:
    def __init__(self, bags: Bags, channels: list[Channel]) -> None:
        self.bags, self.channels, self.numbering = bags, channels, Numbering(bags)
        numbers = bags.vocabulary.terms["term"].str.contains(r"^\d{1,4}$").to_numpy().astype(np.float32)
        source, target = bags.source.paths, bags.target.paths
        self.comparers = {
            place: PathComparer(bags, source[channel.source], target[channel.target], numbers)
            for place, channel in enumerate(channels)
            if channel.source in source and channel.target in target
        }
        # A path that is in several channels would otherwise vote several times.
        sources, targets = Counter(c.source for c in channels), Counter(c.target for c in channels)
        self.shares = [(sources[c.source] * targets[c.target]) ** -0.5 for c in channels]
        self.votes = [(c.agreement * share) ** 0.5 for c, share in zip(channels, self.shares, strict=True)]

    def fill(self, evidence: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
        agreed, compared, against, voted, key, number, surprise = np.zeros((7, len(a)), np.float32)
        for place, comparer in self.comparers.items():
            channel, found = self.channels[place], comparer.compare(a, b)
            at, start = found.places, len(OVERALL) + place * PER_CHANNEL
            own = found.alike, np.log1p(found.shared) / 3, found.contained - 1, -found.other_number
            evidence[at, start : start + PER_CHANNEL] = np.column_stack(own)
            similarity, rarity = (found.alike + found.contained) / 2, found.rarity.mean(axis=0) / self.bags.rarest
            weight, vote = self.votes[place] * np.sqrt(rarity), self.votes[place] * (rarity > UBIQUITOUS)
            agreed[at] += weight * similarity
            compared[at] += weight
            against[at] += vote * np.maximum(1 - 2 * similarity, 0)
            voted[at] += vote
            key[at] = np.maximum(
                key[at], found.brief * (1 - found.contained) * channel.agreement**0.5 * channel.distinctness
            )
            number[at] = np.maximum(number[at], found.brief * found.other_number * channel.agreement)
            surprise[at] += found.rarity.min(axis=0) * similarity * self.shares[place]
        overall = (
            np.ones(len(a)),
            cosines(self.bags.source.profile, self.bags.target.profile, a, b),
            agreed / (compared + 0.05),
            -np.divide(against, voted, out=np.ones(len(a), np.float32), where=voted > 0),
            -key,
            -number,
            -np.sqrt(self.numbering.conflicts(a, b)),
            np.minimum(surprise - self.bags.rarest, 0),
            np.log(np.maximum(surprise / self.bags.rarest, 1)),
        )
        evidence[:, : len(OVERALL)] = np.column_stack(overall)
