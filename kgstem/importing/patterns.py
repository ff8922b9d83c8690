"""Classes, conditions and property paths from the SPARQL in a configuration."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kgstem.errors import KgstemError
from kgstem.importing.draft import ImportedMapping
from kgstem.mapping.names import compact
from kgstem.mapping.paths import Inverse, PropertyPath, any_of, chain_of, parse_path, to_sparql
from kgstem.vocabulary import PREFIXES, TYPE

_UNDECLARED = "urn:kgstem:prefix:"


@dataclass
class Patterns:
    keys: dict[str, Any] = field(default_factory=dict)
    """The mapping's `class`, `where` and `graphs`."""
    paths: dict[str, str] = field(default_factory=dict)
    """From the entity to each variable."""
    combined: dict[str, list[str]] = field(default_factory=dict)
    """For a computed variable, the variables that it is made of."""
    required: set[str] = field(default_factory=set)


def read_query(query: str, entity: str | None, draft: ImportedMapping) -> Patterns:
    """`entity` is the variable that stands for the entity; by default the first one selected."""
    algebra = _algebra(query, draft)
    nodes = list(_nodes(algebra))
    entity = entity or str(algebra.PV[0])
    triples = [triple for node in nodes if node.name == "BGP" for triple in node.triples]
    paths = _paths_from(entity, triples)
    optional = {id(inner) for node in nodes if node.name == "LeftJoin" for inner in _nodes(node.p2)}

    def text(path: PropertyPath) -> str:
        return to_sparql(path, lambda iri: _name(iri, draft))

    found = Patterns(paths={name: text(chain_of(steps)) for name, steps in paths.items() if steps})
    for node in nodes:
        if node.name == "Extend":
            found.combined[str(node.var)] = _variables(node.expr)
        elif node.name == "Graph" and not _is_variable(node.term):
            found.keys.setdefault("graphs", []).append(str(node.term))
        elif node.name == "Filter":
            _read_filter(node.expr, {str(graph.term) for graph in nodes if graph.name == "Graph"}, found, draft)
        elif node.name in ("Minus", "ToMultiSet", "ServiceGraphPattern", "Slice", "Group"):
            draft.drop("Only the query's triple patterns are kept, not its MINUS, VALUES, SERVICE, LIMIT or grouping.")
        elif node.name == "BGP" and id(node) not in optional:
            for subject, predicate, value in node.triples:
                if _is_variable(value):
                    found.required.add(str(value))
                elif str(subject) == entity and str(predicate) == TYPE:
                    found.keys.setdefault("class", []).append(_name(value, draft).strip("<>"))
                elif str(subject) in paths and not _is_variable(predicate):
                    where = text(chain_of([*paths[str(subject)], parse_path(predicate.n3())]))
                    wanted = _name(value, draft) if value.n3().startswith("<") else str(value)
                    found.keys.setdefault("where", {}).setdefault(where, []).append(wanted)
    if graphs := [str(clause.default or clause.named) for clause in algebra.datasetClause or ()]:
        found.keys["graphs"] = graphs
    if len(found.keys.get("class", ())) > 1 and not any(node.name == "Union" for node in nodes):
        draft.drop("The query asks for several classes at once, and the mapping reads entities that have any of them.")
    return found


def _algebra(query: str, draft: ImportedMapping) -> Any:
    from rdflib.plugins.sparql import algebra, parser

    draft.prefixes |= dict(re.findall(r"(?i)prefix\s+([\w.-]+):\s*<([^>]*)>", query))
    # Virtuoso takes DISTINCT(?x), and prefixes that are declared on the server.
    query = re.sub(r"(?i)(distinct)\s*\(\s*([?$]\w+)\s*\)", r"\1 \2", query)
    bare = re.sub(r'<[^\s<>]*>|"[^"\n]*"|\'[^\'\n]*\'|#.*', " ", query)
    known = PREFIXES | draft.prefixes
    undeclared = sorted(set(re.findall(r"([A-Za-z][\w.-]*):\w", bare)) - known.keys())
    draft.undeclared |= {name: f"{_UNDECLARED}{name}:" for name in undeclared}
    if undeclared:
        draft.drop(
            f"The query does not declare the prefixes {', '.join(undeclared)}. "
            "Add them under `prefixes`, unless the sources are files that declare them."
        )
    try:
        return algebra.translateQuery(parser.parseQuery(query), initNs=draft.undeclared | known).algebra
    except Exception as error:  # rdflib raises bare Exception as well as pyparsing's.
        raise KgstemError(f"{draft.path}: cannot read the SPARQL: {error}") from error


def _name(iri: str, draft: ImportedMapping) -> str:
    iri = str(iri)
    return iri.removeprefix(_UNDECLARED) if iri.startswith(_UNDECLARED) else compact(iri, PREFIXES | draft.prefixes)


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for key in ("p", "p1") if node.name == "Minus" else ("p", "p1", "p2"):
        if isinstance(dict.get(node, key), dict):
            yield from _nodes(node[key])


def _is_variable(term: Any) -> bool:
    return type(term).__name__ in ("Variable", "BNode")


def _paths_from(entity: str, triples: list[Any]) -> dict[str, list[PropertyPath]]:
    """Breadth first through the patterns, in either direction."""
    paths: dict[str, list[PropertyPath]] = {entity: []}
    while True:
        reached: dict[str, list[PropertyPath]] = {}
        for subject, predicate, value in triples:
            if _is_variable(predicate) or not (_is_variable(subject) and _is_variable(value)):
                continue
            step = parse_path(predicate.n3())
            for start, end, move in ((str(subject), str(value), step), (str(value), str(subject), Inverse(step))):
                if start in paths and end not in paths:
                    reached.setdefault(end, []).append(chain_of([*paths[start], move]))
        if not reached:
            return paths
        paths |= {name: [any_of(options)] for name, options in reached.items()}


def _leaves(expression: Any) -> Iterator[Any]:
    if isinstance(expression, dict | list):
        parts = (
            [dict.get(expression, key) for key in expression if key != "_vars"]
            if isinstance(expression, dict)
            else expression
        )
        for part in parts:
            yield from _leaves(part)
    elif hasattr(expression, "n3"):
        yield expression


def _variables(expression: Any) -> list[str]:
    return list(dict.fromkeys(str(leaf) for leaf in _leaves(expression) if _is_variable(leaf)))


def _read_filter(expression: Any, graph_variables: set[str], found: Patterns, draft: ImportedMapping) -> None:
    name = getattr(expression, "name", "")
    if name == "ConditionalAndExpression":
        for part in (expression.expr, *expression.other):
            _read_filter(part, graph_variables, found, draft)
        return
    constants = [str(leaf) for leaf in _leaves(expression) if not _is_variable(leaf)]
    on_graph = set(_variables(expression)) <= graph_variables
    if on_graph and name in ("Builtin_CONTAINS", "Builtin_STRSTARTS") and "://" in "".join(constants):
        found.keys.setdefault("graphs", []).append(constants[0])
    else:
        subject = ", ".join(f"?{variable}" for variable in _variables(expression))
        verb = "excludes" if name == "UnaryNot" else "tests"
        draft.drop(f"The FILTER on {subject} that {verb} {', '.join(constants) or 'it'} is left out.")
