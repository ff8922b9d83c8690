"""What `kgstem topic` says of the model that it built."""

import numpy as np
import polars as pl

from kgstem.annotation.filters import DIVERGENCES
from kgstem.annotation.labels.linker import LabelLinker
from kgstem.annotation.model import TopicModel
from kgstem.evaluation import charts

_BINS = 10
_BAR = 40
_TITLES = {
    "category": "Category distance",
    "cosine": "Cosine similarity",
    "kl": "Kullback-Leibler divergence",
    "js": "Jensen-Shannon divergence",
}
_METHODS = {
    "learned": "learned from the knowledge base's own links",
    "tagme": "TAGME's voting",
}


def summarise(model: TopicModel) -> str:
    """The distribution of each score, and the model's size."""
    lines = []
    for name, scores in _scores(model).items():
        lines += [_verdict(name, scores, model.thresholds.get(name)), *_bars(name, scores), ""]
    inside, whole = int(model.scores["topic"].sum()), len(model.scores)
    size = f"The topic has {inside:,} of {whole:,} entities" if inside < whole else f"All {whole:,} entities are used"
    rest = "; the others stay, less likely" if len(model.entities) > inside else ""
    taught = ", corrected by the gold" if model.feedback else ""
    return "\n".join([*lines, f"{size}{rest}. Linking: {_method(model)}{taught}."])


def _method(model: TopicModel) -> str:
    if not isinstance(model.linker, LabelLinker):
        return _METHODS[model.method]
    proper = model.linker.lexicon.forms.group_by("entity").agg(pl.col("proper").all())["proper"]
    return f"by labels, as names for {proper.sum():,} entities and as common terms for {(~proper).sum():,}"


def plots(model: TopicModel) -> list[str]:
    drawn = []
    for name, column in _scores(model).items():
        scores = column.drop_nulls().to_numpy()
        label = _TITLES[name]
        if name in DIVERGENCES:  # Their range is narrow and far from 0, where charts start.
            label, scores = f"excess over the least, {scores.min()}", scores - scores.min()
        top = charts.round_up(float(scores.max(initial=0)) + (name == "category"))
        counts, _ = np.histogram(scores, max(1, int(top)) if name == "category" else 50, (0, top))
        drawn.append(charts.histogram(_TITLES[name], counts.tolist(), label.lower(), "entities", x_max=top))
    return drawn


def _scores(model: TopicModel) -> dict[str, pl.Series]:
    return {name: model.scores[name] for name in model.scores.columns if name in _TITLES}


def _verdict(name: str, scores: pl.Series, threshold: float | None) -> str:
    unscored = f"{scores.null_count():,} have no {'path to a root' if name == 'category' else 'description'}"
    if threshold is None:
        return f"{_TITLES[name]}: not needed for this size, {unscored}"
    sign, passing = (">=", scores >= threshold) if name == "cosine" else ("<=", scores <= threshold)
    return f"{_TITLES[name]} {sign} {threshold}: {passing.sum():,} pass, {unscored}"


def _bars(name: str, column: pl.Series) -> list[str]:
    scores = column.drop_nulls().to_numpy()
    if name == "category":
        counts = np.bincount(scores.clip(max=_BINS))
        labels = [f"{depth}{'+' * (depth == _BINS)}" for depth in range(len(counts))]
    else:
        counts, edges = np.histogram(scores, _BINS)
        labels = [f"{edge:.4f}" for edge in edges[:-1]]
    lengths = np.ceil(_BAR * counts / counts.max(initial=1)).astype(int)
    return [
        f"{label:>8} {count:>9,} {'#' * length}" for label, count, length in zip(labels, counts, lengths, strict=True)
    ]
