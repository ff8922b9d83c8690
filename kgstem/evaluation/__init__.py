"""How good links are, measured against labelled pairs."""

from kgstem.evaluation.measures import Counts, Evaluation, score_links, wilson_interval

__all__ = ["Counts", "Evaluation", "score_links", "wilson_interval"]
