"""Finding and loading a mapping."""

import json
import os
from pathlib import Path
from typing import Any

from kgstem import files
from kgstem.errors import KgstemError
from kgstem.mapping.build import Builder, Choices
from kgstem.mapping.document import YamlDocument
from kgstem.mapping.model import Mapping
from kgstem.mapping.names import suggest

VERSION = 1
MappingLike = files.FilePath | dict[str, Any] | Mapping
Prefixes = dict[str, str] | None


def load_mapping(mapping: MappingLike, choices: Choices | None = None, prefixes: Prefixes = None) -> Mapping:
    """Load a built-in mapping by name, a YAML file, or the same keys as a dict.

    `choices` holds the valid names for the keys `kind`, `cleaners`, `comparator` and `domain`. `prefixes`, such as
    those of the sources' files, serve where a prefix is neither built in nor declared.
    """
    if isinstance(mapping, Mapping):
        return mapping
    if isinstance(mapping, dict):
        return parse_mapping(json.dumps(mapping, ensure_ascii=False, default=str), None, choices, prefixes)
    if not isinstance(mapping, str | os.PathLike):
        raise KgstemError(f"A mapping is a name, a file or a dict, not {type(mapping).__name__}.")
    built_in = built_in_mappings()
    if mapping in built_in:
        # Ours are checked by the tests, which spares each run the import of pydantic.
        text = files.read_text(built_in[str(mapping)])
        return _build(YamlDocument(text, str(mapping)), str(mapping), text, choices, prefixes)
    if not Path(mapping).exists():
        advice = suggest(str(mapping), built_in)
        raise KgstemError(f"No mapping `{mapping}`.{advice} Give a YAML file or one of: {', '.join(built_in)}.")
    return parse_mapping(files.read_text(mapping), str(mapping), choices, prefixes)


def parse_mapping(
    text: str, origin: str | None = None, choices: Choices | None = None, prefixes: Prefixes = None
) -> Mapping:
    """A mapping from its YAML. `origin` is the file that messages name."""
    from kgstem.mapping.schema import check_shape

    document = YamlDocument(text, origin)
    version = str(document.content.get("version", VERSION))
    if version.isdecimal() and int(version) > VERSION:
        raise KgstemError(f"{origin or 'The mapping'} has version {version}; this kgstem reads {VERSION}. Upgrade it.")
    check_shape(document)
    return _build(document, Path(origin or "mapping").stem, text, choices, prefixes)


def _build(document: YamlDocument, name: str, text: str, choices: Choices | None, prefixes: Prefixes) -> Mapping:
    parent = None
    if (extended := document.content.get("extends")) in built_in_mappings():
        parent = load_mapping(extended)
    elif extended:
        document.report(("extends",), f"Expected a built-in mapping: {', '.join(built_in_mappings())}.")
    mapping = Builder(document, choices or {}, prefixes or {}).mapping(name, text, parent)
    document.raise_problems()
    return mapping


def built_in_mappings() -> dict[str, Path]:
    return {path.stem: path for path in sorted(files.bundled("mappings").glob("*.yaml"))}
