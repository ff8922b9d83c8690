"""What RDF/XML must pass before it is parsed: well formed, not too deep, and with no entity that reaches outside."""

import re
from typing import IO, Any, NoReturn
from xml.parsers import expat

from kgstem.errors import KgstemError
from kgstem.sources.limits import MAX_NESTING
from kgstem.sources.source import File

MAX_ENTITY_LENGTH = 1_000
_DECLARATION = r"""\A(<\?xml[^>]*?)\sencoding\s*=\s*["']([\w.:-]+)["']"""


def declared_encoding(start: bytes) -> str | None:
    """If it is not UTF-8, which is all that the RDF parser reads."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    declared = re.match(_DECLARATION, start.decode("latin-1"))
    return declared[2] if declared and declared[2].lower() not in ("utf-8", "utf8") else None


def undeclared(text: str) -> str:
    return re.sub(_DECLARATION, r"\1", text, count=1)


def check(path: File, stream: IO[bytes]) -> None:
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
    try:
        while piece := stream.read(1 << 20):
            parser.Parse(piece)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise KgstemError(f"{path}, line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}") from error
