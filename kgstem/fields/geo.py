"""The `geo` kind: points on the Earth."""

import numpy as np
import polars as pl

from kgstem.fields.kind import Dimension, Estimator, Evidence, Kind, Nearest, Rule
from kgstem.fields.language.words import both_ways
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions
from kgstem.parsing.coordinates import parse_points

EARTH_RADIUS = 6_371_009.0
NEIGHBOURHOOD_METRES = 400


def _points(lines: pl.DataFrame) -> np.ndarray:
    """In three dimensions, where longitude 180 and the poles are no edges."""
    return lines.select("x", "y", "z").to_numpy(order="c")


def _chords(offsets: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def metres(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """Great-circle distance."""
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(_chords(_points(left) - _points(right)) / (2 * EARTH_RADIUS), 1))


class Geo(Kind):
    rule = Rule("metres", tolerance=200, low=0.05, high=0.75, weight=1)
    not_compared = ("lat", "lon")
    split_order = 1

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        lat, lon = pl.col("lat").radians(), pl.col("lon").radians()
        return (
            raw.select("row")
            .hstack(parse_points(raw).select("lat", "lon"))
            .drop_nulls()
            .with_columns(
                x=EARTH_RADIUS * lat.cos() * lon.cos(),
                y=EARTH_RADIUS * lat.cos() * lon.sin(),
                z=EARTH_RADIUS * lat.sin(),
            )
        )

    def shown(self, lines: pl.DataFrame) -> pl.Series:
        return lines.select(pl.format("{}, {}", pl.col("lat").round(6), pl.col("lon").round(6))).to_series()

    def neighbourhood(self, lines: pl.DataFrame) -> pl.Series:
        degrees = np.degrees(NEIGHBOURHOOD_METRES / EARTH_RADIUS)
        band = (pl.col("lat") / degrees).floor()
        column = (pl.col("lon") * (band * degrees).radians().cos() / degrees).floor()
        return lines.select((band * 1e6 + column).cast(pl.Int64).hash()).to_series()

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        return {"near": lines["near"].to_numpy()}

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension:
        return Dimension(lines["row"].to_numpy(), _points(lines), widths=(2000, 400, 80), alone=(50,))

    def nearest(self, lines: pl.DataFrame) -> Nearest:
        from scipy.spatial import KDTree

        # A fourth axis puts the points of each entity in a world of their own.
        points, apart = _points(lines), 4 * EARTH_RADIUS
        tree = KDTree(np.column_stack([points, lines["row"].to_numpy() * apart]))
        return lambda asked, rows: tree.query(np.column_stack([points[asked], rows * apart]), [1])[1]

    def distance(self, left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
        return metres(left, right)

    def within(self, lines: pl.DataFrame, distance: float, limit: int) -> tuple[np.ndarray, np.ndarray]:
        from scipy.spatial import KDTree

        tree, reach = KDTree(_points(lines)), distance + 1e-3  # a chord is never longer than its arc
        self.refuse_too_many((int(tree.count_neighbors(tree, reach)) - len(lines)) // 2, limit)
        pairs = tree.query_pairs(reach, output_type="ndarray")
        return pairs[:, 0], pairs[:, 1]

    def estimator(self, lines: pl.DataFrame, tallies: Tallies) -> Estimator:
        points = _points(lines).astype(np.float32)

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            apart = _chords(points.take(left, axis=0) - points.take(right, axis=0))
            return 2 - 1.5 * np.log1p(apart / 40)

        return log_odds

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        apart = metres(left, right)
        return {
            "similarity": 1 / (1 + apart / 100),
            "log_metres": np.log(np.clip(apart, 3, 30_000)),
            **both_ways("density", *(np.log(np.minimum(tallies.of("near", s["near"]), 200)) for s in (left, right))),
        }
