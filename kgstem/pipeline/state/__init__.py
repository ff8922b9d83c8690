"""`--state FOLDER`: cluster numbers that last, and the count of what changed since the last run."""

from kgstem.pipeline.state.folder import StateFolder
from kgstem.pipeline.state.running import record_run

__all__ = ["StateFolder", "record_run"]
