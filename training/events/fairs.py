"""Made-up lists of conferences, fairs and festivals: many towns, whole days, and dates that lists disagree on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from random import Random

from training.events.publishers import Listing
from training.events.words import ENGLISH, LANGUAGES, proper_name


@dataclass(frozen=True)
class Town:
    name: str
    other_name: str
    """In another language, or that of the larger town nearby."""
    country: str
    code: str


@dataclass(frozen=True)
class Fair:
    brand: list[str]
    form: str
    """Such as "Summit"."""
    suffix: str
    """The town, country or subject that tells it from others of the brand."""
    town: Town | None
    start: date
    days: int


def _fairs(random: Random, size: int) -> Iterator[Fair]:
    language = random.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]

    def name() -> str:
        return proper_name(language, random)

    countries = [(country, country[:3].upper()) for country in (name() for _ in range(random.choice((1, 4, 12))))]
    towns = [Town(name(), name(), *random.choice(countries)) for _ in range(random.choice((8, 30, 80)))]
    subjects = [name()[: random.choice((3, 4, 9, 9))] for _ in range(random.choice((15, 60)))]
    online, season = random.choice((0, 0, 0.2)), max(20, size // random.choice((1, 3, 6)))

    def placed(fair: Fair) -> Fair:
        town = towns[int(len(towns) * random.random() ** 2)]
        start = date(2025, 3, 1) + timedelta(random.randrange(season))
        return replace(fair, town=None if random.random() < online else town, start=start)

    while True:
        brand = [random.choice(subjects) if random.random() < 0.55 else name() for _ in range(random.choice((1, 1, 2)))]
        form = random.choice((language, ENGLISH)).pick("fairs", random) * (random.random() < 0.8)
        days = random.choice((1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 9, 30))
        fair, chance = placed(Fair(brand, form, "", None, date.min, days)), random.random()
        if chance < 0.25:  # a chain, in several towns
            for other in (placed(fair) for _ in range(random.randint(1, 7))):
                start = fair.start + timedelta(random.randint(-1, 1)) if random.random() < 0.3 else other.start
                suffix = random.choice((other.town.name, other.town.name, other.town.country)) if other.town else name()
                yield replace(other, suffix=suffix, start=start)
        elif chance < 0.33:  # tracks under one roof
            for subject in random.sample(subjects, random.randint(2, 3)):
                start = fair.start + timedelta(random.choice((0, 0, 1, days)))
                yield replace(fair, suffix=subject, start=start)
        elif chance < 0.38:  # again the next week, or on tour
            yield fair
            yield replace(fair, start=fair.start + timedelta(max(7, days)))
            yield replace(placed(fair), start=fair.start + timedelta(days))
        else:
            yield fair


class Lister:
    def __init__(self, random: Random) -> None:
        self.random, self.name = random, proper_name(ENGLISH, random)
        self.gives_year, self.gives_end = random.choice((0, 0.1, 0.7)), random.random() < 0.9
        self.place = random.choice(("{}, {}", "{} ({})", "{}", "town", "town", "hall"))
        self.uses_codes, self.careless = random.random() < 0.4, random.choice((0.03, 0.08, 0.15))
        self.hour = random.choice(("", "", "", "", "T00:00:00", "T09:00:00"))

    def listing(self, fair: Fair) -> Listing:
        start, end = self._dates(fair)
        times = {
            "start": f"{start}{self.hour}",
            "end": f"{end}{self.hour.replace('09', '18')}" * self.gives_end or None,
        }
        return {"label": self._title(fair), **times, **self._place(fair.town), "publisher": self.name}

    def _errs(self, times: float = 1) -> bool:
        return self.random.random() < self.careless * times

    def _title(self, fair: Fair) -> str:
        random, words = self.random, [*fair.brand, fair.form]
        if self._errs():
            words[-1] = random.choice(("", ENGLISH.pick("fairs", random)))
        title = ("" if (len(fair.brand[0]) % 3 == 0) != self._errs(1.5) else " ").join(words)
        if len(words) > 2 and fair.form and self._errs(0.3):
            title = "".join(word[:1] for word in words)
        if not (fair.town and fair.suffix in (fair.town.name, fair.town.country) and self._errs(2)):
            title += f" {fair.suffix}"
        elif random.random() < 0.5:
            title += f" {random.choice((fair.town.other_name, fair.town.code))}"
        if self._errs(0.7):
            extra = " ".join(proper_name(ENGLISH, random) for _ in range(random.randint(1, 3)))
            title = random.choice(("{} {}", "{} - {}", "{1} {0}", "{} by {}")).format(title, extra)
        if random.random() < self.gives_year:
            title = title.strip() + random.choice((" {}", " {}", " {}", "{}")).format(fair.start.year)
        return f"{title} {random.randint(2, 30)}" if self._errs(0.15) else title

    def _dates(self, fair: Fair) -> tuple[date, date]:
        """Some lists count the workshops before an event, or the days after it."""
        before, after = (self.random.choice((-1, 1, 1, 1, 2, 3)) * self._errs(times) for times in (0.7, 1.2))
        if fair.days > 7 and self._errs():  # listed from the day that it was found
            before = -self.random.randrange(fair.days // 2)
        start = fair.start - timedelta(max(before, 1 - fair.days))
        return start, max(start, fair.start + timedelta(max(0, fair.days - 1 + after)))

    def _place(self, town: Town | None) -> Listing:
        if town is None or self._errs(0.3):
            return {"venue": "Online"}
        name, country = town.other_name if self._errs() else town.name, town.code if self.uses_codes else town.country
        if self.place in ("town", "hall"):
            return {"town": name, "venue": f"{town.other_name[::-1]} Centre" if self.place == "hall" else None}
        return {"venue": self.place.format(name, country) + " & Online" * self._errs()}


def fair_listings(random: Random, size: int) -> Iterator[dict]:
    listers, overlap = [Lister(random) for _ in range(random.choice((2, 2, 3)))], random.choice((0.3, 0.5, 0.8))
    fairs = {(*fair.brand, fair.suffix, fair.start): fair for fair in islice(_fairs(random, size), size)}
    for number, fair in enumerate(fairs.values()):
        yield from ({"event": number, **lister.listing(fair)} for lister in listers if random.random() < overlap)
