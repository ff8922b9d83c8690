"""Learners. Each is kept as JSON, and predicts log-odds with NumPy alone."""

from kgstem.matching.learners.classifier import Classifier
from kgstem.matching.learners.logistic import fit_logistic
from kgstem.matching.learners.network import Network, to_lists
from kgstem.matching.learners.trees import Trees

__all__ = ["Classifier", "Network", "Trees", "fit_logistic", "to_lists"]
