"""What each field does to a score: the pair is scored again, without it or with other values."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kgstem.arrays import runs
from kgstem.blocking import Pairs
from kgstem.explanation.profiles import columns_of, short_paths
from kgstem.fields.entities import Entities
from kgstem.matching.comparison import Comparison
from kgstem.matching.matcher import Matcher, in_chunks
from kgstem.pipeline.run import Run

STRANGERS = 4
SURE_LOG_ODDS = 8


@dataclass(frozen=True)
class Effects:
    alone: np.ndarray
    """Each pair's score if it had no rival."""
    without: dict[str, np.ndarray]
    """By field, that score if neither entity had the field."""


def field_effects(run: Run, left: np.ndarray, right: np.ndarray) -> Effects:
    entities, matcher = _copies(run, left, right), run.scored.matcher
    pairs = Pairs.of(np.arange(len(left)), len(left) + np.arange(len(left)))

    def score(entities: Entities) -> np.ndarray:
        assessed = matcher.assess(Comparison(entities, run.scored.blocked.statistics, pairs))
        return decide_apart(matcher, entities, pairs, assessed)

    having = [name for name, column in entities.columns.items() if len(column.lines)]
    return Effects(score(entities), {name: score(entities.without(name)) for name in having})


def field_weights(run: Run, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
    """By field, each pair's log-odds less the midpoint of those with equal values and with unrelated ones.

    Taking a field away says less, since a model may never have met a pair without it.
    """
    count = 2 * STRANGERS
    firsts, seconds = np.repeat(left, count), np.repeat(right, count)
    entities = _copies(run, firsts, seconds)
    pairs = Pairs.of(np.arange(len(firsts)), len(firsts) + np.arange(len(firsts)))

    def log_odds(entities: Entities) -> np.ndarray:
        assessed = in_chunks(run.scored.matcher.assess, entities, run.scored.blocked.statistics, pairs)
        return assessed[:, 0].clip(-SURE_LOG_ODDS, SURE_LOG_ODDS).reshape(-1, count).mean(axis=1, dtype=np.float64)

    own, weights, turn = log_odds(entities), {}, np.arange(len(firsts)) % count
    for name, column in run.job.entities.columns.items():
        having = np.flatnonzero(column.lengths)
        if len(having) > 2 and (column.lengths[left] * column.lengths[right]).any():
            kept = np.where(turn % 2, firsts, seconds)
            strangers = having[np.linspace(0, len(having) - 1, STRANGERS).astype(int)][turn % STRANGERS]
            rows = np.concatenate([kept, np.where(turn < STRANGERS, strangers, kept)])
            weights[name] = own - log_odds(_with_values_of(entities, run.job.entities, name, rows))
    return weights


def _with_values_of(entities: Entities, whole: Entities, name: str, rows: np.ndarray) -> Entities:
    """With those rows' values in the field, also where a description repeats them."""
    changed = {name: whole.columns[name].take(rows)}
    for column in columns_of(entities, "description"):
        if (key := column.kind.field.name) != name and "value" in changed[name].lines:
            kept = column.lines.join(entities.columns[name].lines, ["row", "value"], "anti")
            added = whole.columns[key].take(rows).lines.join(changed[name].lines, ["row", "value"], "semi")
            changed[key] = replace(column, lines=pl.concat([kept, added]).sort("row", "path", "value"))
    return replace(entities, columns=entities.columns | changed)


def decide_apart(matcher: Matcher, entities: Entities, pairs: Pairs, assessed: np.ndarray) -> np.ndarray:
    """Each left entity's pairs as a job of their own, since a matcher adapts to all that it decides at once."""
    jobs = (slice(start, start + length) for start, length in zip(*runs(pairs.left), strict=True))
    return np.concatenate([matcher.decide(entities, pairs[job], assessed[job]) for job in jobs], dtype=np.float64)


def path_effects(run: Run, left: int, right: int) -> dict[str, float]:
    """The parts of a pair's log-odds, largest first, since one field may hold all that the matcher read."""
    entities, pair = _copies(run, np.array([left]), np.array([right])), Pairs.of(np.array([0]), np.array([1]))
    if not (parts := run.scored.matcher.parts(Comparison(entities, run.scored.blocked.statistics, pair))):
        return {}
    terms = pl.DataFrame({"name": short_paths(pl.Series(list(parts), dtype=pl.String)), "part": list(parts.values())})
    terms = terms.group_by("name", maintain_order=True).sum()
    return dict(terms.sort(-pl.col("part").abs(), maintain_order=True).rows())


def _copies(run: Run, left: np.ndarray, right: np.ndarray) -> Entities:
    """Each pair has entities of its own, so that no pair is another's rival."""
    entities = run.job.entities.take(np.concatenate([left, right]))
    return replace(entities, is_target=np.repeat([False, entities.linking], len(left)))
