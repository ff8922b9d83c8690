"""What a store records of the links that kgstem published, and how readers leave those links out."""

from urllib.parse import quote, unquote

import polars as pl

from kgstem.errors import KgstemError
from kgstem.sparql.paging import Select, select_all, select_batches, select_iris
from kgstem.sparql.store import Store
from kgstem.sparql.terms import iri, text_in, values
from kgstem.vocabulary import PREFIXES

VERSION = 1
KGSTEM = "urn:kgstem:"
COMPANION = KGSTEM + "links:"
"""Starts the IRI of every companion graph, and of every subject in one."""
LAYOUT_VERSION = KGSTEM + "layoutVersion"
SCORE = KGSTEM + "score"
ADDED = KGSTEM + "added"
"""From a link set to a statement whose triple kgstem wrote."""
FOUND = KGSTEM + "found"
"""From a link set to a statement whose triple was there before."""
PARTS = {part: PREFIXES["rdf"] + part for part in ("subject", "predicate", "object")}
TRIPLE = list(PARTS)
PREDICATES = (LAYOUT_VERSION, ADDED, *PARTS.values())
"""What `without_published` needs to see."""
STATEMENTS = pl.Schema(dict.fromkeys(["statement", "set", "how", *TRIPLE, "score"], pl.String))


def companion_of(graph: str) -> str:
    return COMPANION + quote(graph, safe="")


def set_iri(graph: str, name: str) -> str:
    return f"{companion_of(graph)}:{quote(name, safe='')}"


def graph_and_name(link_set: str) -> tuple[str, str]:
    graph, _, name = link_set.removeprefix(COMPANION).partition(":")
    return unquote(graph), unquote(name)


def link_sets(store: Store, graph: str | None = None) -> list[str]:
    """The IRIs of the sets in one graph, or in all."""
    place = iri(companion_of(graph)) if graph else "?g"
    sets = select_all(store, Select.of("?set ?version", f"GRAPH {place} {{ ?set <{LAYOUT_VERSION}> ?version }}"))
    sets = sets.filter(pl.col("set").str.starts_with(COMPANION))
    _check_versions(sets["version"], store.name)
    return sorted(set(sets["set"]))


def read_statements(store: Store, graph: str) -> pl.DataFrame:
    """STATEMENTS of all the graph's sets. After a publish that was cut, a statement may have several rows."""
    companion = iri(companion_of(graph))
    parts = " ; ".join(f"<{predicate}> ?{part}" for part, predicate in PARTS.items())
    columns = {name: f"?{name}" for name in STATEMENTS} | {"score": "STR(?number)"}
    pattern = f"""GRAPH {companion} {{
        ?statement {parts} . ?set ?how ?statement OPTIONAL {{ ?statement <{SCORE}> ?number }}
    }} FILTER({text_in("?how", [ADDED, FOUND])})"""
    statements = select_iris(store, f"GRAPH {companion} {{ ?s <{PARTS['subject']}> ?any }}").to_list()
    batches = select_batches(store, statements, lambda some: Select(columns, f"{values('?statement', some)} {pattern}"))
    return pl.concat([STATEMENTS.to_frame(), *(rows.drop("page") for _, rows in batches)])


def published_links(store: Store) -> pl.DataFrame:
    """The triples that kgstem wrote, with their graph."""
    graphs = {graph_and_name(link_set)[0] for link_set in link_sets(store)}
    statements = pl.concat([STATEMENTS.to_frame(), *(read_statements(store, graph) for graph in sorted(graphs))])
    return _with_graphs(statements.filter(how=ADDED))


def without_published(triples: pl.DataFrame) -> pl.DataFrame:
    """A dump of a store, without our records and without the links that they say we wrote."""
    records = triples.filter(pl.col("subject").str.starts_with(COMPANION))
    if records.is_empty():
        return triples
    _check_versions(records.filter(predicate=LAYOUT_VERSION)["object"], "The dump")
    ours = records.filter(predicate=ADDED).select(set="subject", statement="object")
    for part, predicate in PARTS.items():
        found = records.filter(predicate=predicate).select(pl.col("object").alias(part), statement="subject")
        ours = ours.join(found, on="statement")
    return without_links(triples, _with_graphs(ours))


def without_links(triples: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Drop our records, and the links both from their own graph and from the unnamed one, which may be a union."""
    links = pl.concat([links, links.with_columns(graph=pl.lit(None, pl.String))])
    facts = triples.filter(~pl.col("subject").str.starts_with(COMPANION))
    return facts if links.is_empty() else facts.join(links, on=[*TRIPLE, "graph"], how="anti", nulls_equal=True)


def _with_graphs(statements: pl.DataFrame) -> pl.DataFrame:
    graphs = {link_set: graph_and_name(link_set)[0] for link_set in statements["set"].unique()}
    return statements.select(*TRIPLE, graph=pl.col("set").replace(graphs))


def _check_versions(versions: pl.Series, holder: str) -> None:
    for version in versions.unique():
        if version not in map(str, range(1, VERSION + 1)):
            raise KgstemError(
                f"{holder} has link sets in layout {version}, and this kgstem knows layout {VERSION}. Upgrade kgstem."
            )
