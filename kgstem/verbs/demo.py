"""The whole job on the example city, with no network and no server."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import kgstem
from kgstem.arguments import verb
from kgstem.building.result import Build
from kgstem.errors import KgstemError
from kgstem.evaluation import Evaluation, score_links
from kgstem.files import FilePath, bundled, writing
from kgstem.links import read_gold
from kgstem.sparql import open_store
from kgstem.verbs.linkset import LinkSet
from kgstem.vocabulary import SAME_AS

GRAPH = "http://valmora.example/clean"
_MARKER = ".kgstem-demo"


@dataclass(frozen=True)
class Demo:
    folder: Path
    places: Evaluation
    events: Evaluation
    """Scores of the entities that SPARQL found in the store."""
    mentions: pl.DataFrame
    example: tuple[str, list[str]]
    """An entity and its records."""

    def __str__(self) -> str:
        job = shlex.quote(str(self.folder / "city.yaml"))
        entity, records = self.example
        lines = [
            "Valmora is a made-up city. Four publishers describe it, each in its own vocabulary.",
            "kgstem found their duplicates without labels, fused them into a clean knowledge base, published",
            "that to an embedded store, read it back with SPARQL and scored it against the city's gold standard:",
            "",
            "          links  precision  recall",
            *(
                f"  {name}  {score.pairs['linked'].sum():5}  {score.precision:9.2f}  {score.recall:6.2f}"
                for name, score in (("places", self.places), ("events", self.events))
            ),
            "",
            *(f"  <{entity}> owl:sameAs <{record}>" for record in records),
            "",
            f"It also linked {len(self.mentions)} mentions in {self.mentions['id'].n_unique()} texts to the city:",
            "",
            *(f'  "{text}" is <{entity}>' for text, entity in self.mentions.select("text", "entity").head(2).rows()),
            "",
            f"See the build:    open {self.folder / 'city.kgstem' / 'report.html'}",
            f"See the links:    open {self.folder / 'places.html'} or {self.folder / 'events.html'}",
            f"Run it yourself:  kgstem build {job}",
        ]
        return "\n".join(lines)


@verb
def demo(output: FilePath = "kgstem-demo") -> Demo:
    """Build, publish, score and annotate the example city, in a new folder or one that the demo made.

    The city's files are copied there once, so changes to them are kept and show in the next run.
    """
    folder = Path(output)
    _prepare(folder)
    built = kgstem.build(folder / "city.yaml", allow_removal=True)
    with open_store(folder / "store") as store:
        found = store.select(f"SELECT ?entity ?record WHERE {{ GRAPH <{GRAPH}> {{ ?entity <{SAME_AS}> ?record }} }}")
    places, events = (_score(folder, built, mapping, found) for mapping in ("place", "event"))
    example = found.sort("record").group_by("entity", maintain_order=True).agg("record").row(0)
    mentions = kgstem.annotate(kgstem.topic(folder / "city"), folder / "texts.jsonl", output=folder / "mentions.jsonl")
    return Demo(folder, places, events, mentions.to_frame(), example)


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


def _score(folder: Path, built: Build, mapping: str, found: pl.DataFrame) -> Evaluation:
    links = LinkSet(built.runs[mapping], 0)
    links.write(folder / f"{mapping}-links.ttl")
    links.report(folder / f"{mapping}s.html")
    records = found.join(built.members.filter(mapping=mapping), "record", "semi")
    pairs = records.join(records, "entity").select(source="record", target="record_right")
    return score_links(pairs.filter(pl.col("source") < pl.col("target")), read_gold(folder / f"{mapping}s.csv"))
