"""Two made-up catalogues of the same works, full of near-identical siblings, in different vocabularies."""

import random
from dataclasses import dataclass
from itertools import count

from kgstem.vocabulary import TYPE

SOURCE = "http://library.example/"
TARGET = "http://hall.example/"
GENRES = [("Sonata", "Sonate"), ("Symphony", "Symphonie"), ("Quartet", "Quatuor"), ("Mass", "Messe"), ("Trio", "Trio")]
KEYS = [f"{note} {mode}" for note in ("C", "D", "E flat", "F", "G", "A", "B flat") for mode in ("major", "minor")]
TEMPOS = ["Allegro", "Adagio", "Andante", "Presto", "Largo", "Rondo", "Scherzo"]
SYLLABLES = [onset + vowel + end for onset in "bdfgklmnprstvz" for vowel in "aeiou" for end in ("", "n", "r")]

Triple = tuple[str, str, str, bool]
"""Subject, predicate, object, and whether the object is a literal."""


@dataclass(frozen=True)
class Work:
    id: int
    composer: str = ""
    title: str = ""
    genre: tuple[str, str] | None = None
    number: int = 0
    key: str = ""
    opus: int = 0
    year: int = 0
    part_of: int | None = None


@dataclass(frozen=True)
class Catalogues:
    source: list[Triple]
    target: list[Triple]
    links: set[tuple[str, str]]


def make_catalogues(size: int, alone: float = 0.2, seed: int = 0) -> Catalogues:
    """About `size` works a side. The share `alone` of all works is only in the source, and as many in the target."""
    chance = random.Random(seed)
    works = _works(round(size / (1 - alone)), chance)
    source: list[Triple] = []
    target: list[Triple] = []
    links, lots = set(), {}
    aliases = chance.sample(range(len(works)), len(works))
    for work in works:
        lot = lots[work.id] = chance.random() if work.part_of is None else lots[work.part_of]
        if lot >= alone:
            source += _library_record(work, chance)
        if lot < 1 - alone:
            target += _hall_record(work, aliases, chance)
        if alone <= lot < 1 - alone:
            links.add((f"{SOURCE}work/{work.id}", f"{TARGET}piece/{aliases[work.id]}"))
    return Catalogues(source, target, links)


def as_ntriples(triples: list[Triple]) -> str:
    return "".join(f'<{s}> <{p}> "{o}" .\n' if literal else f"<{s}> <{p}> <{o}> .\n" for s, p, o, literal in triples)


def _works(size: int, chance: random.Random) -> list[Work]:
    works: list[Work] = []
    ids = count()
    while len(works) < size:
        composer, year, opus = f"{_word(chance)} {_word(chance)}", chance.randrange(1650, 1950), count(1)
        for genre in chance.sample(GENRES, 2):
            for number in range(1, chance.randint(3, 7)):
                year += chance.randrange(3)
                work = Work(next(ids), composer, "", genre, number, chance.choice(KEYS), next(opus), year)
                works.append(work)
                tempos = chance.sample(TEMPOS, 3) if chance.random() < 0.15 else []
                works += [Work(next(ids), title=tempo, part_of=work.id) for tempo in tempos]
        for _ in range(chance.randint(2, 8)):
            title = " ".join(_word(chance) for _ in range(chance.randint(1, 3)))
            works.append(Work(next(ids), composer, title, opus=next(opus), year=year + chance.randrange(9)))
    return works[:size]


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))).capitalize()


def _mistyped(text: str, chance: random.Random) -> str:
    place = chance.randrange(len(text))
    return text[:place] + text[place + 1 :] if chance.random() < 0.15 else text


def _library_record(work: Work, chance: random.Random) -> list[Triple]:
    node, composer = f"{SOURCE}work/{work.id}", f"{SOURCE}person/{work.composer.replace(' ', '')}"
    title = f"{work.genre[0]} No. {work.number} in {work.key}" if work.genre else work.title
    record = [(node, TYPE, SOURCE + "Work", False), (node, SOURCE + "title", title, True)]
    if work.part_of is not None:
        return [*record, (node, SOURCE + "partOf", f"{SOURCE}work/{work.part_of}", False)]
    record += [
        (node, SOURCE + "composer", composer, False),
        (composer, SOURCE + "name", work.composer, True),
        (composer, SOURCE + "wrote", node, False),
    ]
    optional = [(node, SOURCE + "opus", f"Op. {work.opus}", True), (node, SOURCE + "year", str(work.year), True)]
    return record + [triple for triple in optional if chance.random() < 0.75]


def _hall_record(work: Work, aliases: list[int], chance: random.Random) -> list[Triple]:
    node, making = f"{TARGET}piece/{aliases[work.id]}", f"{TARGET}making/{aliases[work.id]}"
    title = _mistyped(work.genre[1] if work.genre else work.title, chance)
    record = [(node, TYPE, TARGET + "Piece", False), (node, TARGET + "heading", title, True)]
    if work.part_of is not None:
        return [*record, (f"{TARGET}piece/{aliases[work.part_of]}", TARGET + "movement", node, False)]
    name = ", ".join(reversed(work.composer.split()))
    record += [(making, TARGET + "made", node, False), (making, TARGET + "by", _mistyped(name, chance), True)]
    optional = [
        (node, TARGET + "opusNumber", f"opus {work.opus:03}", True),
        (making, TARGET + "on", f"{work.year + (chance.random() < 0.1)}-01-01", True),
    ]
    if work.genre:
        optional += [(node, TARGET + "rank", str(work.number), True), (node, TARGET + "key", work.key, True)]
    return record + [triple for triple in optional if chance.random() < 0.8]
