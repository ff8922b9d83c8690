from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import MappingName, Source, output_option, shared_by, with_options
from kgstem.cli.terminal import tell


@with_options(shared_by("extract"))
def command(
    source: Source,
    output: Annotated[Path, output_option("The Parquet file to write.")],
    mapping: MappingName = None,
    side: Annotated[str, Option(help="Which side of the mapping to read with.", metavar="source|target")] = "source",
    **options: Any,
) -> None:
    """Save a source's entities as Parquet, for use as a source."""
    from kgstem.verbs.extract import extract

    records = extract(source, output, mapping, side=side, **options)
    tell(f"Saved {len(records.ids):,} entities to {output}.")
    tell("With a value: " + ", ".join(f"{name} {table['row'].n_unique():,}" for name, table in records.values.items()))
    for cause, count in records.skipped.items():
        tell(f"Skipped {cause}: {count:,}")
