from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import Output, Source, mapping_option, shared_by, with_options
from kgstem.cli.terminal import tell


@with_options(shared_by("categories"))
def command(
    source: Source,
    pivot: Annotated[str | None, Option(help="The pivot SKOS thesaurus.", metavar="FILE")] = None,
    alignment: Annotated[
        list[str] | None, Option(help="SKOS matches, or a table of two columns; repeatable.", metavar="FILE")
    ] = None,
    mapping: Annotated[
        str | None, mapping_option("Says where the categories are. Default: as for places and events.")
    ] = None,
    output: Output = None,
    proposals: Annotated[Path | None, Option(help="Write proposed matches to this .ttl file.", metavar="FILE")] = None,
    broader: Annotated[bool, Option("--broader", help="Also write each concept's ancestors.")] = False,
    with_source: Annotated[bool, Option("--with-source", help="Also write the source, ready for matching.")] = False,
    predicate: Annotated[str, Option(help="From an entity to its pivot concept.", metavar="IRI")] = "schema:category",
    **options: Any,
) -> None:
    """Give entities the categories of a pivot thesaurus, and propose matches for those not aligned."""
    from kgstem.verbs.categories import categories

    result = categories(
        source,
        alignment=alignment,
        pivot=pivot,
        mapping=mapping,
        output=output,
        proposals=proposals,
        broader=broader,
        with_source=with_source,
        predicate=predicate,
        **options,
    )
    if output is None:
        result.write(None)
    tell(result)
