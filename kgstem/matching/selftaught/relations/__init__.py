"""Aligning two graphs through their relations: linked neighbours propose pairs, and support or doubt them."""

from kgstem.matching.selftaught.relations.propagation import follow_relations

__all__ = ["follow_relations"]
