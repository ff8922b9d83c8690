"""The places of a made city, many of them alike without being the same."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from training.places.words import CHINESE, Language, invented


@dataclass(frozen=True)
class Site:
    x: float
    y: float
    """In metres."""
    house: int
    street: str
    street_type: tuple[str, str]
    district: str
    postcode: str
    town: str
    door: tuple[float, float]
    """Where a geocoder puts the address."""


@dataclass(frozen=True)
class Place:
    core: tuple[str, ...]
    """The distinctive words of the name."""
    generic: str
    category: str
    site: Site
    mark: str = ""
    """What tells it from its siblings, which every publisher gives."""
    within: str = ""
    extent: float = 1
    """How much more than usual publishers disagree on its position."""


class City:
    def __init__(self, language: Language, random: Random, size: int, has_categories: bool) -> None:
        self.language, self.random, self.has_categories = language, random, has_categories
        self.width = (size**0.5 + 2) * random.choice((25, 50, 100, 200, 500))
        self.common = [invented(language, random) for _ in range(30 + size // 3)]
        self.town = invented(language, random)
        self.districts, self.streets = {}, {}

    def word(self) -> str:
        if self.random.random() < 0.5:
            return invented(self.language, self.random)
        return self.common[int(len(self.common) * self.random.random() ** 2)]

    def site(self, near: Site | None = None, metres: float = 0) -> Site:
        random = self.random
        x, y = (random.triangular(0, self.width) for _ in "xy")
        if near:
            x, y = near.x + random.gauss(0, metres), near.y + random.gauss(0, metres)
        area = int(x // 1100), int(y // 1100)
        district, postcode = self.districts.setdefault(area, (self.word(), str(random.randrange(10_000, 99_999))))
        street = self.streets.setdefault((x // 700, y // 70), (self.word(), random.choice(self.language.streets)))
        return Site(x, y, int(x % 700 / 3) + 1, *street, district, postcode, self.town, (x, y))

    def business(self, site: Site) -> Place:
        random = self.random
        category, generics = random.choice(self.language.trades)
        roll = random.random()
        core = tuple(self.word() for _ in range(1 if self.language is CHINESE else random.choice((1, 1, 2, 2, 3))))
        if roll < 0.16:
            core = (random.choice((site.district, site.town)),) if roll < 0.1 else (site.street, site.street_type[0])
        generic = random.choice(generics) if roll < 0.85 else ""
        return Place(core, generic, category, site, extent=4 if category in ("park", "school") else 1)

    def chain(self) -> Iterator[Place]:
        first = self.business(self.site())
        first = replace(first, core=(self.word(), *first.core[2:]), extent=1)
        sites = [first.site]
        for _ in range(self.random.choice((1, 1, 2, 4, 10))):
            site = self.site(first.site, self.random.choice((400, 1000, 3000, 10_000)))
            if all(abs(site.x - other.x) + abs(site.y - other.y) > 250 for other in sites):
                sites.append(site)
        return (replace(first, site=site) for site in sites)

    def complex(self) -> Iterator[Place]:
        """A mall or museum, with its tenants at its address and parts that carry its name."""
        random, site = self.random, self.site()
        generic = random.choice(self.language.complexes)
        whole = Place(tuple(self.word() for _ in range(random.choice((1, 1, 2)))), generic, generic, site, extent=2)
        yield whole
        name = self.language.joiner.join((*whole.core, generic))

        def inside() -> Site:
            return replace(site, x=site.x + random.gauss(0, 20), y=site.y + random.gauss(0, 20))

        for _ in range(random.choice((0, 1, 2, 4, 8))):
            tenant = replace(self.business(inside()), within=name, extent=1)
            yield replace(tenant, mark=random.choice(("", "", "", name, f"({name})")))
        for part in random.sample(self.language.parts, random.choice((0, 1, 2, 3))):
            hosted = replace(whole, core=(part,), generic="", mark=f"@ {name}")
            named = hosted if self.language is not CHINESE and random.random() < 0.3 else replace(whole, mark=part)
            yield replace(named, category=part, site=inside(), extent=1)
        if self.has_categories and random.random() < 0.5:
            served = random.choice(("bus stop", "taxi", "parking", "parking entrance", "tram stop", "information"))
            yield replace(whole, mark=" ", category=served, site=self.site(site, 40), extent=1)

    def siblings(self) -> Iterator[Place]:
        random, first = self.random, self.business(self.site())
        word, metres = random.choice(self.language.series), random.choice((15, 40, 100, 300))
        start = random.choice((1, 1, 1, random.randrange(400)))
        signs = random.choice((range(start, start + 4), range(start, start + 4), "ABCD"))
        marks = [f"{sign}{word}" if self.language is CHINESE else f"{word} {sign}".strip() for sign in signs]
        marks = self.language.marks[:4] if random.random() < 0.25 else marks
        for mark in marks[: random.choice((2, 2, 3, 4))]:
            site = self.site(first.site, metres)
            yield replace(first, mark=mark, site=replace(first.site, x=site.x, y=site.y) if metres < 50 else site)

    def stops(self) -> Iterator[Place]:
        """Named after their street and district, as bus stops and bike docks are."""
        first = self.site()
        for _ in range(self.random.choice((2, 3, 6))):
            site = self.site(first, 200)
            street = site.street if self.random.random() < 0.3 else self.word()
            yield Place((street, self.random.choice(self.language.streets)[0], first.district), "", "stop", site)

    def namesakes(self) -> Iterator[Place]:
        """One family's or landmark's name on several trades."""
        first = self.business(self.site())
        metres = self.random.choice((60, 150, 500))
        for category, generics in dict(self.random.sample(self.language.trades, 3)).items():
            site = self.site(first.site, metres)
            yield replace(first, generic=self.random.choice(generics), category=category, site=site)

    def colleagues(self) -> Iterator[Place]:
        """An office building: many of one trade, and some who share a first name or a family name."""
        random, first = self.random, self.business(self.site())
        for _ in range(random.choice((2, 3, 5, 12))):
            other = self.business(first.site)
            core = random.choice([other.core, (self.word(),), (self.word(), self.word())])
            if len(first.core) > 1 and random.random() < 0.25:
                core = random.choice([(first.core[0], self.word()), (self.word(), first.core[1])])
            yield replace(random.choice((first, other)), core=core, extent=1)

    def complexes(self, size: int) -> list[Place]:
        return [place for _ in range(size // 5) for place in self.complex()]

    def places(self, size: int) -> list[Place]:
        groups = (self.chain, self.complex, self.siblings, self.stops, self.namesakes, self.colleagues)
        weights = [self.random.random() * (2 if group in (self.complex, self.colleagues) else 1) for group in groups]
        grouped, found = self.random.choice((0.05, 0.15, 0.4)), {}
        while len(found) < size:
            alone = self.random.random() > grouped
            for place in [self.business(self.site())] if alone else self.random.choices(groups, weights)[0]():
                # Two places that chance gave one name on one corner could not be told apart by anyone.
                found.setdefault(
                    (place.core, place.generic, place.mark, place.site.x // 300, place.site.y // 300), place
                )
        return list(found.values())
