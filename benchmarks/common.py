"""What the benchmarks share: where the public data is, and how results are printed."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

DATA = Path(os.environ.get("KGSTEM_DATA", Path(__file__).parents[2] / "shared" / "data"))
SCRIPTS = DATA.parent / "bench"
CACHE = Path(os.environ.get("KGSTEM_CACHE", Path(tempfile.gettempdir()) / "kgstem-benchmarks"))


def made_city(size: int = 336_900) -> Path:
    """A folder with `places.nt`, `places.parquet` and `gold.csv`, made once."""
    folder = CACHE / f"city-{size}"
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        subprocess.run([sys.executable, SCRIPTS / "make_city.py", str(size), unfinished], check=True)
        unfinished.rename(folder)
    return folder


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time, as the docs hold it."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
