"""The matcher for any kind of entity, which teaches itself each job. See docs/method.md."""

from kgstem.matching.selftaught.matcher import SelfTaught

__all__ = ["SelfTaught"]
