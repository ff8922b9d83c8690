"""XML files as elements."""

from collections.abc import Iterator
from xml.etree import ElementTree

from kgstem.errors import KgstemError
from kgstem.files import FilePath, reading


def xml_elements(path: FilePath) -> Iterator[ElementTree.Element]:
    """Each element as it ends, so the root comes last. Expat fetches no entity and bounds their expansion."""
    try:
        with reading(path) as stream:
            for _, element in ElementTree.iterparse(stream):
                yield element
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise KgstemError(f"{path} is not well-formed XML: {error}.") from error


def local_tag(name: str) -> str:
    return name.rpartition("}")[2]
