"""An endpoint or an embedded store as a source."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from kgstem import sparql
from kgstem.mapping import Side
from kgstem.sources.readable import checked
from kgstem.sources.records import Records
from kgstem.sources.source import Source
from kgstem.sources.stores.reading import read_store, read_store_triples


class StoreSource(Source):
    @cached_property
    def store(self) -> sparql.Store:
        return self.given if isinstance(self.given, sparql.Store) else sparql.open_store(self.given)

    def records(self, side: Side) -> Records:
        return checked(read_store(self.store, side, self.options), side, self)

    def triples(self, predicates: Collection[str] | None) -> pl.DataFrame:
        return read_store_triples(self.store, self.options, predicates)

    def release(self) -> None:
        self.__dict__.pop("store", None)
