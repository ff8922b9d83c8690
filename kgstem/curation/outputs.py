"""An output never takes the place of an input."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from kgstem.errors import KgstemError
from kgstem.files import FilePath


def check_not_input(output: FilePath | None, inputs: Iterable[object]) -> None:
    """Inputs that are not files or folders, such as URLs and graphs, are passed over."""
    if output is None:
        return
    target = Path(output).resolve()
    for given in (Path(found) for found in inputs if isinstance(found, str | PathLike) and Path(found).exists()):
        if target.exists() and target.samefile(given):
            raise KgstemError(f"Cannot write {output}: it is the input {given}. Name another file.")
        if target.is_relative_to(given.resolve()):
            raise KgstemError(f"Cannot write {output}: it would become part of the input {given}. Write it elsewhere.")
