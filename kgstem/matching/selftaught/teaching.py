"""Adapting to a job without labels: the likely matches say what matters, and that gives better matches."""

from dataclasses import dataclass, field

import numpy as np

from kgstem.arrays import slices
from kgstem.blocking import Pairs
from kgstem.blocking.nearest import cosines, fingerprints, nearest_pairs
from kgstem.links.components import components
from kgstem.matching.learners import fit_logistic
from kgstem.matching.selftaught.adaptation import Adaptation, ChannelModel
from kgstem.matching.selftaught.bags import Bags, build_bags
from kgstem.matching.selftaught.channels import Channel, Traits, find_traits, pair_paths
from kgstem.matching.selftaught.features.pairs import NAME_ROLES, PairComparer, regression_inputs
from kgstem.matching.selftaught.features.paths import LEVELS, PathComparer, PathComparison
from kgstem.matching.selftaught.prior import Prior
from kgstem.matching.selftaught.rivals import Graph
from kgstem.matching.selftaught.values import ANCHORS, Described

MAX_PAIRS = 40_000
"""A larger job is taught by a sample."""
ENOUGH_MATCHES = 15
"""Fewer likely matches than this say less about the paths than the most similar pairs do."""
USUAL_LEVELS = np.array([0.08, 0.05, 0.07, 0.1, 0.15, 0.55])
"""How alike the values of a match are on a channel, before the job says otherwise."""
PRIOR_MATCHES = 5
"""What is expected of any job counts as this many matches."""


@dataclass
class Teacher:
    bags: Bags
    graph: Graph
    cosines: np.ndarray
    sampled: np.ndarray
    """The entities all of whose candidates are in the graph."""
    comparers: dict[Channel, PathComparer] = field(default_factory=dict)

    @classmethod
    def of(cls, bags: Bags, pairs: Pairs, cardinality: str) -> "Teacher":
        similar, sampled = cosines(bags.vectors, pairs.left, pairs.right), np.ones(bags.size, bool)
        linking = bags.is_target is not None
        if len(pairs) > MAX_PAIRS:
            sampled = _sample(bags, Graph(pairs, bags.size, linking, cardinality), similar)
            kept = sampled[pairs.left] | sampled[pairs.right]
            pairs, similar = pairs[kept], similar[kept]
        return cls(bags, Graph(pairs, bags.size, linking, cardinality), similar, sampled)

    def teach(self, prior: Prior) -> Adaptation:
        adaptation = self.learn(self.guess(), regress=False)
        log_odds = prior.first.log_odds(self.features(adaptation))
        return self.learn(prior.first.scores(self.graph, log_odds))

    def guess(self) -> np.ndarray:
        """Each pair's chance by its cosine alone: it is high, and about the best that either entity has."""
        best = self.graph.best(self.cosines)
        rival = best.max(axis=0) if self.graph.linking else best.min(axis=0)
        leads = np.clip((self.cosines / np.maximum(rival, 1e-6) - 0.8) / 0.2, 0, 1) ** (4 if self.graph.linking else 1)
        return leads * np.clip(self.cosines / 0.6, 0, 1) ** 2

    def features(self, adaptation: Adaptation) -> dict[str, np.ndarray]:
        comparer, pairs = self.comparer(adaptation), self.graph.pairs
        parts = [comparer.compare(pairs.left[part], pairs.right[part]) for part in slices(len(pairs), 20_000)]
        return {name: np.concatenate([part[name] for part in parts], dtype=np.float32) for name in parts[0]}

    def comparer(self, adaptation: Adaptation) -> PairComparer:
        return PairComparer(self.bags, adaptation, self.comparers)

    def channels(self, chances: np.ndarray) -> dict[Channel, float]:
        likely = np.flatnonzero(chances >= 0.5)
        if len(likely) < ENOUGH_MATCHES:
            likely = np.argsort(-self.guess(), kind="stable")[:ENOUGH_MATCHES]
        likely = likely[np.argsort(self.cosines[likely], kind="stable")]
        return pair_paths(self.bags, self.graph.pairs.left[likely], self.graph.pairs.right[likely])

    def learn(self, chances: np.ndarray, regress: bool = True) -> Adaptation:
        """From each pair's chance of being a match."""
        bags, pairs = self.bags, self.graph.pairs
        # The many pairs of a large cluster say no more than its entities do.
        partners = self.graph.totals(chances)
        worth = self.sampled[pairs.left] * 0.5 + self.sampled[pairs.right] * 0.5
        matches = chances * worth / np.maximum(partners[self.graph.ends].mean(axis=0), 1)
        others = (1 - chances) * worth

        channels = list(self.channels(chances))
        for channel in channels:
            if channel not in self.comparers:
                self.comparers[channel] = PathComparer(bags, channel, find_traits(bags, channel))
        compared = [self.comparers[channel].compare(pairs.left, pairs.right) for channel in channels]
        weights = _regress(compared, self.cosines, chances, worth) if regress else np.zeros(2 + 4 * len(channels))
        models = [
            _channel_model(channel, self.comparers[channel].traits, found, matches, others, own)
            for channel, found, own in zip(channels, compared, weights[2:].reshape(-1, 4), strict=True)
        ]
        reliability = _reliability(bags, pairs, matches)
        return Adaptation(bags.vocabulary, reliability, models, _names(models), weights[:2], self._summary(matches))

    def _summary(self, matches: np.ndarray) -> dict[str, float]:
        crowding = self.graph.totals(self.cosines**2)[self.sampled]
        return {
            "linking": float(self.graph.linking),
            "size": min(self.bags.vocabulary.rarest, 8),
            "cosine of matches": float(
                (matches @ self.cosines + PRIOR_MATCHES * 0.7) / (matches.sum() + PRIOR_MATCHES)
            ),
            "crowding": float(np.log(crowding.mean() + 0.5)),
        }


def guess_channels(described: Described) -> dict[Channel, float]:
    """The channels that agree in the most similar pairs, with their mean similarity."""
    bags = build_bags(described.naming(ANCHORS.to_frame()))
    teacher = Teacher.of(bags, nearest_pairs(bags.vectors, bags.is_target).pairs, "n:m")
    return teacher.channels(teacher.guess())


def _sample(bags: Bags, graph: Graph, similar: np.ndarray) -> np.ndarray:
    """Entities at random, each with those that are nearest to it, so that matches and their rivals stay together."""
    nearest = graph.pairs[similar >= graph.best(similar).min(axis=0)]
    group = components(bags.size, nearest.left, nearest.right)
    lots = np.bincount(group, fingerprints(bags.vectors))[group] % 2**32 / 2**32
    return lots <= np.quantile(np.minimum(lots[graph.pairs.left], lots[graph.pairs.right]), MAX_PAIRS / len(similar))


def _channel_model(
    channel: Channel,
    traits: Traits,
    found: PathComparison,
    matches: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
) -> ChannelModel:
    matches, others = matches[found.places], others[found.places]
    agreement = (matches @ found.similarity + PRIOR_MATCHES * 0.8) / (matches.sum() + PRIOR_MATCHES)
    counts = [
        np.bincount(found.level, own, len(LEVELS) + 1) + PRIOR_MATCHES * usual
        for own, usual in ((matches, USUAL_LEVELS), (others, USUAL_LEVELS[::-1]))
    ]
    in_matches, in_others = (np.log(count / count.sum() + 0.002) for count in counts)
    return ChannelModel(channel, traits, float(agreement), in_matches, in_others, weights)


def _names(models: list[ChannelModel]) -> list[int]:
    """No two have a path in common."""
    chosen: list[int] = []
    for place in np.argsort([-m.traits.name_likeness * m.agreement for m in models], kind="stable").tolist():
        own, taken = models[place].channel, [models[other].channel for other in chosen]
        if models[place].traits.name_likeness > 0.02 and not any(
            own.source == c.source or own.target == c.target for c in taken
        ):
            chosen.append(place)
    return chosen[: len(NAME_ROLES)]


def _regress(compared: list[PathComparison], similar: np.ndarray, chances: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The losers are mostly siblings of the winners, so the weights learn what tells siblings apart."""
    inputs = np.zeros((len(chances), 2 + 4 * len(compared)))
    inputs[:, 0], inputs[:, 1] = 1, similar
    for number, found in enumerate(compared):
        inputs[found.places, 2 + 4 * number : 6 + 4 * number] = regression_inputs(found)
    prior, lower = np.zeros((2, inputs.shape[1]))
    prior[:2], lower[0] = (-5, 8), -np.inf
    penalty = 0.3 * max(1, worth.sum() / 4000)
    return fit_logistic(inputs, chances, worth, penalty=penalty, prior=prior, lower=lower, steps=40)


def _reliability(bags: Bags, pairs: Pairs, matches: np.ndarray) -> np.ndarray:
    likely = np.flatnonzero(matches > 0.01)
    left, right = bags.vectors[pairs.left[likely]].sign(), bags.vectors[pairs.right[likely]].sign()
    both, either = 2 * matches[likely] @ (left * right), matches[likely] @ (left + right)
    usual = (np.bincount(bags.kinds, both, 7) + PRIOR_MATCHES * 0.7) / (
        np.bincount(bags.kinds, either, 7) + PRIOR_MATCHES
    )
    reliability = (both + 3 * usual[bags.kinds]) / (either + 3)
    return np.append(reliability, usual[0]).clip(0.02, 0.98).astype(np.float32)
