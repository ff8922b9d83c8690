"""The places of a made city, many of them alike without being the same."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from training.places.words import LARGE, Language, invented

_EXTENTS = {"park": 6, "school": 3, "station": 2, "museum": 2}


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
    centre: tuple[float, float]
    """Of the town."""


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
    phone: str = ""
    website: str = ""


class City:
    def __init__(self, language: Language, random: Random, size: int, has_categories: bool, towns: int) -> None:
        self.language, self.random, self.has_categories = language, random, has_categories
        self.width = ((size / towns) ** 0.5 + 4) * random.choice((25, 50, 100, 200, 500))
        self.common = [invented(language, random) for _ in range(30 + size // 3)]
        spread = towns**0.5 * random.choice((4000, 15_000, 40_000)) * (towns > 1)
        self.towns = [(invented(language, random), *(random.uniform(0, spread) for _ in "xy")) for _ in range(towns)]
        self.districts, self.streets = {}, {}

    def word(self) -> str:
        if self.random.random() < 0.5:
            return invented(self.language, self.random)
        return self.common[int(len(self.common) * self.random.random() ** 2)]

    def site(self, near: Site | None = None, metres: float = 0) -> Site:
        random = self.random
        town, *centre = self.towns[int(len(self.towns) * random.random() ** 2)]
        x, y = (middle + random.triangular(-self.width / 2, self.width / 2) for middle in centre)
        if near:
            town, centre = near.town, near.centre
            x, y = near.x + random.gauss(0, metres), near.y + random.gauss(0, metres)
        area = int(x // 1100), int(y // 1100)
        district, postcode = self.districts.setdefault(area, (self.word(), str(random.randrange(10_000, 99_999))))
        street = self.streets.setdefault((x // 700, y // 70), (self.word(), random.choice(self.language.streets)))
        return Site(x, y, int(x % 700 / 3) + 1, *street, district, postcode, town, (x, y), tuple(centre))

    def contacts(self, sharing: Place | None = None) -> dict[str, str]:
        """Branches and departments often have the switchboard and the website of the whole."""
        random = self.random
        phone, website = str(random.randrange(10**9, 10**10)), f"{random.getrandbits(40):x}.com"
        if sharing:
            phone = random.choice((phone, phone, sharing.phone, sharing.phone[:-3] + phone[:3]))
            website = random.choice((sharing.website, f"{sharing.website}/branch/{phone[-4:]}{random.randrange(99)}"))
        return {"phone": phone, "website": website}

    def business(self, site: Site) -> Place:
        random = self.random
        category, generics = random.choice(self.language.trades)
        roll = random.random()
        core = tuple(self.word() for _ in range(1 if self.language.unspaced else random.choice((1, 1, 2, 2, 3))))
        if roll < 0.16:
            core = (random.choice((site.district, site.town)),) if roll < 0.1 else (site.street, site.street_type[0])
        generic = random.choice(generics) if roll < 0.85 else ""
        return Place(core, generic, category, site, extent=_EXTENTS.get(category, 1), **self.contacts())

    def chain(self) -> Iterator[Place]:
        first = self.business(self.site())
        first = replace(first, core=(self.word(), *first.core[2:]), extent=1)
        sites = [first.site]
        for _ in range(self.random.choice((1, 1, 2, 4, 10))):
            site = self.random.choice((self.site(), self.site(first.site, self.random.choice((400, 1000, 3000)))))
            if all(abs(site.x - other.x) + abs(site.y - other.y) > 250 for other in sites):
                sites.append(site)
        return (replace(first, site=site, **self.contacts(first)) for site in sites)

    def institutions(self) -> Iterator[Place]:
        """What every town has, under one name and often at one address."""
        first = self.business(self.site())
        sites = {site.town: site for site in (self.site() for _ in range(self.random.choice((2, 3, 8))))}
        address = {"house": 1, "street": first.site.street, "street_type": first.site.street_type}
        core = self.random.choice(((first.generic or first.core[0],), first.core))
        for site in sites.values():
            site = replace(site, **address) if self.random.random() < 0.5 else site
            yield replace(first, core=core, generic="", site=site, **self.contacts())

    def landmark(self) -> Iterator[Place]:
        """A large place, and the smaller ones that are named after it."""
        random, site, core = self.random, self.site(), (self.word(),)
        category, generic, extent = random.choice(LARGE)
        yield Place(core, generic, category, site, extent=extent, **self.contacts())
        for _ in range(random.choice((0, 1, 2, 3))):
            namesake = replace(self.business(self.site(site, random.choice((30, 10 * extent)))), core=core)
            bare = self.has_categories and random.random() < 0.4 and namesake.category != category
            if bare or namesake.generic:
                yield replace(namesake, generic="" if bare else namesake.generic, mark=" ")

    def complex(self) -> Iterator[Place]:
        """A mall or museum, with its tenants at its address and parts that carry its name."""
        random, site = self.random, self.site()
        generic = random.choice(self.language.complexes)
        whole = Place(tuple(self.word() for _ in range(random.choice((1, 1, 2)))), generic, generic, site, extent=2)
        whole = replace(whole, **self.contacts())
        yield whole
        name = self.language.joiner.join((*whole.core, generic))

        def inside() -> Site:
            return replace(site, x=site.x + random.gauss(0, 20), y=site.y + random.gauss(0, 20))

        for _ in range(random.choice((0, 1, 2, 4, 8))):
            tenant = replace(self.business(inside()), within=name, extent=1)
            yield replace(tenant, mark=random.choice(("", "", "", name, f"({name})")))
        for part in random.sample(self.language.parts, random.choice((0, 1, 2, 3))):
            hosted = replace(whole, core=(part,), generic="", mark=f"@ {name}")
            named = hosted if not self.language.unspaced and random.random() < 0.3 else replace(whole, mark=part)
            yield replace(named, category=part, site=inside(), extent=1, **self.contacts(whole))
        if self.has_categories and random.random() < 0.5:
            served = random.choice(("bus stop", "taxi", "parking", "parking entrance", "tram stop", "information"))
            yield replace(whole, mark=" ", category=served, site=self.site(site, 40), extent=1)

    def siblings(self) -> Iterator[Place]:
        random, first = self.random, self.business(self.site())
        word, metres = random.choice(self.language.series), random.choice((15, 40, 100, 300))
        start = random.choice((1, 1, 1, random.randrange(400)))
        signs = random.choice((range(start, start + 4), range(start, start + 4), "ABCD"))
        marks = [f"{sign}{word}" if self.language.unspaced else f"{word} {sign}".strip() for sign in signs]
        marks = self.language.marks[:4] if random.random() < 0.25 else marks
        for mark in marks[: random.choice((2, 2, 3, 4))]:
            site = self.site(first.site, metres)
            site = replace(first.site, x=site.x, y=site.y) if metres < 50 else site
            yield replace(first, mark=mark, site=site, **self.contacts(first))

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
            yield replace(first, generic=self.random.choice(generics), category=category, site=site, **self.contacts())

    def colleagues(self) -> Iterator[Place]:
        """An office building: many of one trade, and some who share a first name or a family name."""
        random, first = self.random, self.business(self.site())
        for _ in range(random.choice((2, 3, 5, 12))):
            other = self.business(first.site)
            core = random.choice([other.core, (self.word(),), (self.word(), self.word())])
            if len(first.core) > 1 and random.random() < 0.25:
                core = random.choice([(first.core[0], self.word()), (self.word(), first.core[1])])
            yield replace(
                random.choice((first, other)), core=core, extent=1, **self.contacts(random.choice((None, first)))
            )

    def complexes(self, size: int) -> list[Place]:
        return [place for _ in range(size // 5) for place in self.complex()]

    def scattered(self, size: int) -> list[Place]:
        """Mostly one or two to a town. Many are named after it, or have no name but their trade's."""
        random, found = self.random, {}
        while len(found) < size:
            group = random.choices((None, self.institutions, self.chain, self.siblings), (70, 3, 1, 1))[0]
            for place in group() if group else [self.business(self.site())]:
                place = replace(place, core=(place.site.town,)) if not group and random.random() < 0.15 else place
                found.setdefault((place.core, place.generic, place.mark, place.site.town), place)
        return list(found.values())

    def neighbours(self) -> Iterator[Place]:
        """Next door to each other, often in one trade, and with names that may share letters or a first word."""
        random, first = self.random, self.business(self.site())
        yield first
        other = self.business(self.site(first.site, random.choice((5, 12, 40))))
        if random.random() < 0.5:
            other = replace(other, generic=first.generic or other.generic, category=first.category)
        roll, word = random.random(), first.core[0]
        if roll < 0.2 and not self.language.unspaced:
            other = replace(
                other, core=(random.choice((self.word()[:2] + word.lower(), word[:3] + self.word().lower())),)
            )
        elif roll < 0.35 and len(first.core) > 1:
            other = replace(other, core=(*first.core[:-1], self.word()))
        yield other

    def hamlets(self, size: int) -> list[Place]:
        """Small groups with nothing else around, which are no more one place for that."""
        groups = (
            self.neighbours,
            self.complex,
            self.namesakes,
            self.institutions,
            self.chain,
            self.landmark,
            self.siblings,
        )
        found = {}
        while len(found) < size:
            for place in islice(self.random.choices(groups, (12, 2, 2, 2, 3, 1, 1))[0](), 4):
                found.setdefault((place.core, place.generic, place.mark, place.site.x // 300), place)
        return list(found.values())

    def places(self, size: int) -> list[Place]:
        groups = (self.chain, self.complex, self.siblings, self.stops, self.namesakes, self.colleagues)
        groups += self.institutions, self.landmark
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
