"""What RDF/XML must pass before it is parsed: well formed, not too deep, and with no entity that reaches outside."""

import re
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.sources.limits import MAX_NESTING

MAX_ENTITY_LENGTH = 1_000


def check(path: Path) -> None:
    """expat gives the line of a fault and notices a file that is cut short; the RDF parser does neither."""
    parser = expat.ParserCreate()
    lengths: dict[str, int] = {}
    depth = 0

    def refuse(problem: str) -> NoReturn:
        raise KgstemError(f"{path}, line {parser.CurrentLineNumber}: {problem}")

    def declare(name: str, _is_parameter: bool, value: str | None, *_: Any) -> None:
        if value is None:
            refuse(f"the XML entity `{name}` is external, and is never fetched. Write its text in the file.")
        lengths[name] = len(value) + sum(lengths.get(inner, 0) for inner in re.findall(r"&([^&;]+);", value))
        if lengths[name] > MAX_ENTITY_LENGTH:
            refuse(f"the XML entity `{name}` is longer than {MAX_ENTITY_LENGTH:,} characters, which is the limit.")

    def enter(*_: Any) -> None:
        nonlocal depth
        depth += 1
        if depth > 2 * MAX_NESTING:  # A node and its property are two elements.
            refuse(f"nested more than {MAX_NESTING} deep, which is the limit.")

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler, parser.StartElementHandler, parser.EndElementHandler = declare, enter, leave
    parser.ordered_attributes = True
    with files.reading(path) as stream:
        try:
            while piece := stream.read(1 << 20):
                parser.Parse(piece)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise KgstemError(f"{path}, line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}") from error
