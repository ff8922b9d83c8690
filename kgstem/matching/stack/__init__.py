"""The stacked matcher that a domain trains on its own roles and evidence."""

from kgstem.matching.stack.bases import Effort
from kgstem.matching.stack.stack import Observed, Stack, unlearned

__all__ = ["Effort", "Observed", "Stack", "unlearned"]
