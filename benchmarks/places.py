"""Places: F1 on the test labels, with the training labels and with none."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from statistics import mean
from unittest.mock import patch

import kgstem
from benchmarks.common import CACHE, DATA, print_table
from kgstem.evaluation import score_links
from kgstem.links import read_gold
from kgstem.matching.stack import MODELS, Stack
from training.places.labelled import SETS, sources_of
from training.places.model import fit

PLACES = DATA / "places"


@contextmanager
def left_out(city: str) -> Iterator[None]:
    """Make the built-in place model one that never saw this city. It is trained once for each shipped model."""
    saved = CACHE / f"place-{sha256((MODELS / 'place.json.gz').read_bytes()).hexdigest()[:12]}-without-{city}.json"
    if not saved.exists():
        CACHE.mkdir(exist_ok=True)
        saved.write_text(json.dumps(fit(without_city=city).to_json()))
    with patch.object(Stack, "built_in", return_value=Stack.from_json(json.loads(saved.read_text()))):
        yield


def run(name: str, **options: object) -> kgstem.LinkSet:
    sources = sources_of(name)
    with left_out(name.split("-")[0]):
        return (kgstem.link if len(sources) == 2 else kgstem.dedupe)(*sources, mapping="place", **options)


def labelled_sets() -> Iterator[tuple]:
    rows = []
    for name in SETS:
        test, unlabelled = read_gold(PLACES / name / "test.csv"), run(name)
        runs = run(name, gold=PLACES / name / "train.csv"), unlabelled
        rows.append((f"`{name}`", *(score_links(links.to_frame(), test).f1 for links in runs)))
        yield rows[-1]
    for kind in ("osm", "dedupe"):
        yield f"Mean of `{kind}`", *(mean(row[column] for row in rows if kind in row[0]) for column in (1, 2))


def main() -> None:
    print_table("Places, city left out of the built-in model", ("Data", "With labels", "No labels"), labelled_sets())


if __name__ == "__main__":
    main()
