"""Small SVG charts, for files and for pages. They load nothing, and all their text is escaped."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from kgstem import files
from kgstem.errors import KgstemError

WIDTH, HEIGHT = 420, 340
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, WIDTH - 20, 36, HEIGHT - 48
Point = tuple[float, float]


def line_chart(
    title: str,
    lines: Mapping[str, Iterable[Point]],
    x_label: str,
    y_label: str,
    *,
    x_max: float = 1.0,
    y_max: float = 1.0,
    diagonal: bool = False,
) -> str:
    """An `<svg>` of named lines, with both axes from 0. Several lines get a legend, and short ones get dots."""
    marks = [_path([(0, 0), (1, 1)], 'stroke="#999" stroke-dasharray="4 4"')] if diagonal else []
    for number, (name, line) in enumerate(lines.items()):
        colour = COLOURS[number % len(COLOURS)]
        points = [(x / x_max, y / y_max) for x, y in line if math.isfinite(x) and math.isfinite(y)]
        marks.append(_path(points, f'stroke="{colour}" stroke-width="2"'))
        if len(points) <= 25:
            marks += [f'<circle cx="{_x(x)}" cy="{_y(y)}" r="3" fill="{colour}"/>' for x, y in points]
        if len(lines) > 1:
            y = _BOTTOM - 16 * (len(lines) - number) + 6
            marks.append(f'<text x="{_LEFT + 8}" y="{y}" fill="{colour}" font-weight="600">— {escape(name)}</text>')
    return _chart(title, marks, x_label, y_label, x_max, y_max)


def histogram(title: str, counts: Sequence[float], x_label: str, y_label: str, *, x_max: float = 1.0) -> str:
    """An `<svg>` of equal bins from 0 to `x_max`."""
    top = round_up(max(counts, default=0))
    width = (_RIGHT - _LEFT) / max(len(counts), 1)
    bars = [
        f'<rect x="{_x(place / len(counts))}" y="{_y(count / top)}" width="{width * 0.92:.1f}" '
        f'height="{_BOTTOM - _y(count / top):.1f}" fill="{COLOURS[0]}"><title>{count:,}</title></rect>'
        for place, count in enumerate(counts)
    ]
    return _chart(title, bars, x_label, y_label, x_max, top)


def round_up(value: float) -> float:
    """An axis limit at or above the value that gives five round ticks."""
    if value <= 0:
        return 1.0
    scale = 10.0 ** math.floor(math.log10(value))
    return next(step * scale for step in (1, 1.5, 2, 2.5, 5, 10) if step * scale >= value)


def check_chart_path(path: files.FilePath) -> None:
    if not files.plain_name(path).endswith((".svg", ".html")):
        raise KgstemError(f"Cannot write plots to {path}: end its name with .svg or .html.")
    files.check_writable(path)


def write_charts(charts: Sequence[str], path: files.FilePath) -> None:
    """The charts two abreast, in one .svg or .html file."""
    check_chart_path(path)
    placed = "".join(
        f'<g transform="translate({place % 2 * WIDTH} {place // 2 * HEIGHT})">{chart}</g>'
        for place, chart in enumerate(charts)
    )
    text = _svg(placed, WIDTH * min(len(charts), 2), HEIGHT * math.ceil(len(charts) / 2))
    if files.plain_name(path).endswith(".html"):
        text = f'<!doctype html>\n<meta charset="utf-8">\n<title>kgstem plots</title>\n{text}'
    with files.writing(path) as stream:
        stream.write(f"{text}\n".encode())


def _chart(title: str, marks: list[str], x_label: str, y_label: str, x_max: float, y_max: float) -> str:
    parts = [f'<title>{escape(title)}</title><rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for share in (step / 5 for step in range(6)):
        parts += [
            _path([(0, share), (1, share)], 'stroke="#e4e4e4"'),
            f'<text x="{_LEFT - 6}" y="{_y(share) + 4}" text-anchor="end">{_tick(share * y_max)}</text>',
            f'<text x="{_x(share)}" y="{_BOTTOM + 17}" text-anchor="middle">{_tick(share * x_max)}</text>',
        ]
    parts += [
        f'<text x="{_LEFT}" y="20" font-size="14" font-weight="600">{escape(title)}</text>',
        f'<text x="{_x(0.5)}" y="{HEIGHT - 12}" text-anchor="middle">{escape(x_label)}</text>',
        f'<text transform="translate(15 {_y(0.5)}) rotate(-90)" text-anchor="middle">{escape(y_label)}</text>',
    ]
    return _svg("".join(parts + marks), WIDTH, HEIGHT)


def _svg(content: str, width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="12" fill="#333">{content}</svg>'
    )


def _path(points: Sequence[Point], style: str) -> str:
    return f'<polyline points="{" ".join(f"{_x(x)},{_y(y)}" for x, y in points)}" fill="none" {style}/>'


def _tick(value: float) -> str:
    return f"{value / 1000:g}k" if value >= 1000 else f"{value:.3g}"


def _x(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)
