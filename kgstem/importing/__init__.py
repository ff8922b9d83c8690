"""Duke and Silk configurations as mappings. Nothing that a configuration names is opened or contacted."""

from pathlib import Path

from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.importing import duke, silk
from kgstem.importing.draft import Conversion, ImportedMapping
from kgstem.links.elements import local_tag, read_xml

__all__ = ["Conversion", "convert"]


def convert(path: FilePath, interlink: str | None = None) -> Conversion:
    root, draft = read_xml(path), ImportedMapping(str(path))
    for element in root.iter():
        element.tag = local_tag(element.tag)
    if root.tag == "duke":
        duke.read(root, draft)
    elif root.tag in ("Silk", "Interlink"):
        silk.read(root, draft, interlink)
    else:
        raise KgstemError(f"{path} starts with <{root.tag}>: expected a <duke> or <Silk> configuration.")
    if not draft.sides or not draft.sides[0].fields:
        raise KgstemError(" ".join([f"{path} compares nothing that a mapping can express.", *draft.dropped]))
    return draft.finish(Path(path).name)
