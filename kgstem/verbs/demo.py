"""The whole job on the example city, with no network and no server."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import kgstem
from kgstem.arguments import verb
from kgstem.errors import KgstemError
from kgstem.evaluation import Evaluation, score_links
from kgstem.files import FilePath, bundled, writing
from kgstem.links import read_gold
from kgstem.sparql import open_store
from kgstem.vocabulary import SAME_AS

GRAPH = "http://valmora.example/links"
_MARKER = ".kgstem-demo"


@dataclass(frozen=True)
class Demo:
    folder: Path
    places: Evaluation
    events: Evaluation
    """Scores of the links that SPARQL found in the store."""
    mentions: pl.DataFrame

    def __str__(self) -> str:
        city, report = shlex.quote(str(self.folder / "city")), self.folder / "places.html"
        example = self.places.pairs.filter("linked").sort("source", "target").head(1)
        lines = [
            "Valmora is a made-up city. Four publishers describe it, each in its own vocabulary.",
            "kgstem found their duplicates without labels, published them to an embedded store,",
            "read them back with SPARQL and scored them against the city's gold standard:",
            "",
            "          links  precision  recall",
            *(
                f"  {name}  {score.pairs['linked'].sum():5}  {score.precision:9.2f}  {score.recall:6.2f}"
                for name, score in (("places", self.places), ("events", self.events))
            ),
            "",
            *(f"  <{source}> owl:sameAs <{target}>" for source, target in example.select("source", "target").rows()),
            "",
            f"It also linked {len(self.mentions)} mentions in {self.mentions['id'].n_unique()} texts to the city:",
            "",
            *(f'  "{text}" is <{entity}>' for text, entity in self.mentions.select("text", "entity").head(2).rows()),
            "",
            f"See the links:    open {report} or {report.with_stem('events')}",
            f"Run it yourself:  kgstem dedupe {city} -m place -o links.ttl",
        ]
        return "\n".join(lines)


@verb
def demo(output: FilePath = "kgstem-demo") -> Demo:
    """Deduplicate, publish, score and annotate the example city, in a new folder or one that the demo made.

    The city's files are copied there once, so changes to them are kept and show in the next run.
    """
    folder = Path(output)
    _prepare(folder)
    places, events = (_reconcile(folder, mapping) for mapping in ("place", "event"))
    mentions = kgstem.annotate(kgstem.topic(folder / "city"), folder / "texts.jsonl", output=folder / "mentions.jsonl")
    return Demo(folder, places, events, mentions.to_frame())


def _prepare(folder: Path) -> None:
    example = bundled("gold")
    try:
        if folder.exists() and not (folder / _MARKER).exists() and (folder.is_file() or any(folder.iterdir())):
            raise KgstemError(f"{folder} exists and the demo did not make it. Name a new folder with -o.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        (folder / "city").mkdir(exist_ok=True)
    except OSError as error:
        raise KgstemError(f"Cannot write to {folder}: {error.strerror}. Name another folder with -o.") from error
    for original in example.rglob("*.*"):
        if not (copy := folder / original.relative_to(example)).exists():
            with writing(copy) as stream:
                stream.write(original.read_bytes())


def _reconcile(folder: Path, mapping: str) -> Evaluation:
    name, graph = f"{mapping}s", f"{GRAPH}/{mapping}s"
    links = kgstem.dedupe(folder / "city", mapping=mapping)
    links.write(folder / f"{mapping}-links.ttl")
    links.report(folder / f"{name}.html")
    kgstem.publish(links, folder / "store", graph=graph, allow_removal=True)
    with open_store(folder / "store") as store:
        found = store.select(f"SELECT ?source ?target WHERE {{ GRAPH <{graph}> {{ ?source <{SAME_AS}> ?target }} }}")
    return score_links(found, read_gold(folder / f"{name}.csv"))
