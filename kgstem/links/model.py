"""Links and labels as tables."""

from dataclasses import dataclass, field

import polars as pl

from kgstem.vocabulary import SAME_AS

LINKS = pl.Schema({"source": pl.String, "target": pl.String, "score": pl.Float64, "reason": pl.String})
"""`reason` is `matched`, `chained` (implied by a cluster) or `labelled`. A file may give no score or reason."""
LABELS = pl.Schema({"source": pl.String, "target": pl.String, "match": pl.Boolean})


@dataclass(frozen=True)
class Links:
    frame: pl.DataFrame
    predicate: str = SAME_AS
    provenance: dict[str, str] = field(default_factory=dict)
    """Any of `source`, `target`, `mapping`, `model`, `matcher`, `threshold`. Never a credential."""
