"""Links between places as evidence on events: the events at linked records get the same venue, address and point."""

from dataclasses import replace

import numpy as np
import polars as pl

from kgstem import progress
from kgstem.links.components import components
from kgstem.sources import Records
from kgstem.sources.venues import PLACE

_SHARED = ("venue", "address", "geo")
_LETTERS = "bcdfghjklm"


def share_venues(read: list[Records], links: pl.DataFrame) -> list[Records]:
    """Give each event the most common values among the events of its cluster of places, in place of its own."""
    ids = pl.concat([links["source"], links["target"]]).unique().sort()
    cluster = components(len(ids), *(ids.search_sorted(links[end]).to_numpy() for end in ("source", "target")))
    clusters = pl.DataFrame({"value": ids, "cluster": cluster.astype(np.int64)})
    placed = [own.values[PLACE].join(clusters, "value").group_by("row").agg(pl.min("cluster")) for own in read]
    if not (count := sum(map(len, placed))):
        progress.note("No event is at a place that --place-links names. A table gives its id in a column `venue id`.")
    else:
        progress.note(f"Events at linked places: {count:,}.")

    values = [{name: table for name, table in own.values.items() if name != PLACE} for own in read]
    for name in (name for name in _SHARED if name in values[0]):
        seen = pl.concat(own[name].join(rows, "row").drop("row") for own, rows in zip(values, placed, strict=True))
        usual = _most_common(seen)
        if name == "venue":
            usual = pl.concat(
                [usual, _stand_ins(clusters.filter(~pl.col("cluster").is_in(usual["cluster"].implode())))]
            )
        for own, rows in zip(values, placed, strict=True):
            shared = rows.join(usual, "cluster").select(own[name].columns)
            own[name] = pl.concat([own[name].join(shared, "row", "anti"), shared])
    return [replace(records, values=own) for records, own in zip(read, values, strict=True)]


def _most_common(seen: pl.DataFrame) -> pl.DataFrame:
    counted = seen.group_by(seen.columns).len().sort(-pl.col("len").cast(pl.Int64), *seen.columns)
    return counted.unique("cluster", keep="first").drop("len")


def _stand_ins(clusters: pl.DataFrame) -> pl.DataFrame:
    """A name for places that the events only point to. It is one meaningless word, so that no two look alike."""
    word = pl.col("value").hash().cast(pl.String).str.replace_many(list("0123456789"), list(_LETTERS))
    return clusters.group_by("cluster").agg(pl.min("value")).select(word, "cluster")
