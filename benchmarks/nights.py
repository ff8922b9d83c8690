"""A city's feeds night after night, and how well a build's IRIs last through them."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from random import Random

BASE, GRAPH = "http://valmora.example/id/", "http://valmora.example/clean"
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
REPLACED_BY = "http://purl.org/dc/terms/isReplacedBy"
FEEDS = {"place": ("council", "tourism"), "event": ("listings", "tickets")}
MINTING = ("tourism", "listings")
"""These give every record a new IRI each night."""
ADDED, EDITED, REMOVED, RETURNING = 0.02, 0.04, 0.015, 0.2
_SORTS = ("Cafe", "Hotel", "Bakery", "Museum", "Theatre", "Bar")


class City:
    """Each thing has a record in one feed or two. A record is edited, removed or put back on its own."""

    def __init__(self, folder: Path, size: int, seed: int = 0) -> None:
        self.folder, self.random, self.night = folder, Random(seed), 0
        self.records: list[dict] = []
        self.things = 0
        for kind in FEEDS:
            for _ in range(size):
                self._add(kind)

    def job(self, store: str) -> Path:
        path = self.folder / "city.yaml"
        keys = {"sources": ["feeds/"], "base": BASE, "prefer": ["tourism.jsonld"], "output": "clean.nt"}
        path.write_text(json.dumps(keys | {"publish": {"to": store, "graph": GRAPH}}))
        return path

    def advance(self) -> None:
        self.night += 1
        for record in self.records:
            if record["absent"]:
                record["absent"] = self.random.random() > RETURNING
            elif self.random.random() < EDITED:
                self._edit(record)
            else:
                record["absent"] = self.random.random() < REMOVED
        for _ in range(max(1, round(ADDED * self.things))):
            self._add(self.random.choice(list(FEEDS)))

    def write(self) -> dict[str, int]:
        """The feeds, and the thing that each record's IRI stands for."""
        feeds, truth = defaultdict(list), {}
        for number, record in enumerate(self.records):
            crawl = f"crawl{self.night}/" * (record["feed"] in MINTING)
            if not record["absent"]:
                truth[iri := f"http://{record['feed']}.example/{crawl}{number}"] = record["thing"]
                feeds[record["feed"]].append(
                    _feature(iri, record) if record["feed"] == "council" else _node(iri, record)
                )
        (self.folder / "feeds").mkdir(exist_ok=True)
        for name, nodes in feeds.items():
            collection = {"type": "FeatureCollection", "features": nodes}
            graph = {"@context": {"@vocab": "http://schema.org/"}, "@graph": nodes}
            ending, content = ("geojson", collection) if name == "council" else ("jsonld", graph)
            (self.folder / "feeds" / f"{name}.{ending}").write_text(json.dumps(content))
        return truth

    def _word(self) -> str:
        return "".join(self.random.choice("bdfgklmnprstv") + self.random.choice("aeiou") for _ in range(4)).title()

    def _add(self, kind: str) -> None:
        random, self.things = self.random, self.things + 1
        if kind == "place":
            values = {"name": f"{self._word()} {random.choice(_SORTS)}", "lat": random.uniform(43.7, 43.74)}
            values |= {"lon": random.uniform(7.25, 7.29), "address": f"{random.randint(1, 200)} {self._word()} Street"}
        else:
            venue = random.choice([record for record in self.records[:40] if "lat" in record])
            start = f"{date(2030, 1, 1) + timedelta(random.randrange(90))}T{random.randint(10, 21)}:00:00"
            values = {"name": f"{self._word()} {self._word()} Live", "start": start, "venue": dict(venue)}
        for feed in random.sample(FEEDS[kind], random.choice((1, 2))):
            self.records.append(values | {"feed": feed, "thing": self.things, "absent": False})

    def _edit(self, record: dict) -> None:
        """A name gains or loses its article or a letter, or a point moves by some 20 m."""
        edit, name = self.random.randrange(3 if "lat" in record else 2), record["name"]
        if edit == 0:
            record["name"] = name.removeprefix("The ") if name.startswith("The ") else f"The {name}"
        elif edit == 1:
            record["name"] = name[:-1] if name.endswith("s") else name + "s"
        else:
            record["lat"] += self.random.gauss(0, 0.0002)


def _feature(iri: str, place: dict) -> dict:
    point = {"type": "Point", "coordinates": [place["lon"], place["lat"]]}
    return {
        "type": "Feature",
        "id": iri,
        "geometry": point,
        "properties": {key: place[key] for key in ("name", "address")},
    }


def _node(iri: str | None, record: dict) -> dict:
    if "start" in record:
        own = {"@type": "Event", "startDate": record["start"], "location": _node(None, record["venue"])}
    else:
        point = {"latitude": f"{record['lat']:.6f}", "longitude": f"{record['lon']:.6f}"}
        own = {"@type": "Place", "address": {"streetAddress": record["address"]}, "geo": point}
    return {"name": record["name"]} | own | ({"@id": iri} if iri else {})


@dataclass
class Tally:
    """Judges the published graph alone, as someone who cites its IRIs would."""

    surviving: int = 0
    kept: int = 0
    lost: set[str] = field(default_factory=set)
    """IRIs that once were published and lead nowhere."""
    misleading: set[str] = field(default_factory=set)
    """IRIs that lead to another thing than they did."""
    meant: dict[str, set[int]] = field(default_factory=dict)
    _living: dict[str, set[int]] = field(default_factory=dict)

    def note(self, triples: list[tuple[str, str, str]], truth: dict[str, int]) -> dict[str, set[int]]:
        """Remember what each IRI means, even in a graph that a killed build left half written."""
        living = defaultdict(set)
        for subject, predicate, value in triples:
            if predicate == SAME_AS and value in truth:
                living[subject].add(truth[value])
        self.meant = dict(living) | self.meant
        return living

    def judge(self, triples: list[tuple[str, str, str]], truth: dict[str, int]) -> None:
        living, present = self.note(triples, truth), set(truth.values())
        survivors = {subject: value for subject, predicate, value in triples if predicate == REPLACED_BY}
        stated = {subject for subject, _, _ in triples}
        for iri, things in self._living.items():
            self.surviving += bool(things & present)
            self.kept += bool(things & living.get(iri, set()))
        for iri, things in self.meant.items():
            leads_to = survivors.get(iri, iri)
            if leads_to not in stated:
                self.lost.add(iri)
            elif (leads_to in living and not things & (living[leads_to] | self.meant[leads_to])) or (
                iri in living and not things & living[iri]
            ):
                self.misleading.add(iri)
        self._living = living
