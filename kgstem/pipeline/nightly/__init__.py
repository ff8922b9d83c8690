"""`--state FOLDER`: match only what changed since the last run."""

from kgstem.pipeline.nightly.folder import StateFolder
from kgstem.pipeline.nightly.running import run_with_state

__all__ = ["StateFolder", "run_with_state"]
