"""JSON files and JSON lines as Python values."""

import gc
import json
import re
from typing import Any

from kgstem.errors import KgstemError
from kgstem.options import ReadOptions
from kgstem.sources.limits import too_deep
from kgstem.sources.source import File

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]..")
_ESCAPES = re.compile(rf"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|{_SURROGATE.pattern}")
"""Feeds that shorten a text may leave half of an emoji, which is no character."""


def json_text(file: File, options: ReadOptions) -> str:
    """Objects on lines of their own are a list."""
    text = file.text(options).replace("\x1e", "")  # The mark before each line of a GeoJSON sequence.
    text = _ESCAPES.sub(lambda found: found[1] or r"\ufffd", text) if _SURROGATE.search(text) else text
    if re.match(r"\s*\{.*\}\s*\n\s*\{", text):
        return "[" + re.sub(r"\}(?=[ \t\r]*\n\s*\{)", "},", text) + "]"
    return text


def parse_json(text: str, file: File) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # It would go through the growing document again and again.
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise KgstemError(f"{file}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except RecursionError as error:
        raise too_deep(file) from error
    except ValueError as error:
        raise KgstemError(f"{file} has a number that is too long to read.") from error
    finally:
        if collecting:
            gc.enable()
