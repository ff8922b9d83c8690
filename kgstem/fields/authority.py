"""The `authority` kind: ids in a register that has one item for each thing, such as Wikidata or GeoNames."""

import numpy as np
import polars as pl

from kgstem.fields.cleaners import clean
from kgstem.fields.identifier import Identifier
from kgstem.fields.kind import Estimator, Evidence
from kgstem.fields.statistics import Tallies
from kgstem.mapping.model import Field
from kgstem.options import ReadOptions

MOST_RECORDS = 12
"""An item that more records point to is a brand or a publisher."""
_REGISTERS = (
    r"^([^/]*\.)?(wikidata|wikipedia|dbpedia|geonames|openstreetmap|viaf|isni|d-nb|getty|musicbrainz|whosonfirst|ror)\."
    r"|^(urn:|(data|id|kg|ld|lod|w3id|purl)\.)|/(entity|resource|id|authority|authorities|ark:)/"
)
"""Known ones, and IRIs as linked data mints them. Feeds also put a tour's or a chain's web page in `sameAs`."""


class Authority(Identifier):
    gives_verdicts = True

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.best_estimate = 40.0

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        """`register` is a hash of what comes before the item's code, or 0 if two codes there may be one thing."""
        norm = pl.col("norm")
        lines = raw.with_columns(norm=clean(raw["value"], (*self.field.cleaners, "authority")))
        # Without a digit, it is a page's title, and pages have several.
        coded = norm.str.contains(r"[/#=:][a-z_-]{0,5}\d[\w-]*$") & ~norm.str.contains(r"pedia\.org/")
        is_page = ~norm.str.contains(_REGISTERS)
        register = pl.when(coded & ~is_page).then(norm.str.replace(r"[^/#=:]*$", "").hash()).otherwise(0)
        return lines.filter(norm.str.contains(r"[/#=:].")).with_columns(register=register, is_page=is_page)

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        codes, registers = lines["norm"].hash().to_numpy(), lines["register"].to_numpy()
        worth = np.where(_proves(lines, tallies), self.best_estimate, 0.02)
        # Two items of one register come next among the values to compare, since they say more than unrelated ones.
        return lambda a, b: np.where(
            codes[a] == codes[b], worth[a], 0.01 * ((registers[a] == registers[b]) & (registers[a] > 0))
        )

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        equal = (left["norm"] == right["norm"]).to_numpy()
        same = equal & _proves(left, tallies)
        different = ~equal & ((left["register"] == right["register"]) & (left["register"] > 0)).to_numpy()
        return {"similarity": same + 0.01 * different, "verdict": 1.0 * same - different}


def _proves(lines: pl.DataFrame, tallies: Tallies) -> np.ndarray:
    return (tallies.of("code", lines["norm"].hash()) <= MOST_RECORDS) & ~lines["is_page"].to_numpy()
