"""The matcher for any kind of entity: it needs no labels and no built-in model. See docs/method-aboxes.md."""

from kgstem.matching.selftaught.model import Model
from kgstem.matching.selftaught.teaching import Taught, guess_channels, teach
from kgstem.matching.selftaught.values import Described, describe_entities

__all__ = ["Described", "Model", "Taught", "describe_entities", "guess_channels", "teach"]
