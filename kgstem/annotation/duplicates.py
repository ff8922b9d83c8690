"""Records that are one thing. A city that is not yet fused holds many, and they must not count as rival senses."""

import polars as pl

from kgstem.annotation.tokens import spell
from kgstem.links.components import components
from kgstem.parsing.coordinates import parse_points
from kgstem.sources.records import Records

_NEAR_DEGREES = 0.002
"""About 200 metres."""


def find_duplicates(labels: pl.DataFrame, records: Records) -> pl.DataFrame:
    """Each `iri` that another stands for, with that one as `value`: by `owl:sameAs`, or by name and position."""
    iris = labels["iri"].unique().sort()
    numbers = iris.to_frame().with_row_index("number")
    pairs = pl.concat([records.same_as, _close_namesakes(labels, records)])
    pairs = pairs.join(numbers, left_on="a", right_on="iri").join(numbers, left_on="b", right_on="iri")
    first = components(len(iris), pairs["number"].to_numpy(), pairs["number_right"].to_numpy())
    return pl.DataFrame({"iri": iris, "value": iris[first]}).filter(pl.col("iri") != pl.col("value"))


def _close_namesakes(labels: pl.DataFrame, records: Records) -> pl.DataFrame:
    positions = records.values.get("geo")
    if positions is None or positions.is_empty():
        return records.same_as.clear()
    points = parse_points(positions).with_columns(iri=records.ids[positions["row"]]).drop_nulls(["lat", "lon"])
    placed = labels.join(points, on="iri").join(spell(labels["value"]), left_on="value", right_on="exact")
    lat, lon, name = pl.col("lat"), pl.col("lon"), pl.col("folded")
    east = (lon - lon.shift()) * lat.radians().cos()
    is_close = (name == name.shift()) & ((lat - lat.shift()).pow(2) + east.pow(2) < _NEAR_DEGREES**2)
    pairs = placed.sort("folded", "lat", "lon", "iri").select(a="iri", b=pl.when(is_close).then(pl.col("iri").shift()))
    different = pl.concat([records.different_from["a"], records.different_from["b"]]).implode()
    return pairs.drop_nulls().filter(~pl.any_horizontal(pl.all().is_in(different)))
