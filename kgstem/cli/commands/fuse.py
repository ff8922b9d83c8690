from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kgstem.cli.options import Output, Sources, mapping_option, shared_by, with_options
from kgstem.cli.terminal import tell
from kgstem.errors import KgstemError


@with_options(shared_by("fuse"))
def command(
    sources: Sources,
    links: Annotated[list[Path], Option(help="A link file in any format; repeatable.", metavar="FILE")],
    output: Output = None,
    mapping: Annotated[str | None, mapping_option("Names the fields. Default: place and event.")] = None,
    rule: Annotated[
        list[str] | None, Option(help="preferred, most-common, longest or all; repeatable.", metavar="FIELD=RULE")
    ] = None,
    prefer: Annotated[
        list[str] | None, Option(help="A publisher to trust; repeatable, best first.", metavar="PUBLISHER")
    ] = None,
    previous: Annotated[
        Path | None, Option(help="Keep the IRIs in this file. Default: the output.", metavar="FILE")
    ] = None,
    origins: Annotated[
        Path | None, Option(help="Write the values' origins here, not in the output.", metavar="FILE")
    ] = None,
    **options: Any,
) -> None:
    """Write the clean knowledge base: one entity per cluster, with references rewritten."""
    from kgstem.verbs.fuse import fuse

    rules = {}
    for text in rule or ():
        name, _, rules[name.strip()] = text.rpartition("=")
        if not name:
            raise KgstemError(f"--rule {text}: write FIELD=RULE, such as label=longest.")
    fused = fuse(
        sources,
        links=links,
        output=output,
        mapping=mapping,
        rules=rules,
        prefer=prefer or (),
        previous=previous,
        origins=origins,
        **options,
    )
    if output is None:
        fused.write(None, origins)
    tell(fused)
