"""The `description` kind: every value within a few steps of an entity, each with the path that leads to it."""

import polars as pl

from kgstem.fields.cleaners import clean
from kgstem.fields.text import Text
from kgstem.options import ReadOptions
from kgstem.sources.description import REFERENCE


class Description(Text):
    """Text to most matchers. The self-taught matcher also reads the paths, and IRIs that have no words."""

    gathers = True

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        lines = super().parse(raw, options)
        return lines.with_columns(value=clean(lines["value"], self.field.cleaners))

    def prepared(self, values: pl.Series) -> pl.Series:
        # The id of a related entity is no evidence in itself.
        return values.str.replace(REFERENCE, "related")
