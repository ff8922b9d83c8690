"""What a store records of the links that kgstem published, and how readers leave those links out."""

from collections.abc import Iterable
from urllib.parse import quote, unquote

import polars as pl

from kgstem.errors import KgstemError
from kgstem.rdf.terms import iri
from kgstem.sparql.paging import Select, select_all
from kgstem.sparql.store import Store
from kgstem.sparql.terms import union
from kgstem.vocabulary import PREFIXES

VERSION = 1
KGSTEM = "urn:kgstem:"
COMPANION = KGSTEM + "links:"
"""Starts the IRI of every companion graph, and of every subject in one."""
LAYOUT_VERSION = KGSTEM + "layoutVersion"
KB_LAYOUT_VERSION = KGSTEM + "kbLayoutVersion"
"""Marks a set that is a KB. Readers do not leave its triples out."""
SCORE = KGSTEM + "score"
UNTIL = KGSTEM + "until"
ADDED = KGSTEM + "added"
"""From a link set to a statement whose triple kgstem wrote."""
FOUND = KGSTEM + "found"
"""From a link set to a statement whose triple was there before."""
PARTS = {part: PREFIXES["rdf"] + part for part in ("subject", "predicate", "object")}
TRIPLE = list(PARTS)
PREDICATES = (LAYOUT_VERSION, ADDED, *PARTS.values())
"""What `without_published` needs to see."""
STATEMENTS = pl.Schema(dict.fromkeys(["statement", "set", "how", *TRIPLE, "score", "until"], pl.String))


def companion_of(graph: str) -> str:
    return COMPANION + quote(graph, safe="")


def set_iri(graph: str, name: str) -> str:
    return f"{companion_of(graph)}:{quote(name, safe='')}"


def graph_and_name(link_set: str) -> tuple[str, str]:
    graph, _, name = link_set.removeprefix(COMPANION).partition(":")
    return unquote(graph), unquote(name)


def published_sets(store: Store, graph: str | None = None) -> list[str]:
    """The IRIs of the link sets and KBs in one graph, or in all."""
    place = iri(companion_of(graph)) if graph else "?g"
    marked = union(f"GRAPH {place} {{ ?set <{mark}> ?version }}" for mark in (LAYOUT_VERSION, KB_LAYOUT_VERSION))
    sets = select_all(store, Select.of("?set ?version", marked))
    sets = sets.filter(pl.col("set").str.starts_with(COMPANION))
    _check_versions(sets["version"], store.name)
    return sorted(set(sets["set"]))


def read_statements(store: Store, graph: str) -> pl.DataFrame:
    """STATEMENTS of all the graph's sets. After a publish that was cut, a statement may have several rows."""
    return _statements(read_records(store, graph, (ADDED, FOUND, SCORE, UNTIL, *PARTS.values())))


def link_predicates(store: Store, graph: str) -> set[str]:
    pattern = f"GRAPH <{companion_of(graph)}> {{ ?statement <{PARTS['predicate']}> ?p }}"
    return set(select_all(store, Select.of("?p", pattern))["p"])


def published_links(store: Store, graph: str) -> pl.DataFrame:
    """The triples that kgstem wrote in the graph."""
    return _written(_statements(read_records(store, graph, (ADDED, *PARTS.values()))))


def without_published(triples: pl.DataFrame) -> pl.DataFrame:
    """A dump of a store, without our records and without the links that they say we wrote."""
    records = triples.filter(pl.col("subject").str.starts_with(COMPANION))
    if records.is_empty():
        return triples
    return without_links(triples, recorded_links(records))


def recorded_links(records: pl.DataFrame) -> pl.DataFrame:
    """The links that a dump's records say we wrote, with their graph."""
    _check_versions(records.filter(predicate=LAYOUT_VERSION)["object"], "The dump")
    return _written(_statements(records))


def without_links(triples: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Drop our records, and the links both from their own graph and from the unnamed one, which may be a union."""
    links = pl.concat([links, links.with_columns(graph=pl.lit(None, pl.String))])
    facts = triples.filter(~pl.col("subject").str.starts_with(COMPANION))
    return facts if links.is_empty() else facts.join(links, on=[*TRIPLE, "graph"], how="anti", nulls_equal=True)


def read_records(store: Store, graph: str, predicates: Iterable[str]) -> pl.DataFrame:
    """A predicate at a time and joined here, since planners make slow work of the join."""

    def read(predicate: str) -> pl.DataFrame:
        columns = {"subject": "?s", "object": "STR(?o)" if predicate in (SCORE, UNTIL) else "?o"}
        pattern = f"GRAPH <{companion_of(graph)}> {{ ?s <{predicate}> ?o }}"
        return select_all(store, Select(columns, pattern)).with_columns(predicate=pl.lit(predicate))

    return pl.concat(map(read, predicates))


def _statements(records: pl.DataFrame) -> pl.DataFrame:
    members = records.filter(pl.col("predicate").is_in([ADDED, FOUND]))
    statements = members.select(statement="object", set="subject", how="predicate")
    for column, predicate in (*PARTS.items(), ("score", SCORE), ("until", UNTIL)):
        found = records.filter(predicate=predicate).select(pl.col("object").alias(column), statement="subject")
        statements = statements.join(found, on="statement", how="left")
    return statements.drop_nulls(TRIPLE)


def _written(statements: pl.DataFrame) -> pl.DataFrame:
    graphs = {link_set: graph_and_name(link_set)[0] for link_set in statements["set"].unique()}
    return statements.filter(how=ADDED).select(*TRIPLE, graph=pl.col("set").replace(graphs))


def _check_versions(versions: pl.Series, holder: str) -> None:
    for version in versions.unique():
        if version not in map(str, range(1, VERSION + 1)):
            raise KgstemError(
                f"{holder} has link sets in layout {version}, and this kgstem knows layout {VERSION}. Upgrade kgstem."
            )
