"""Learning from labels, on top of any matcher."""

from kgstem.matching.tuning.tuned import Tuned

__all__ = ["Tuned"]
