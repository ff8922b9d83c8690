"""Score links or annotations against a gold file."""

from os import PathLike
from typing import TYPE_CHECKING, Any

import polars as pl

from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.evaluation import score_links
from kgstem.evaluation.charts import check_chart_path
from kgstem.evaluation.report import Report
from kgstem.files import FilePath, plain_name
from kgstem.links import LinksLike, as_links, read_gold
from kgstem.progress import note

if TYPE_CHECKING:
    from kgstem.annotation.evaluation import AnnotationEvaluation


@verb
def evaluate(
    links: LinksLike,
    gold: "FilePath | Any",
    *,
    world: str | None = None,
    two_sided: bool | None = None,
    errors: int = 10,
    plots: FilePath | None = None,
) -> "Report | AnnotationEvaluation":
    """Precision, recall and F1 of a link set, a link file or a file of annotations.

    `world` is `open` or `closed`; the default is closed when the gold has no negatives. `two_sided` says whether the
    same id means different entities in a pair's first and second place; the default is told from the links. The
    result has `precision`, `recall`, `f1`, `to_dict()` and `write_plots(path)`, and prints as a report.
    """
    if plots is not None:
        check_chart_path(plots)
    result = _score_annotations(links, gold, world) or _score_links(links, gold, world, two_sided, errors)
    if plots is not None:
        result.write_plots(plots)
    return result


def _score_annotations(path: LinksLike, gold: FilePath, world: str | None) -> Any:
    if not isinstance(path, str | PathLike) or not plain_name(path).endswith((".jsonl", ".ndjson", ".json")):
        return None
    from kgstem.annotation.evaluation import evaluate_annotations

    return evaluate_annotations(path, gold, world)


def _score_links(links: LinksLike, gold: FilePath, world: str | None, two_sided: bool | None, errors: int) -> Report:
    frame, labels = as_links(links).frame, read_gold(gold)
    if labels.is_empty():
        raise KgstemError(f"{gold} labels no pair as the same or different.")
    linked_ids = pl.concat([frame["source"], frame["target"]]).implode()
    if frame.height and not (labels["source"].is_in(linked_ids).any() or labels["target"].is_in(linked_ids).any()):
        note(f"No id of {gold}, such as {labels['source'][0]}, is among the links' ids, such as {frame['source'][0]}.")
    return Report(**vars(score_links(frame, labels, world, two_sided=two_sided)), errors=errors)
