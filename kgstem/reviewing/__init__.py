"""Active learning on a job's pairs, with no user interface."""

from kgstem.reviewing.background import retraining
from kgstem.reviewing.session import Question, Session, open_session

__all__ = ["Question", "Session", "open_session", "retraining"]
