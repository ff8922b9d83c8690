"""Fitting the prior's networks to labelled jobs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgstem.blocking.nearest import nearest_pairs
from kgstem.fields.kind import Evidence
from kgstem.matching.comparison import as_matrix
from kgstem.matching.learners import Classifier, Network
from kgstem.matching.selftaught.adaptation import Adaptation
from kgstem.matching.selftaught.bags import build_bags
from kgstem.matching.selftaught.prior import Scorer
from kgstem.matching.selftaught.rivals import Graph, rivalry
from kgstem.matching.selftaught.teaching import Teacher
from training.general.labelled import LabelledJob

ROWS_PER_WEIGHT = 450
PARTS, EPOCHS, PENALTY = 3, 12, 0.1
_OF_JOBS = r"^job\.(?!linking)|\.(agreement|distinctness)$"
JITTER = 0.35
"""There are far fewer jobs than pairs, so figures on a whole job are blurred by this share of their spread."""


@dataclass(frozen=True)
class MeasuredJob:
    """A job's candidates, with the features that the matcher gives them when it knows no label."""

    name: str
    weight: float
    cardinality: str
    graph: Graph
    labels: np.ndarray
    features: Evidence


class Measurer:
    def __init__(self, job: LabelledJob) -> None:
        bags = build_bags(job.described)
        self.job, self.teacher = job, Teacher.of(bags, nearest_pairs(bags.vectors, bags.is_target).pairs, "n:m")
        self.first = self._measure(self.teacher.learn(self.teacher.guess(), regress=False))

    def final(self, first: Scorer) -> MeasuredJob:
        chances = first.scores(self.first.graph, first.log_odds(self.first.features))
        return self._measure(self.teacher.learn(chances))

    def _measure(self, adaptation: Adaptation) -> MeasuredJob:
        job, graph = self.job, self.teacher.graph
        return MeasuredJob(
            job.name, job.weight, job.cardinality, graph, job.labels(graph.pairs), self.teacher.features(adaptation)
        )


def fit_scorer(jobs: Sequence[MeasuredJob], parts: int = PARTS) -> Scorer:
    """Each member of the pair network leaves out some worlds and tasks, and scores those for the networks of rivals.

    These thus learn how far to trust log-odds on a new sort of data, and when to go by a pair's rivals instead.
    """
    jobs = [job for job in jobs if len(job.labels)]
    part_of = {name: number % parts for number, name in enumerate(dict.fromkeys(job.name for job in jobs))}
    inputs = sorted({name for job in jobs for name in job.features})
    members = []
    for part in range(parts):
        own = [job for job in jobs if part_of[job.name] != part]
        members.append(_fit(own, [job.features for job in own], inputs, hidden=48, members=1))
    scored = [(job, Classifier(inputs, members[part_of[job.name]]).log_odds(job.features)) for job in jobs]
    scored += [
        (replace(job, graph=replace(job.graph, cardinality=job.cardinality)), own)
        for job, own in scored
        if job.cardinality != "n:m"
    ]

    def of_rivals(linking: bool) -> Classifier:
        own = [(job, rivalry(job.graph, log_odds)) for job, log_odds in scored if job.graph.linking == linking]
        names = sorted(own[0][1])
        return Classifier(names, _fit(*zip(*own, strict=True), names, hidden=16, members=3))

    return Scorer(Classifier(inputs, _averaged(members)), of_rivals(True), of_rivals(False))


def _averaged(networks: list[Network]) -> Network:
    """As the members of one network, whose inputs are standardised as the first one's are."""
    mean, scale = networks[0].mean, np.max([network.scale for network in networks], axis=0)
    members = []
    for network in networks:
        ((first, *rest),) = network.members
        weights = first[:-1] * np.divide(network.scale, scale, out=np.zeros_like(scale), where=scale > 0)[:, None]
        bias = first[-1] + ((mean - network.mean) * network.scale) @ first[:-1]
        members.append([np.vstack([weights, bias]), *rest])
    return Network(mean, scale, members)


def _fit(
    jobs: Sequence[MeasuredJob], features: Sequence[Evidence], inputs: list[str], hidden: int, members: int
) -> Network:
    """Pairs are drawn so that each job counts as its weight says. Of the plain non-matches, a few stand for all."""
    chance = np.random.default_rng(0)
    matrices, labels, weights = [], [], []
    for job, own in zip(jobs, features, strict=True):
        is_plain = ~job.labels & (
            own["log-odds"] < -5 if "log-odds" in own else (own["taught"] < -4) | (own["cosine"] < 0.25)
        )
        due, telling = ROWS_PER_WEIGHT * job.weight, np.count_nonzero(~is_plain) + 0.02 * len(is_plain)
        share = min(1, due / telling)
        wanted = np.where(
            is_plain, share * min(1, 0.25 * min(due, 4 * telling) / max(share * is_plain.sum(), 1)), share
        )
        rows = np.flatnonzero(chance.random(len(wanted)) < wanted)
        matrices.append(as_matrix({name: values[rows] for name, values in own.items()}, inputs, len(rows)))
        labels.append(job.labels[rows])
        weights.append(np.minimum(share / wanted[rows], 20) * max(due / telling, 1) ** 0.5)
    matrix, weight = np.vstack(matrices), np.concatenate(weights)
    blurred = [number for number, name in enumerate(inputs) if re.search(_OF_JOBS, name)]
    matrix[:, blurred] += (
        JITTER * np.nanstd(matrix[:, blurred], axis=0) * chance.normal(size=(len(matrix), len(blurred)))
    )
    return Network.fit(matrix, np.concatenate(labels), weight / weight.mean(), (hidden,), members, EPOCHS, PENALTY)
