"""One module per file format.

Each has `read(path) -> Links`, whose frame is STATEMENTS, and `write(links, stream)`.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from kgstem.files import FilePath, plain_name


@dataclass(frozen=True)
class Format:
    module_name: str
    needs_iris: bool = True
    writable: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")


FORMATS = {
    ".nt": Format("ntriples"),
    ".ttl": Format("turtle"),
    ".csv": Format("table", needs_iris=False),
    ".rdf": Format("alignment"),
    ".sssom.tsv": Format("sssom"),
    ".tsv": Format("table", writable=False),
    **dict.fromkeys([".xml", ".owl"], Format("alignment", writable=False)),
    **dict.fromkeys([".nq", ".trig", ".n3", ".jsonld"], Format("turtle", writable=False)),
}
"""The first ending that fits wins."""


def format_of(path: FilePath) -> Format | None:
    name = plain_name(path)
    return next((found for ending, found in FORMATS.items() if name.endswith(ending)), None)
