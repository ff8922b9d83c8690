"""All the features of a pair."""

from collections import Counter

import numpy as np

from kgstem.fields.kind import Evidence
from kgstem.matching.selftaught.adaptation import Adaptation, ChannelModel
from kgstem.matching.selftaught.bags import Bags
from kgstem.matching.selftaught.channels import Channel
from kgstem.matching.selftaught.features.names import Lexemes, NameComparer
from kgstem.matching.selftaught.features.paths import PathComparer, PathComparison
from kgstem.matching.selftaught.features.records import RecordComparer

NAME_ROLES = ("name", "second name")
UBIQUITOUS = 0.15
"""Values this common, against the rarest, cannot disagree in a telling way."""


def regression_inputs(found: PathComparison) -> np.ndarray:
    """Evidence against is negative, and a missing value gives none."""
    return np.column_stack([found.alike, found.alike**2 * found.rarity, found.contained - 1, -found.other_number])


class PairComparer:
    def __init__(self, bags: Bags, adaptation: Adaptation, paths: dict[Channel, PathComparer] | None = None) -> None:
        """`paths` are comparers of these bags that exist already."""
        self.adaptation, models = adaptation, adaptation.channels
        reliability = adaptation.reliability[bags.terms["place"].to_numpy()]
        self.records, lexemes = RecordComparer(bags, reliability), Lexemes(bags)
        self.paths = [(paths or {}).get(m.channel) or PathComparer(bags, m.channel, m.traits) for m in models]
        self.names = [
            NameComparer(bags, models[place].channel, self.records.present, lexemes, reliability)
            for place in adaptation.names
        ]

    def compare(self, a: np.ndarray, b: np.ndarray) -> Evidence:
        """Rows `a` are the source's, in a link job."""
        adaptation = self.adaptation
        found = self.records.compare(a, b)
        found |= _over_channels(adaptation.channels, [comparer.compare(a, b) for comparer in self.paths], len(a))
        found["taught"] = np.clip(
            found["taught"] + adaptation.weights[0] + adaptation.weights[1] * found["cosine"], -12, 12
        )
        found["cosine, against matches"] = found["cosine"] - adaptation.summary["cosine of matches"]
        for role in NAME_ROLES[len(self.names) :]:
            found[f"{role}.present"] = np.zeros(len(a))
        for role, comparer, place in zip(NAME_ROLES, self.names, adaptation.names, strict=False):
            found |= {f"{role}.{name}": values for name, values in comparer.compare(a, b).items()}
            found[f"{role}.agreement"] = np.full(len(a), adaptation.channels[place].agreement)
            found[f"{role}.distinctness"] = np.full(
                len(a), -np.log(1.005 - adaptation.channels[place].traits.distinctness)
            )
        return found | {f"job.{name}": np.full(len(a), value) for name, value in adaptation.summary.items()}

    def parts(self, a: np.ndarray, b: np.ndarray) -> dict[str, float]:
        """What the job's regression gives one pair for each channel, but for those that give nothing."""
        parts = {
            model.channel.title: float((regression_inputs(comparer.compare(a, b)) @ model.weights).sum())
            for model, comparer in zip(self.adaptation.channels, self.paths, strict=True)
        }
        return {title: part for title, part in parts.items() if part}


def _over_channels(models: list[ChannelModel], comparisons: list[PathComparison], size: int) -> Evidence:
    # A path that is in several channels would otherwise vote several times.
    sources, targets = Counter(m.channel.source for m in models), Counter(m.channel.target for m in models)
    sums: dict[str, np.ndarray] = {name: np.zeros(size, np.float32) for name in _SUMS}
    peaks: dict[str, np.ndarray] = {name: np.zeros(size, np.float32) for name in _PEAKS}
    possible = 1e-3
    for model, found in zip(models, comparisons, strict=True):
        share = (sources[model.channel.source] * targets[model.channel.target]) ** -0.5
        similarity, level, vote = found.similarity, found.level, (model.agreement * share) ** 0.5
        weight, votes = vote * np.sqrt(found.rarity), vote * (found.rarity > UBIQUITOUS)
        ratio, unusual = (model.in_matches - model.in_others)[level], (model.in_matches.max() - model.in_matches)[level]
        differs = found.brief * (1 - found.contained)
        possible += vote
        added = (
            weight * similarity,
            weight,
            votes * np.maximum(1 - 2 * similarity, 0),
            votes,
            share * found.rarity * similarity**2,
            share * np.maximum(ratio, 0),
            share * np.maximum(-ratio, 0),
            share * unusual,
            share * (found.contained > 0.97) * (found.rarity > UBIQUITOUS),
            regression_inputs(found) @ model.weights,
        )
        highest = (
            differs * model.agreement**0.5 * model.traits.distinctness,
            differs * model.agreement**2,
            found.brief * found.other_number * model.agreement,
            unusual,
            np.log1p(np.minimum(found.years_apart, 100)) * model.agreement**2,
            found.alike**2 * found.rarity * model.traits.distinctness,
            (1 - found.alike) * model.traits.measured,
            found.alike * model.traits.measured,
        )
        for total, values in zip(sums.values(), added, strict=True):
            total[found.places] += values
        for peak, values in zip(peaks.values(), highest, strict=True):
            peak[found.places] = np.maximum(peak[found.places], values)
    agreed, compared, against, voted, taught = (
        sums.pop(name) for name in ("agreed", "compared", "against", "voted", "taught")
    )
    return {
        "agreement of the paths": agreed / (compared + 0.05),
        "paths that disagree": np.divide(against, voted, out=np.ones(size, np.float32), where=voted > 0),
        "paths compared": np.log1p(voted),
        "share of paths compared": voted / possible,
        "taught": taught,
        **{name: np.log1p(total) for name, total in sums.items()},
        **peaks,
    }


_SUMS = (
    "agreed",
    "compared",
    "against",
    "voted",
    "rare values that agree",
    "levels for",
    "levels against",
    "levels unusual in matches",
    "paths that are equal",
    "taught",
)
_PEAKS = (
    "a key that disagrees",
    "a reliable path that disagrees",
    "another number on a path",
    "the most unusual level",
    "years apart",
    "a key that agrees",
    "quantities apart",
    "quantities close",
)
