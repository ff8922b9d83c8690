"""Blocking: entities in, the pairs worth scoring out."""

from kgstem.blocking.index import Candidates, Index, index_keys
from kgstem.blocking.pairs import Pairs

__all__ = ["Candidates", "Index", "Pairs", "index_keys"]
