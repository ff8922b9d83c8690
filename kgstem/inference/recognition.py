"""Whether a domain's built-in mapping can read a source that has no mapping."""

from collections.abc import Callable, Sequence

import polars as pl

from kgstem.domains import DOMAINS, Clues, Domain
from kgstem.inference.survey import GraphSurvey, Survey, TableSurvey
from kgstem.mapping import Field
from kgstem.mapping.names import local_name
from kgstem.mapping.paths import predicates_of
from kgstem.sources.tables.columns import axes_of, columns_of, find_columns
from kgstem.sources.traversal import last_steps
from kgstem.vocabulary import TYPE

COMMON = 0.5
"""The share of entities that must have a property for it to be a clue."""


def readers() -> list[Domain]:
    """The domains that have a built-in mapping."""
    return [domain for domain in DOMAINS.values() if domain.reader().fields]


def family(survey: GraphSurvey, domain: Domain) -> list[str]:
    """The source's classes that the domain's mapping reads."""
    known = survey.ontology.subclasses(domain.reader().classes)
    return [iri for iri in survey.counts if iri in known]


def recognise_source(survey: Survey, classes: Sequence[str]) -> dict[str, str]:
    """The domains that fit, best first, each with its reason."""
    clues = _table_clues(survey) if isinstance(survey, TableSurvey) else _graph_clues(survey, classes)
    seen = {domain: clues(domain) for domain in readers()}
    by_class = [domain for domain in seen if seen[domain].in_family]
    return {domain.name: reason for domain in by_class or seen if (reason := domain.recognise(seen[domain]))}


def _graph_clues(survey: GraphSurvey, classes: Sequence[str]) -> Callable[[Domain], Clues]:
    ids, wanted = survey.instances(classes), survey.ontology.subclasses(classes) & survey.counts.keys()
    used = survey.triples.filter(pl.col("subject").is_in(ids.implode())).select("subject", "predicate").unique()
    common = {iri for iri, count in used["predicate"].value_counts().rows() if count >= COMMON * len(ids)} - {TYPE}
    present = set(survey.triples["predicate"].unique())

    def clues(domain: Domain) -> Clues:
        fields = survey.ontology.widen(domain.reader()).fields
        read = {name: _predicates(field) for name, field in fields.items()}
        in_family = bool(wanted) and wanted <= set(family(survey, domain))

        def is_filled(name: str) -> bool:
            having = used.filter(pl.col("predicate").is_in(list(read[name])))["subject"].n_unique()
            least = 0.1 if in_family and name != "label" else COMMON
            return having >= least * max(len(ids), 1) and bool(present & _last_predicates(fields[name]))

        filled = {name: name for name in fields if is_filled(name)}
        others = sorted(map(local_name, common.difference(*read.values())))
        return Clues([local_name(iri) for iri in wanted], in_family, filled, set(), others)

    return clues


def _table_clues(survey: TableSurvey) -> Callable[[Domain], Clues]:
    table = survey.table
    columns = set(table.frame.columns) - {survey.id_column, *find_columns(table, ("publisher",))}

    def clues(domain: Domain) -> Clues:
        read = {
            field.name: columns_of(table, field, survey.id_column) + axes_of(table, field)
            for field in domain.reader().fields.values()
        }
        filled = {name: own[0] for name, own in read.items() if own}
        return Clues([], False, filled, set(), sorted(columns.difference(*read.values())))

    return clues


def _predicates(field: Field) -> set[str]:
    return set().union(*(predicates_of(path) or () for path in (field.path, field.lat) if path))


def _last_predicates(field: Field) -> set[str | None]:
    return {iri for path in (field.path, field.lat) if path for iri, _ in last_steps(path)}
