"""Save a source's entities, to match them later without reading the source again."""

from typing import Unpack

from kgstem import progress, sources
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.inference import infer_mapping
from kgstem.mapping import MappingLike, load_mapping
from kgstem.options import ReadOptions, SourceLike
from kgstem.pipeline.settings import CHOICES
from kgstem.sources.extracts import check_extract_path, write_extract


@verb
def extract(
    source: SourceLike,
    output: FilePath,
    mapping: MappingLike | None = None,
    *,
    side: str = "source",
    **options: Unpack[ReadOptions],
) -> sources.Records:
    """Write what the mapping reads to a Parquet file, which is itself a source, and return it.

    `side="target"` reads with the mapping's `target`. The file appears whole or not at all.
    """
    if side not in ("source", "target"):
        raise KgstemError(f"--side is source or target, not `{side}`.")
    check_extract_path(output)
    opened = sources.open_source(source, options)
    if mapping is None:
        chosen = infer_mapping([opened], options)
    else:
        chosen = load_mapping(mapping, CHOICES, sources.declared_prefixes([opened]))
    with progress.stage("Reading"):
        records = sources.read(opened, getattr(chosen, side), options)
    write_extract(records, getattr(chosen, side), chosen.text, output)
    return records
