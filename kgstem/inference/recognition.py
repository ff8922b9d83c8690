"""Whether a built-in mapping, `place` or `event`, can read a source."""

from collections.abc import Sequence
from functools import cache

import polars as pl

from kgstem.inference.survey import GraphSurvey, TableSurvey
from kgstem.mapping import Side, load_mapping
from kgstem.mapping.paths import predicates_of
from kgstem.sources.tables.ids import find_columns
from kgstem.sources.tables.records import axes_of, columns_of
from kgstem.sources.traversal import last_steps
from kgstem.vocabulary import TYPE

BUILT_IN = {"event": "start", "place": "geo"}
"""Each with the field that marks it, in the order in which they are tried: events have coordinates too."""


@cache
def built_in_side(name: str) -> Side:
    return load_mapping(name).source


def family(survey: GraphSurvey, name: str) -> list[str]:
    """The source's classes that the built-in mapping reads."""
    known = survey.ontology.subclasses(built_in_side(name).classes)
    return [iri for iri in survey.counts if iri in known]


def recognise_graph(survey: GraphSurvey, classes: Sequence[str]) -> str | None:
    ids, wanted = survey.instances(classes), survey.ontology.subclasses(classes) & survey.counts.keys()
    used = survey.triples.filter(pl.col("subject").is_in(ids.implode())).select("subject", "predicate")
    present = set(survey.triples["predicate"].unique())
    by_class = [name for name in BUILT_IN if wanted and wanted <= set(family(survey, name))]
    for name in by_class or BUILT_IN:
        side = survey.ontology.widen(built_in_side(name))
        read = {field: _predicates(side, field) for field in side.fields}

        def share(predicates: set[str]) -> float:
            return used.filter(pl.col("predicate").is_in(list(predicates)))["subject"].n_unique() / max(len(ids), 1)

        if by_class:
            others = set().union(*read.values()) - read["label"]
            fits = share(others) > 0.1 or share(present - read["label"] - {TYPE}) < 0.5
        else:
            fits = share(read[BUILT_IN[name]]) >= 0.5 and bool(present & _last_predicates(side, BUILT_IN[name]))
        if fits and share(read["label"]) >= 0.5:
            return name
    return None


def recognise_table(survey: TableSurvey) -> str | None:
    """By a label and the marking field, or by having only columns that the mapping knows."""
    table = survey.table
    others = set(table.frame.columns) - {survey.id_column, *find_columns(table, ("publisher",))}
    for name, mark in BUILT_IN.items():
        read = {
            field.name: columns_of(table, field, survey.id_column) + axes_of(table, field)
            for field in built_in_side(name).fields.values()
        }
        all_known = others <= {column for columns in read.values() for column in columns}
        if name == "event":
            # A title and a date are as likely to be a book's.
            fits = bool(read[mark] and (all_known or read["venue"] or read["end"] or find_columns(table, (mark,))))
        else:
            fits = bool(read[mark] or (all_known and read["address"]))
        if fits and read["label"]:
            return name
    return None


def _predicates(side: Side, name: str) -> set[str]:
    field = side.fields[name]
    return set().union(*(predicates_of(path) or () for path in (field.path, field.lat) if path))


def _last_predicates(side: Side, name: str) -> set[str | None]:
    field = side.fields[name]
    return {iri for path in (field.path, field.lat) if path for iri, _ in last_steps(path)}
