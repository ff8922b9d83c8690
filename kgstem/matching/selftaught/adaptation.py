"""What the matcher learns of one job from its likely matches, as plain data."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kgstem.matching.selftaught.bags import Vocabulary
from kgstem.matching.selftaught.channels import Channel, Traits
from kgstem.matching.selftaught.values import ANCHORS


@dataclass(frozen=True)
class ChannelModel:
    channel: Channel
    traits: Traits
    agreement: float
    """The mean similarity in matches."""
    in_matches: np.ndarray
    in_others: np.ndarray
    """The log of each level's share of the matches, and of the other candidates."""
    weights: np.ndarray
    """Of the channel's inputs, in the regression that the job's own links taught."""


@dataclass(frozen=True)
class Adaptation:
    vocabulary: Vocabulary
    reliability: np.ndarray
    """For each term of the vocabulary and then for any other, the chance that a match has it too."""
    channels: list[ChannelModel]
    names: list[int]
    """The channels that are most like names, best first."""
    weights: np.ndarray
    """The regression's intercept, and its weight of the cosine."""
    summary: dict[str, float]
    """Figures on the job as a whole, such as the mean cosine of its matches."""
    anchors: pl.DataFrame = field(default_factory=ANCHORS.to_frame)
