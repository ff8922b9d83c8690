"""Finding documents and entities by what a reviewer types."""

from functools import cached_property
from urllib.parse import unquote

import polars as pl
from rapidfuzz import fuzz, process

from kgstem.annotation.model import TopicModel
from kgstem.mapping.names import local_name
from kgstem.vocabulary import is_iri

_CHOICES = 10
_MIN_LIKENESS = 60


def readable(name: str) -> str:
    return unquote(local_name(name.rstrip("/"))).replace("_", " ") if is_iri(name) else name


def fold(text: pl.Expr) -> pl.Expr:
    plain = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\u0300-\u036f]", "")
    return plain.str.replace_all(r"[\s\p{P}]+", " ").str.strip_chars()


def search(rows: pl.DataFrame, query: str, columns: list[str]) -> pl.DataFrame:
    """The rows whose folded columns hold the query's words: equal ones first, then by phrase, and earlier columns."""
    phrase = pl.select(fold(pl.lit(query))).item()
    if not phrase:
        return rows
    tests = [pl.col(name) == phrase for name in columns]
    tests += [pl.col(name).str.contains(rf"\b{pl.escape_regex(phrase)}\b") for name in columns]
    tests += [
        pl.all_horizontal(pl.col(name).str.contains(word, literal=True) for word in phrase.split()) for name in columns
    ]
    rank = pl.coalesce(pl.when(test).then(place) for place, test in enumerate(tests))
    return rows.with_columns(rank=rank).drop_nulls("rank").sort("rank", maintain_order=True).drop("rank")


class Catalogue:
    """The entities that a reviewer can choose: a model's, and those that are already in use."""

    def __init__(self, used: pl.Series, model: TopicModel | None) -> None:
        self._model = model
        known = [] if model is None else [model.entities.select("label", "description", entity="iri")]
        self._entities = pl.concat([*known, _bare(used.unique().sort())], how="diagonal").unique("entity", keep="first")

    def describe(self, iris: pl.Series) -> pl.DataFrame:
        """`entity`, `label` and `description`."""
        return _bare(iris).update(self._entities, on="entity")

    def has(self, iri: str) -> bool:
        return iri in self._entities["entity"] or (self._model is None and is_iri(iri))

    def choices(self, query: str) -> pl.DataFrame:
        found = search(self._names, query, ["name"])["entity"].unique(maintain_order=True).head(_CHOICES)
        if len(found) < _CHOICES:
            typed, names = pl.select(fold(pl.lit(query))).item(), self._names["name"].to_list()
            close = process.extract(typed, names, scorer=fuzz.token_sort_ratio, limit=50, score_cutoff=_MIN_LIKENESS)
            found = pl.concat([found, self._names["entity"].gather([number for *_, number in close])])
        own = pl.Series([query.strip()] * self.has(query.strip()), dtype=pl.String)
        return self.describe(pl.concat([own, found]).unique(maintain_order=True).head(_CHOICES))

    @cached_property
    def _names(self) -> pl.DataFrame:
        names = self._entities.select("entity", name="label")
        if self._model is not None:
            aliases = self._model.linker.names.join(self._model.entities, on="entity")
            names = pl.concat([names, aliases.select(entity="iri", name="name")])
        return names.with_columns(fold(pl.col("name"))).unique().sort(pl.col("name").str.len_chars(), "name", "entity")


def _bare(iris: pl.Series) -> pl.DataFrame:
    labels = pl.Series([readable(iri) for iri in iris], dtype=pl.String)
    return pl.DataFrame({"entity": iris, "label": labels}).with_columns(description=pl.lit(""))
