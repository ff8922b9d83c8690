"""The experiments of the STEM paper, scored on real links and unseen labels: `python -m benchmarks.stem`."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np
import polars as pl
import yaml
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

import kgstem
from benchmarks.abox import WORKS, files_of
from benchmarks.common import DATA, print_table
from kgstem.blocking import Pairs
from kgstem.evaluation import Counts
from kgstem.links import read_gold
from kgstem.matching.matcher import in_chunks
from kgstem.matching.registry import choose_matcher
from kgstem.matching.stem import voting_thresholds
from kgstem.pipeline.cross_validation import validate
from kgstem.pipeline.job import Job, read_job
from kgstem.pipeline.run import conclude
from kgstem.pipeline.scoring import Blocked, block, first_matcher, score
from kgstem.pipeline.settings import settle

Rows = Iterator[Sequence[object]]
Prepared = tuple[Job, Blocked]
FOLDS, DRAWS = 4, 3
PLACES = DATA / "places" / "pit-osm-fsq"
PUBLISHED = {
    "4-het": {"nb": 0.51, "stem-nb": 0.93, "linear": 0.43, "stem-lin": 0.86},
    "9-het": {"nb": 0.55, "stem-nb": 0.99, "linear": 0.58, "stem-lin": 0.94},
}
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
AMPLITUDES = (0.05, 0.25, 0.5)


def prepare(sources: Sequence[Any], mapping: Any, cardinality: str = "n:m", **options: Any) -> Prepared:
    job = read_job(settle(list(sources), mapping, cardinality, options))
    return job, block(job)


def doremus(task: str, peer: str | None) -> Prepared:
    """With the paper's own Duke or Silk configuration, or else with no mapping."""
    sources, gold = files_of(f"doremus/{task}"), DATA / "doremus" / task / "stem-gold.csv"
    if peer is None:
        return prepare(sources, None, "1:1", classes=WORKS, gold=gold)
    mapping = yaml.safe_load(kgstem.import_config(DATA / "peer-configs" / f"{task}-{peer}.xml").text)
    if peer == "duke":
        return prepare(sources[::-1], mapping, gold=gold)
    return prepare(sources, mapping, "n:1", gold=gold)  # Silk's <Filter limit="1">


def using(prepared: Prepared, matcher: str, **options: Any) -> Prepared:
    """The same candidates with other options. The matcher is the prepared one, or STEM on top of it."""
    job, blocked = prepared
    options = job.settings.options | options
    policy = replace(job.settings.policy, threshold=0.5 if "stem" in matcher else options.get("threshold", 0.5))
    chosen = choose_matcher(matcher, options)
    job = replace(job, settings=replace(job.settings, matcher=chosen, options=options, policy=policy))
    return job, replace(blocked, matcher=first_matcher(job))


def f1(prepared: Prepared, world: str = "closed") -> float:
    return validate(*prepared, FOLDS, world).mean("f1")


def published_rows(jobs: dict[tuple[str, str], Prepared]) -> Rows:
    for (task, peer), prepared in jobs.items():
        for matcher in ("nb", "stem-nb") if peer == "duke" else ("linear", "stem-lin"):
            chosen = using(prepared, matcher)
            yield task, f"`{matcher}`", f"{PUBLISHED[task][matcher]:.2f}", f1(chosen, "open"), f1(chosen)
    for task in PUBLISHED:
        default = doremus(task, None)
        yield task, "default, no mapping, 1:1", "", f1(default, "open"), f1(default)


def leaky_rows(jobs: dict[tuple[str, str], Prepared]) -> Rows:
    """The table of the reference code: the labelled pairs that have a vote, and the matches that have none."""
    for (task, peer), (job, blocked) in jobs.items():
        scored = score(job, blocked)
        scores = scored.matcher.decide(job.entities, scored.pairs, scored.assessed)
        votes = scores[:, None] >= voting_thresholds(job.settings.options)
        at, match = scored.pairs.find(*job.labels.select("left", "right").to_numpy().T), job.labels["match"].to_numpy()
        kept = votes[at].any(axis=1) | match
        table, labels = votes[at[kept]], match[kept]
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
        accepted = SVC().fit(table, labels).predict(votes)
        hits = int(accepted[at[match]].sum())
        inside = cross_val_score(SVC(), table, labels, scoring="f1", cv=folds).mean()
        real = Counts(hits, int(accepted.sum()) - hits, int(match.sum()) - hits)
        yield task, peer.title(), 2 * labels.mean() / (1 + labels.mean()), float(inside), real.f1


def curve_rows(prepared: Prepared) -> Rows:
    for threshold in THRESHOLDS:
        alone = validate(*using(prepared, "nb", threshold=threshold), FOLDS, "closed")
        stacked = f1(using(prepared, "stem-nb", threshold=threshold))
        yield f"{threshold:g}", *map(alone.mean, ("precision", "recall", "f1")), stacked


def amplitude_rows(prepared: Prepared) -> Rows:
    for votes in (2, 5, 20):
        yield votes, *(f1(using(prepared, "stem-nb", votes=votes, amplitude=amplitude)) for amplitude in AMPLITUDES)


def open_f1(found: np.ndarray, match: np.ndarray) -> float:
    return Counts(int((found & match).sum()), int((found & ~match).sum()), int((~found & match).sum())).f1


def label_rows(rule: Prepared) -> Rows:
    """Without the default matcher, whose built-in model has seen these labels."""
    gold = read_gold(PLACES / "train.csv")
    left, right, match = (column.to_numpy() for column in rule[0].with_gold(read_gold(PLACES / "valid.csv")).labels)

    def of_links(prepared: Prepared, labels: pl.DataFrame) -> float:
        job = prepared[0].with_gold(labels)
        return open_f1(conclude(job, score(job, prepared[1])).resolution.links.find(left, right) >= 0, match)

    def of_similarities(labels: pl.DataFrame) -> float:
        job, blocked = rule[0].with_gold(labels), rule[1]
        a, b, known = (column.to_numpy() for column in job.labels)
        pairs = Pairs.of(np.append(a, left), np.append(b, right))
        distances = in_chunks(blocked.matcher.distances, job.entities, blocked.statistics, pairs)
        tolerances = [each.tolerance for each in blocked.matcher.rules.values()]
        similarities = np.nan_to_num(np.exp(-distances / tolerances), nan=0.5)
        found = SVC(C=10).fit(similarities[pairs.find(a, b)], known).predict(similarities[pairs.find(left, right)])
        return open_f1(found & (blocked.candidates.pairs.find(left, right) >= 0), match)

    for size in (25, 100, 400, len(gold)):
        draws = [gold.sample(size, seed=seed) for seed in range(DRAWS if size < len(gold) else 1)]
        nb, stem = (mean(of_links(using(rule, name), labels) for labels in draws) for name in ("nb", "stem-nb"))
        yield f"{size:,}", nb, stem, mean(map(of_similarities, draws))


def time_rows(prepared: Prepared) -> Rows:
    for votes in (1, 5, 20, 100):
        started = time.process_time()
        job, blocked = using(prepared, "stem-nb", votes=votes)
        conclude(job, score(job, blocked))
        yield votes, f"{time.process_time() - started:.1f}"


def on_works() -> None:
    jobs = {(task, peer): doremus(task, peer) for task in PUBLISHED for peer in ("duke", "silk")}
    header = "Task", "Matcher", "Published", "Open world", "Closed world"
    print_table("STEM on DOREMUS: F1 over 4 folds of `stem-gold.csv`", header, published_rows(jobs))
    header = "Task", "Base", "Accepting every row", "SVM, 4 folds of the table", "That SVM on all candidates"
    print_table("F1 on a table built as the reference code builds it", header, leaky_rows(jobs))
    works = jobs["4-het", "duke"]
    header = "Threshold", "`nb` precision", "`nb` recall", "`nb` F1", "`stem-nb` F1"
    print_table("The threshold curve (4-het, closed world)", header, curve_rows(works))
    header = "N", *(f"a = {amplitude}" for amplitude in AMPLITUDES)
    print_table("F1 of `stem-nb` over N and amplitude (4-het, closed world)", header, amplitude_rows(works))


def on_places() -> None:
    sources, gold = [PLACES / "source.ttl.gz", PLACES / "target.ttl.gz"], PLACES / "train.csv"
    rule = prepare(sources, "place", gold=gold, matcher="nb")
    header = "Labels", "`nb`", "`stem-nb`", "SVM on similarities"
    title = f"Fewer labels (`{PLACES.name}`, F1 on `valid.csv`, mean of {DRAWS} draws)"
    print_table(title, header, label_rows(rule))
    title = f"Learning, scoring and resolving {len(rule[1].candidates.pairs):,} candidates with `stem-nb`"
    print_table(title, ("N", "CPU seconds"), time_rows(rule))


def main() -> None:
    on_works()
    on_places()


if __name__ == "__main__":
    main()
