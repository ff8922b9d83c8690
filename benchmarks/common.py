"""What the benchmarks share: where the public data is, and how results are printed."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

DATA = Path(os.environ.get("KGSTEM_DATA", Path(__file__).parents[2] / "shared" / "data"))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time, as the docs hold it."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
