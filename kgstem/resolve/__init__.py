"""Resolution: scored pairs in, safe clusters and links out."""

from kgstem.resolve.assignment import CARDINALITIES
from kgstem.resolve.constraints import Constraints
from kgstem.resolve.resolution import Outcome, Policy, Resolution, resolve

__all__ = ["CARDINALITIES", "Constraints", "Outcome", "Policy", "Resolution", "resolve"]
