"""The `geo` kind: points and shapes on the Earth."""

import math

import numpy as np
import polars as pl

from kgstem.fields.kind import Dimension, Estimator, Evidence, Kind, Nearest, Rule
from kgstem.fields.language.sorts import smallest, sorts_in
from kgstem.fields.language.words import both_ways
from kgstem.fields.statistics import Tallies
from kgstem.options import ReadOptions
from kgstem.parsing.coordinates import parse_points

EARTH_RADIUS = 6_371_009.0
NEIGHBOURHOOD_METRES = 400
SURROUNDINGS = {"district": 3000, "region": 24_000}
"""Wider cells in which entities are counted, by their metres."""
SHARED_POINT = 5
"""A point that so many entities have is probably the centre of their town."""
USUAL_METRES, VAGUE_METRES = 40, 100


def _points(lines: pl.DataFrame) -> np.ndarray:
    """In three dimensions, where longitude 180 and the poles are no edges."""
    return lines.select("x", "y", "z").to_numpy(order="c")


def _chords(offsets: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def metres(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """Great-circle distance."""
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(_chords(_points(left) - _points(right)) / (2 * EARTH_RADIUS), 1))


def _gaps(left: pl.DataFrame, right: pl.DataFrame) -> np.ndarray:
    """Metres between the closest points of paired shapes, of which one may be a point."""
    import shapely

    def shapes(lines: pl.DataFrame) -> np.ndarray:
        drawn = shapely.from_wkb(lines["shape"].to_numpy())
        return np.where(shapely.is_missing(drawn), shapely.points(lines.select("lon", "lat").to_numpy()), drawn)

    ends = np.radians(shapely.get_coordinates(shapely.shortest_line(shapes(left), shapes(right))))
    east, north = (ends[::2] - ends[1::2]).T
    return EARTH_RADIUS * np.hypot(east * np.cos(ends[::2, 1]), north)


def _cells(lines: pl.DataFrame, width: float) -> pl.Series:
    degrees = np.degrees(width / EARTH_RADIUS)
    band = (pl.col("lat") / degrees).floor()
    column = (pl.col("lon") * (band * degrees).radians().cos() / degrees).floor()
    return lines.select((band * 1e6 + column).cast(pl.Int64).hash()).to_series()


def _point_keys(lines: pl.DataFrame) -> np.ndarray:
    return lines.select((pl.col("x") + pl.col("y") * math.e + pl.col("z") * math.pi).hash()).to_series().to_numpy()


def _rounding(lines: pl.DataFrame) -> np.ndarray:
    """The metres by which coordinates with one to three decimals may be out."""
    degrees, out = lines.select("lat", "lon").to_numpy(), np.zeros(len(lines), np.float32)
    rounded = np.arange(len(lines))
    for decimals in (3, 2, 1):
        rounded = rounded[(degrees[rounded].round(decimals) == degrees[rounded]).all(axis=1)]
        out[rounded] = 40_000 / 10**decimals
    return out


def _spacing(lines: pl.DataFrame, tallies: Tallies) -> np.ndarray:
    """Roughly how far apart the entities around each point are."""
    counts = [(NEIGHBOURHOOD_METRES, tallies.of("near", _cells(lines, NEIGHBOURHOOD_METRES)))]
    counts += [(width, tallies.of(name, _cells(lines, width))) for name, width in SURROUNDINGS.items()]
    # Two or three in a cell may all be one place.
    return np.minimum.reduce([np.where(count > 3, width / np.sqrt(count), 24_000) for width, count in counts])


def _leeway(lines: pl.DataFrame, tallies: Tallies) -> np.ndarray:
    """The metres within which distance says little, for a large place, a weak position or a lonely one."""
    shared = tallies.of("point", _point_keys(lines)) >= SHARED_POINT
    sizes = lines["size"].to_numpy() / 3, lines["radius"].to_numpy() / 2, _spacing(lines, tallies) / 30, shared * 150
    return np.maximum.reduce(sizes).clip(USUAL_METRES).astype(np.float32)


class Geo(Kind):
    rule = Rule("metres", tolerance=200, low=0.05, high=0.75, weight=1)
    split_order = 1

    def parse(self, raw: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
        lat, lon = pl.col("lat").radians(), pl.col("lon").radians()
        return (
            raw.select("row")
            .hstack(parse_points(raw).with_columns(pl.col("radius").fill_null(0).cast(pl.Float32)))
            .drop_nulls(["lat", "lon"])
            .with_columns(
                x=EARTH_RADIUS * lat.cos() * lon.cos(),
                y=EARTH_RADIUS * lat.cos() * lon.sin(),
                z=EARTH_RADIUS * lat.sin(),
            )
        )

    def complete(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame], size: int) -> pl.DataFrame:
        """`size` is how far off the point may be, for the entity's sort or for its few decimals."""
        stated, named = (sorts_in(siblings.values(), column, size) for column in ("stated", "named"))
        by_sort = smallest(np.where(stated > 0, stated, named))[lines["row"].to_numpy()]
        return lines.with_columns(size=np.maximum(by_sort, _rounding(lines)))

    def shown(self, lines: pl.DataFrame) -> pl.Series:
        return lines.select(pl.format("{}, {}", pl.col("lat").round(6), pl.col("lon").round(6))).to_series()

    def neighbourhood(self, lines: pl.DataFrame) -> pl.Series:
        return _cells(lines, NEIGHBOURHOOD_METRES)

    def terms(self, lines: pl.DataFrame) -> dict[str, np.ndarray]:
        cells = {name: _cells(lines, width).to_numpy() for name, width in SURROUNDINGS.items()}
        return {"near": lines["near"].to_numpy(), "point": _point_keys(lines), **cells}

    def vague(self, lines: pl.DataFrame, tallies: Tallies) -> np.ndarray:
        return _leeway(lines, tallies) > VAGUE_METRES

    def dimension(self, lines: pl.DataFrame, siblings: dict[str, pl.DataFrame]) -> Dimension:
        return Dimension(lines["row"].to_numpy(), _points(lines), widths=(2000, 400, 80), alone=(50,), widest=16_000)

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
        # One row of four numbers is fetched as fast as one number.
        points = np.column_stack([_points(lines).astype(np.float32), _leeway(lines, tallies)])

        def log_odds(left: np.ndarray, right: np.ndarray) -> np.ndarray:
            a, b = points.take(left, axis=0), points.take(right, axis=0)
            leeway = np.maximum(a[:, 3], b[:, 3])
            closeness = 2 - 1.5 * np.log1p(_chords((a - b)[:, :3]) / leeway)
            # Where there is little else, being near says more, and being far may be a geocoder's blunder.
            return np.where(leeway > VAGUE_METRES, np.maximum(closeness + 1, -2.5), closeness)

        return log_odds

    def compare(self, left: pl.DataFrame, right: pl.DataFrame, tallies: Tallies) -> Evidence:
        sides, between_centres = (left, right), metres(left, right)
        radius, apart = np.maximum(*(side["radius"].to_numpy() for side in sides)), between_centres.copy()
        if (shaped := radius > 0).any():
            apart[shaped] = np.minimum(apart[shaped], _gaps(left.filter(shaped), right.filter(shaped)))
        log_metres = np.log(np.clip(apart, 5, 300_000))
        size = np.maximum(*(side["size"].to_numpy() for side in sides)).clip(USUAL_METRES)
        spacing = np.log(np.maximum(*(_spacing(side, tallies) for side in sides)))
        sharing = [np.log(np.clip(tallies.of("point", _point_keys(side)), 2, 50)) for side in sides]
        return {
            "similarity": 1 / (1 + apart / 100),
            "log_metres": log_metres,
            "same_point": between_centres < 0.5,
            "log_radius": np.log(np.clip(radius, 20, 3000)),
            "log_sizes_apart": np.log1p(apart / size).clip(max=6),
            "log_spacing": spacing,
            # In a file of a few places, having no neighbours says nothing.
            "log_points": np.full(len(apart), np.log(np.clip(tallies.values, 2, 100))),
            "log_spacings_apart": np.clip(log_metres - spacing, -6, 4),
            "log_rounding": np.log1p(np.maximum(*map(_rounding, sides)) / USUAL_METRES),
            **both_ways("sharing", *sharing),
            **both_ways("density", *(np.log(np.minimum(tallies.of("near", s["near"]), 200)) for s in sides)),
        }
