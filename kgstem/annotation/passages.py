"""Long documents are annotated a passage at a time, which keeps the context local and the cost linear."""

import re
from collections.abc import Iterator

PASSAGE_CHARACTERS = 4000
_CUTS = [re.compile(rf"(?s).*{end}") for end in (r"\n\s*\n", r"(?:\w\w\w\w[.!?]\s|[。！？])", r"\n", r"\s")]


def passage_spans(text: str, length: int = PASSAGE_CHARACTERS) -> Iterator[tuple[int, int]]:
    """Cut after a paragraph if possible, else after a sentence, a line or a word."""
    start = 0
    while len(text) - start > length:
        limit = start + length
        cuts = (cut.match(text, limit - length // 2, limit) for cut in _CUTS)
        end = next((cut.end() for cut in cuts if cut), limit)
        yield start, end
        start = end
    yield start, len(text)
