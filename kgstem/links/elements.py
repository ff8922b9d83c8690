"""XML files as elements."""

from xml.etree import ElementTree

from kgstem.errors import KgstemError
from kgstem.files import FilePath, reading


def read_xml(path: FilePath) -> ElementTree.Element:
    """Expat fetches no entity and bounds their expansion."""
    try:
        with reading(path) as stream:
            return ElementTree.parse(stream).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise KgstemError(f"{path} is not well-formed XML: {error}.") from error


def local_tag(name: str) -> str:
    return name.rpartition("}")[2]
