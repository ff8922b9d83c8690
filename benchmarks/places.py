"""Places: F1 on the test labels, with the training labels and with none."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import polars as pl

import kgstem
from benchmarks.common import CACHE, DATA, print_table
from kgstem.domains.place import PlaceStack
from kgstem.evaluation import score_links
from kgstem.links import read_gold
from training.places.labelled import SETS, sources_of
from training.places.model import SOURCES, fit, observed

PLACES = DATA / "places"
SPLINK = dict(zip((*SETS, "pit-complete"), (0.873, 0.929, 0.781, 0.865, 0.844, 0.612, 0.820), strict=True))
"""As published with the data: trained on `train.csv`, with the threshold chosen on the test labels."""


FOLDS = (
    ("pit", "towns", "osm-porto"),
    ("sin", "museums-fr", "osm-moscow"),
    ("sea", "stations-de", "overture-pairs", "osm-andorra", "osm-monaco"),
)
"""The cities and tasks that are left out of training together."""
_observed = cache(observed)


def model_without(fold: tuple[str, ...]) -> Path:
    """It is trained once for each shipped model."""
    saved = CACHE / f"place-{sha256(PlaceStack.model_file.read_bytes()).hexdigest()[:12]}-without-{fold[0]}.json"
    if not saved.exists():
        CACHE.mkdir(exist_ok=True)
        saved.write_text(json.dumps(fit([_observed(name) for name in SOURCES if not name.startswith(fold)]).to_json()))
    return saved


def left_out(name: str) -> AbstractContextManager[object]:
    """Make the built-in place model one that never saw this task, or this set's city."""
    for fold in FOLDS:
        if name.startswith(fold):
            model = PlaceStack.from_json(json.loads(model_without(fold).read_text()))
            return patch.object(PlaceStack, "built_in", return_value=model)
    return nullcontext()


def run(name: str, **options: object) -> kgstem.LinkSet:
    sources = sources_of(name)
    with left_out(name):
        return (kgstem.link if len(sources) == 2 else kgstem.dedupe)(*sources, mapping="place", **options)


def labelled_sets() -> Iterator[tuple]:
    rows = []
    for name in SETS:
        test, train = read_gold(PLACES / name / "test.csv"), PLACES / name / "train.csv"
        with tempfile.TemporaryDirectory() as folder:
            few = Path(folder, "few.csv")
            read_gold(train).sample(20, seed=0).write_csv(few)
            runs = run(name, gold=train), run(name, gold=few), run(name)
        scores = [score_links(links.to_frame(), test).f1 for links in runs]
        rows.append((f"`{name}`", SPLINK[name], *scores, blocking_recall(runs[-1], test)))
        yield rows[-1]
    for kind in ("osm", "dedupe"):
        yield f"Mean of `{kind}`", *(mean(row[column] for row in rows if kind in row[0]) for column in range(1, 6))
    reference, links = read_gold(PLACES / "pit-complete" / "reference.csv"), run("pit-complete")
    f1 = score_links(links.to_frame(), reference).f1
    yield "`pit-complete`, closed world", SPLINK["pit-complete"], "", "", f1, blocking_recall(links, reference)


def blocking_recall(links: kgstem.LinkSet, gold: pl.DataFrame) -> float:
    matches = links.run.job.with_gold(gold).labels.filter("match")
    found = links.run.scored.blocked.candidates.pairs.find(matches["left"].to_numpy(), matches["right"].to_numpy())
    return float((found >= 0).mean())


def calibration() -> Iterator[tuple]:
    """With no labels, over the test pairs of all six sets that were candidates."""
    judged = []
    for name in SETS:
        found = run(name).run
        labels = found.job.with_gold(read_gold(PLACES / name / "test.csv")).labels
        at = found.scored.pairs.find(labels["left"].to_numpy(), labels["right"].to_numpy())
        judged.append(labels.with_columns(score=found.scores[at]).filter(at >= 0))
    for low, high in pairwise((0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)):
        pairs = pl.concat(judged).filter(pl.col("score").is_between(low, high))
        yield f"{low} to {high}", f"{len(pairs):,}", pairs["score"].mean(), pairs["match"].mean()


def london() -> Iterator[tuple]:
    for name in ("tfl_bikes", "underground"):
        links = kgstem.dedupe(DATA / "london" / f"{name}.ttl", mapping="place")
        yield f"`{name}`", len(links.run.job.entities), len(links)


def main() -> None:
    header = "Data", "Splink, `train.csv`", "`train.csv`", "20 labels", "No labels", "Blocking recall"
    print_table("Places: F1, with the city left out of the built-in model", header, labelled_sets())
    print_table("Calibration", ("Score", "Pairs", "Mean score", "Share that match"), calibration())
    print_table("London, where each entity is distinct", ("Data", "Entities", "Links"), london())


if __name__ == "__main__":
    main()
