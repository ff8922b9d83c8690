"""Matchers: pairs in, probabilities out. These names are public, for those who write a matcher of their own."""

from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Examples, Matcher

__all__ = ["Comparison", "Examples", "Matcher"]
