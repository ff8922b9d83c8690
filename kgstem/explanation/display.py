"""Explanations as text and as HTML. Values from the data stay text in both."""

import re
import shutil
import textwrap
from functools import cache
from io import StringIO
from typing import TYPE_CHECKING

import jinja2

if TYPE_CHECKING:
    from kgstem.explanation.explanation import Explanation

OPEN_STREET_MAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
MAX_LETTERS = 160
MAX_VALUES = 8
MAX_PARTS = 12
KEY = (
    "A field weighs for a match (+) as far as its values agree, and against one (-) as far as they differ. "
    "Other records weigh as rivals or as support. A weight of 1 changes the odds 2.7 times. Weights do not add up."
)
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def clip(text: str, most: int = MAX_LETTERS) -> str:
    """One short line, with nothing that would steer a terminal or turn the text around it."""
    return _CONTROLS.sub(" ", text if len(text) <= most else f"{text[: most - 1]}…")


def few(values: list[str]) -> list[str]:
    more = len(values) - MAX_VALUES
    return [*map(clip, values[:MAX_VALUES]), *([f"and {more:,} more"] if more > 0 else [])]


def weight(effect: float) -> str:
    if abs(effect) < 0.3:
        return "little"
    return ("strongly " if abs(effect) >= 2 else "") + ("for" if effect > 0 else "against")


@cache
def templates(package: str) -> jinja2.Environment:
    """The package's `templates` folder, then this one's, then what all pages share."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [*map(jinja2.PackageLoader, (package, "kgstem.explanation")), jinja2.PackageLoader("kgstem", "static")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clip": clip,
        "few": few,
        "weight": weight,
        "number": "{:,}".format,
        "score": "{:.3f}".format,
    }
    environment.globals |= {"MAX_PARTS": MAX_PARTS, "KEY": KEY}
    return environment


def as_text(pair: "Explanation") -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    sides = pair.a, pair.b
    weights = Column("weight", justify="right", no_wrap=True)
    columns = Column(no_wrap=True), Column("A", overflow="fold"), Column("B", overflow="fold"), weights
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name, field in pair.fields.items():
        values = ["\n".join(few(side.readable(name))) for side in sides]
        if any(values):
            table.add_row(clip(name), *values, "" if field.weight is None else f"{field.weight:+z.1f}")
        if field.apart:
            table.add_row("", field.apart)
    if pair.score is not None:
        table.add_row("other records", "", "", f"{pair.context:+z.1f}")
    text = StringIO()
    width = shutil.get_terminal_size((110, 0)).columns
    Console(file=text, width=width, markup=False, emoji=False, color_system=None, force_jupyter=False).print(table)

    ids = (f"{side.id}  ({side.publisher})" if side.publisher else side.id for side in sides)
    lines = [f"{letter}  {clip(id_, 1000)}" for letter, id_ in zip("AB", ids, strict=True)]
    lines += ["", f"{pair.outcome.capitalize()}. {clip(pair.reason, 5000)}", ""]
    lines += [line.rstrip() for line in text.getvalue().splitlines()]
    lines += ["", *(clip(line, 500) for line in pair.related), *[""] * bool(pair.related), *textwrap.wrap(KEY, width)]
    if pair.parts:
        lines += ["", "The self-taught matcher's largest terms:"]
        lines += [f"  {part:+6.1f}  {clip(name)}" for name, part in list(pair.parts.items())[:MAX_PARTS]]
    return "\n".join(lines)
