"""Entities and links in Web Mercator, as SVG paths of bounded size."""

from dataclasses import dataclass

import numpy as np

from kgstem.blocking import Pairs
from kgstem.explanation import Profiles
from kgstem.pipeline.run import Run

WIDTH, HEIGHT = 400_000, 240_000
"""Of the first view, in the whole units that positions are rounded to."""
MAX_DOTS = 15_000
MAX_NAMED = 500
_LEAST_SPAN = 1e-5
"""Of the world's width: some hundred metres."""


@dataclass(frozen=True)
class Map:
    placed: int
    """How many entities have a position."""
    thinned: bool
    world: float
    """The width of the world, in the map's units."""
    corner: tuple[float, float]
    """Of the first view, from the world's north-west."""
    alone: str
    linked: str
    links: str
    named: list[tuple[str, str]]
    """Dots with their names, if they are few."""
    doubtful: list[tuple[int, str]]
    """Each pair's place in the list, and its line."""


def draw_map(run: Run, profiles: Profiles, doubtful: Pairs) -> Map | None:
    columns = run.job.entities.columns.values()
    column = next((column for column in columns if column.kind.field.kind == "geo" and len(column.lines)), None)
    if column is None:
        return None
    placed = column.first >= 0
    lat, lon = column.lines.select("lat", "lon").to_numpy()[column.first].T
    points = _project(lat, lon, placed)
    # A few stray coordinates should not decide the first view.
    low, high = (
        np.quantile(points[placed], 0.01, 0, method="lower"),
        np.quantile(points[placed], 0.99, 0, method="higher"),
    )
    world = 1 / max(*(1.15 * (high - low) / (WIDTH, HEIGHT)), _LEAST_SPAN / WIDTH)
    corner = (low + high) / 2 * world - (WIDTH / 2, HEIGHT / 2)
    points = np.round(points * world - corner).astype(np.int64)

    def lines(starts: np.ndarray, ends: np.ndarray) -> str:
        steps = np.hstack([points[starts], points[ends] - points[starts]])[placed[starts] & placed[ends]]
        steps = steps[:: -(-len(steps) // MAX_DOTS) or 1]
        return "".join("M{} {}l{} {}".format(*step) for step in steps.tolist())

    cluster, links = run.resolution.cluster, run.resolution.links
    in_cluster = np.bincount(cluster)[cluster] > 1
    alone, linked = np.flatnonzero(placed & ~in_cluster), np.flatnonzero(placed & in_cluster)
    named = np.flatnonzero(placed) if placed.sum() <= MAX_NAMED else np.arange(0)
    marks = [lines(*ends) for ends in zip(doubtful.left[:, None], doubtful.right[:, None], strict=True)]
    return Map(
        int(placed.sum()),
        max(len(alone), len(linked), len(links)) > MAX_DOTS,
        float(world),
        (float(corner[0]), float(corner[1])),
        lines(alone, alone),
        lines(linked, linked),
        lines(links.left, links.right),
        [(lines(row, row), profile.name) for row, profile in zip(named[:, None], profiles.of(named), strict=True)],
        [(place, line) for place, line in enumerate(marks) if line],
    )


def _project(lat: np.ndarray, lon: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """As shares of the world's width. The world is cut opposite the data, so that longitude 180 splits no city."""
    middle = np.degrees(np.angle(np.exp(1j * np.radians(lon[placed])).mean()))
    x = ((lon - middle + 180) % 360 + middle) / 360
    return np.column_stack([x, 0.5 - np.arcsinh(np.tan(np.radians(lat.clip(-85, 85)))) / (2 * np.pi)])
