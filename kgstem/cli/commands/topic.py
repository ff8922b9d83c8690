from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kgstem import KgstemError
from kgstem.cli.options import Source, mapping_option, output_option, shared_by, with_options


@with_options(shared_by("topic"))
def command(
    kb: Source,
    output: Annotated[Path, output_option("Where the model goes.", metavar="MODEL")],
    more_docs: Annotated[list[str] | None, Argument(help="Further files after --docs.", metavar="files")] = None,
    mapping: Annotated[str | None, mapping_option("A YAML file. Default: topic.")] = None,
    anchors: Annotated[Path | None, Option(help="A TSV of surface form, IRI and count.", metavar="FILE")] = None,
    root: Annotated[
        list[str] | None, Option(help="A root category's IRI or name; repeatable.", metavar="CATEGORY")
    ] = None,
    docs: Annotated[list[str] | None, Option(help="Your documents: files or folders.", metavar="FILES")] = None,
    gold: Annotated[Path | None, Option(help="Annotations or judgements to learn from.", metavar="FILE")] = None,
    filters: Annotated[
        list[str] | None,
        Option("--filter", help="category, cosine, kl or js; repeatable. Default: all with an input.", metavar="NAME"),
    ] = None,
    depth: Annotated[int | None, Option(help="The most steps from a root. Default: 3.", metavar="N")] = None,
    min_cosine: Annotated[float | None, Option(help="The cosine filter's threshold.", metavar="X")] = None,
    max_divergence: Annotated[float | None, Option(help="The kl or js filter's threshold.", metavar="X")] = None,
    size: Annotated[int | None, Option(help="Find thresholds that keep about this many entities.", metavar="N")] = None,
    prior: Annotated[bool, Option("--prior", help="Keep every entity, and count the topic as evidence.")] = False,
    method: Annotated[
        str | None,
        Option(help="Default: learned if the KB has enough links, else names.", metavar="learned|tagme|names"),
    ] = None,
    export: Annotated[
        Path | None, Option(help="Write the topical KB to this .nt or .ttl file.", metavar="FILE")
    ] = None,
    plots: Annotated[Path | None, Option(help="Plot the scores in this .svg or .html file.", metavar="FILE")] = None,
    **options: Any,
) -> None:
    """Build a model that links text to a knowledge base, or to one topic of it."""
    from kgstem.verbs.topic import topic

    # The shell turns `--docs *.txt` into one value and further arguments.
    if more_docs and not docs:
        raise KgstemError(f"Unexpected argument {more_docs[0]}. Give one source; a folder may hold several files.")
    topic(
        kb,
        mapping=mapping,
        root=root or (),
        docs=[*docs, *(more_docs or ())] if docs else None,
        gold=gold,
        anchors=anchors,
        filters=filters or (),
        depth=depth,
        min_cosine=min_cosine,
        max_divergence=max_divergence,
        size=size,
        prior=prior,
        method=method,
        output=output,
        export=export,
        plots=plots,
        **options,
    )
