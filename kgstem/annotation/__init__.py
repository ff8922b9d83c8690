"""Linking text to the entities of a knowledge base."""

from kgstem.files import plain_name


def holds_annotations(path: object) -> bool:
    """Whether this names a JSON lines file, which is how documents, annotations and judgements are kept."""
    return plain_name(str(path)).endswith((".jsonl", ".ndjson"))
