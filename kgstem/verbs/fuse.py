"""Write the clean knowledge base: one entity per cluster."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from kgstem import progress, sources
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.files import FilePath
from kgstem.fusing import graphs, tables
from kgstem.fusing.clusters import Request
from kgstem.links import LinksLike, as_links
from kgstem.links.model import PAIR
from kgstem.links.relations import IDENTITY_PREDICATES
from kgstem.mapping import MappingLike, load_mapping
from kgstem.options import ReadOptions, SourceLike, for_source
from kgstem.pipeline.settings import CHOICES
from kgstem.rdf.triples import check_rdf_output
from kgstem.sources.selection import listed


@verb
def fuse(
    source: SourceLike,
    target: SourceLike | None = None,
    *,
    links: LinksLike | Sequence[LinksLike],
    output: FilePath | None = None,
    mapping: MappingLike | None = None,
    rules: dict[str, str] | None = None,
    prefer: str | Sequence[str] = (),
    previous: FilePath | None = None,
    origins: FilePath | None = None,
    **options: Unpack[ReadOptions],
) -> graphs.FusedGraph | tables.FusedTable:
    """Merge each cluster of `links` into one entity, and write the result to `output` if given.

    `rules` maps a field or a property to `preferred`, `most-common`, `longest` or `all`. `prefer` lists publishers,
    best first. The IRIs in an existing `output` are kept, or those in `previous`. `origins` is a file for the values'
    origins, which otherwise go into the output. The sources are never changed.
    """
    link_sets: list[Any] = list(links) if isinstance(links, list | tuple) else [links]
    given = [found for found in (source, target) if found is not None]
    opened = [sources.open_source(own, for_source(options, n)) for n, own in enumerate(sources.flattened(given))]
    is_table = all(own.is_table for own in opened)
    for path in (output, origins):
        (tables.check_table_output if is_table else check_rdf_output)(path)
    prefixes = sources.declared_prefixes(opened)
    mappings = [load_mapping(name, CHOICES, prefixes) for name in ([mapping] if mapping else ["event", "place"])]
    earlier = _chosen_before(tables.chosen_before if is_table else graphs.chosen_before, previous, output)
    request = Request(pl.concat(map(_identities, link_sets)), rules or {}, listed(prefer), earlier)
    fused = (
        tables.fuse_table(sources.open_source(opened, options), mappings, request, options)
        if is_table
        else graphs.fuse_graphs(opened, mappings, request, options)
    )
    fused = replace(fused, skipped=dict(sum(map(Counter, (own.passed_over() for own in opened)), Counter())))
    if output is not None:
        fused.write(output, origins)
    return fused


def _chosen_before(
    read: Callable[[FilePath], pl.Series], previous: FilePath | None, output: FilePath | None
) -> pl.Series:
    if previous:
        return read(previous)
    if output and Path(output).exists() and Path(output).stat().st_size:
        try:
            return read(output)
        except KgstemError:
            progress.note(f"{output} is no earlier output, so none of its IRIs are kept.")
    return pl.Series(dtype=pl.String)


def _identities(given: LinksLike) -> pl.DataFrame:
    links = as_links(given)
    if links.predicate not in IDENTITY_PREDICATES:
        name = given if isinstance(given, str | PathLike) else "The link set"
        raise KgstemError(
            f"{name} links by {links.predicate}, which does not say that two things are one. Fuse owl:sameAs links."
        )
    return links.frame.select(PAIR)
