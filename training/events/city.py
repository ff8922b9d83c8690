"""What really happens in a made-up city: every event here differs from every other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

from training.events.vocabulary import Vocabulary
from training.events.words import LANGUAGES, phrases, proper_name


@dataclass(frozen=True)
class Venue:
    names: list[str]
    other_name: str
    """A former name, or that of a part of it."""
    addresses: list[str]
    other_address: str
    """Another entrance, a meeting point, or the organiser's office."""
    district: str
    town: str
    lat: float
    lon: float


@dataclass(frozen=True)
class Event:
    titles: list[str]
    venue: Venue
    start: datetime
    """On the local clock."""
    minutes: int
    series: int
    room: str = ""
    other_title: str = ""
    """A title that has nothing in common with the others."""
    performer: str = ""


class City:
    def __init__(self, random: Random, size: int) -> None:
        self.random = random
        self.language = random.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]
        self.name = proper_name(self.language, random)
        self.offset = timedelta(hours=random.choice((-8, -7, -5, -4, 0, 1, 1, 2, 5.5, 8, 10)))
        self.days = max(2, min(365, round(size / random.choice((1, 2, 4, 8, 15, 40)))))
        self.first_day = datetime(2024, 1, 1) + timedelta(days=random.randrange(700))
        self.centre = random.uniform(-50, 60), random.uniform(-170, 170)
        self.districts = [proper_name(self.language, random) for _ in range(6)]
        self.local_words = {sort: proper_name(self.language, random) for sort in ("stage", "hall", "park")}
        """Generic words that no list of ours has, as in most languages."""
        count = max(2, round(size ** random.uniform(0.25, 0.7)))
        self.venues = {sort: [self._venue(sort) for _ in range(count)] for sort in ("stage", "hall", "park")}
        self.series = 0
        self.vocabulary = Vocabulary(self.language, random)
        self.seasons = [" ".join(self.vocabulary.words()) for _ in range(3)]

    def events(self, size: int) -> list[Event]:
        """Some cities have a bit of everything; others are one library service or one chain of cinemas."""
        programmes = {self._show: 6, self._run: 2, self._screenings: 0.6, self._classes: 2, self._meetings: 1}
        programmes |= {self._outdoors: 3, self._matches: 1, self._festival: 0.5, self._exhibition: 0.7}
        programmes |= {self._gatherings: 6}
        weights = [weight * self.random.random() ** 4 for weight in programmes.values()]
        found: dict[tuple, Event] = {}
        while len(found) < size:
            self.series += 1
            for event in self.random.choices(list(programmes), weights)[0]():
                # One room holds one event at a time, with exceptions: parks, and programmes that say so by a room.
                found.setdefault((event.venue.names[0], event.room, event.start), event)
            if self.series > 20 * size:
                break
        return list(found.values())[:size]

    def at_another_branch(self, event: Event) -> Event:
        """The same thing at the same hour somewhere else, unless a performer or its title ties it to one place."""
        is_tied = (event.performer and self.random.random() < 0.5) or len(event.titles[0].split()) > 4
        if is_tied or any(name in event.titles[0] + event.other_title for name in event.venue.names):
            return event
        sort = next(sort for sort, venues in self.venues.items() if event.venue in venues)
        others = [self._venue(sort) for _ in range(self.random.choice((1, 6)))]
        return replace(event, venue=max(others, key=lambda venue: _shared_words(venue, event.venue)))

    def in_another_town(self, event: Event) -> Event:
        """The same thing at a venue of the same name: every town has a town hall."""
        far = self._venue("hall")
        moved = replace(far, names=event.venue.names, town=proper_name(self.language, self.random), lat=far.lat + 0.3)
        return replace(event, venue=moved)

    def in_another_room(self, event: Event) -> Event:
        """Something else at the same hour, unless the event is out of doors."""
        if event.venue in self.venues["park"]:
            return event
        other = self._new(self.random.choice(("shows", "classes")), "hall", (0,), (60, 90, 120))
        return replace(other, venue=event.venue, start=event.start, room=self._other_room(event))

    def _venue(self, sort: str) -> Venue:
        random = self.random
        name = " ".join(proper_name(self.language, random) for _ in range(random.choice((1, 1, 2))))
        district = random.choice(self.districts)
        names = phrases(self.language, sort, random, x=district if random.random() < 0.1 else name)
        if random.random() < 0.3:
            names = [random.choice(("{} {}", "{1} {0}")).format(name, self.local_words[sort]), name]
        addresses = phrases(self.language, "streets", random, x=proper_name(self.language, random))
        other_name = phrases(self.language, sort, random)[0]
        other_address = phrases(self.language, "streets", random, x=proper_name(self.language, random))[0]
        spread = 0.02 if random.random() < 0.85 else 0.4
        town = self.name if spread < 0.1 else proper_name(self.language, random)
        point = (random.gauss(axis, spread) for axis in self.centre)
        return Venue(names, other_name, addresses, other_address, district, town, *point)

    def _at(self, sort: str) -> Venue:
        venues = self.venues[sort]
        return venues[int(len(venues) * self.random.random() ** 2)]

    def _new(self, entry: str, sort: str, hours: tuple[float, ...], lengths: tuple[int, ...]) -> Event:
        random = self.random
        day = random.randrange(self.days)
        if random.random() < 0.35 and self.days > 7:
            day -= day % 7  # the busy day of the week
        start = self.first_day + timedelta(days=day, hours=random.choice(hours))
        titles, slogan = phrases(self.language, entry, random), phrases(self.language, "slogans", random)[0]
        room = self.language.pick("rooms", random) if sort != "park" and random.random() < 0.3 else ""
        event = Event(titles, self._at(sort), start, random.choice(lengths), self.series, room, slogan)
        return self._billed(event) if entry == "shows" and random.random() < 0.6 else event

    def _billed(self, show: Event) -> Event:
        """A performer and a work. A title may name either, both, or the series or the supporting act as well."""
        random, language = self.random, self.language
        performer, guest = (" ".join(proper_name(language, random) for _ in range(words)) for words in (2, 2))
        work = phrases(language, "works", random, a=self.vocabulary.words()[0])[0]
        one, other = random.sample((performer, work), 2)
        titles = [one, *(language.pick("billings", random).format(x=performer, w=work) for _ in range(2))]
        titles += [random.choice((f"{random.choice(self.seasons)}: {one}", f"{one}, {guest}", f"{one} + {guest}"))]
        random.shuffle(titles)
        return replace(show, titles=titles, other_title=other, performer=performer)

    def _repeated(self, event: Event, steps: tuple[int, ...], most: int) -> Iterator[Event]:
        step = self.random.choice(steps)
        for turn in range(self.random.randint(1, min(most, 2 + self.days // step))):
            yield _later(event, days=turn * step)

    def _show(self) -> Iterator[Event]:
        show = self._new("shows", "stage", (15, 18, 19, 19, 19.5, 19.5, 20, 20, 20, 20.5, 21), (60, 90, 120, 180))
        yield show
        chance = self.random.random()
        if chance < 0.08:  # the late show
            yield _later(show, minutes=show.minutes + self.random.choice((0, 30, 60)))
        elif chance < 0.16:  # on tour
            for days in self.random.sample(range(1, 9), self.random.randint(1, 4)):
                yield replace(_later(show, days=days), venue=self._at("stage"))
        elif chance < 0.22:  # on the other stage
            other = self._new("shows", "stage", (0,), (show.minutes, 90, 120))
            yield replace(other, venue=show.venue, start=show.start, room=self._other_room(show))
        elif chance < 0.28:  # a talk or a party beside it
            extra, form = self.language.pick("side_events", self.random), self.random.choice(("{}: {}", "{1} - {0}"))
            beside = _later(show, minutes=self.random.choice((-120, -90, -60, show.minutes)))
            yield replace(beside, titles=[form.format(extra, show.titles[0])], minutes=45, other_title="")

    def _run(self) -> Iterator[Event]:
        play = self._new("shows", "stage", (19, 19.5, 20), (90, 120, 150))
        matinee = self.random.choice((3, 4, 5, 5.5, 6, 7, 8))
        for evening in self._repeated(play, (1, 1, 1, 2, 7), 10):
            yield evening
            if self.random.random() < 0.3:
                yield _later(evening, hours=-matinee)

    def _screenings(self) -> Iterator[Event]:
        """Films, tours and timed entries, several times a day."""
        lengths = (10, 15, 20, 25, 30, 45, 50, 60, 100)
        first = self._new(self.random.choice(("shows", "classes")), "stage", (10, 11, 13.25, 14), lengths)
        step = -(-first.minutes // 15) * 15 + self.random.choice((0, 0, 0, 15, 30, 60, 120))
        venues = [first.venue, self._at("stage")][: self.random.choice((1, 1, 1, 2))]
        for day in self._repeated(first, (1, 1, 7), 3):
            for turn in range(self.random.randint(2, 4)):
                yield from (replace(_later(day, minutes=turn * step), venue=venue) for venue in venues)

    def _classes(self) -> Iterator[Event]:
        random = self.random
        first = self._new("classes", "hall", (9, 10, 10, 10.5, 11, 13, 14, 16, 17.5, 18, 19), (30, 45, 60, 60, 90, 120))
        courses, chance = [first], random.random()
        if chance < 0.25:  # levels, one after another or side by side
            step = random.choice((0, 0, first.minutes, first.minutes + 15))
            form = random.choice(("{} ({})", "{} - {}", "{1} {0}"))
            courses = [
                replace(
                    _later(first, minutes=turn * step),
                    titles=[form.format(title, level) for title in first.titles],
                    room=first.room if step else self.language.choices("rooms")[turn],
                    other_title="",
                )
                for turn, level in enumerate(phrases(self.language, "siblings", random))
            ]
        elif chance < 0.5:  # at several branches
            courses += [replace(first, venue=self._at("hall")) for _ in range(random.randint(1, 3))]
        elif chance < 0.7:  # something else in the next room
            other = self._new("classes", "hall", (0,), (60, 90, first.minutes))
            if other.titles != first.titles:
                courses.append(replace(other, venue=first.venue, start=first.start, room=self._other_room(first)))
        for course in courses:
            yield from self._repeated(course, (1, 7, 7, 7, 14, 28), 10)

    def _other_room(self, event: Event) -> str:
        return self.random.choice([room for room in self.language.choices("rooms") if room != event.room])

    def _gatherings(self) -> Iterator[Event]:
        """Titles in ordinary words, which unrelated events at the same hour may share, next door or across town."""
        random = self.random
        first = self._new("classes", "hall", (9, 10, 10, 11, 12, 14, 16, 18, 18.5, 19, 19), (45, 60, 60, 90, 120, 180))
        words = self.vocabulary.words()
        gatherings = [replace(first, titles=self.vocabulary.titles(words))]
        for _ in range(random.choice((0, 0, 0, 1, 1, 2))):
            other = self._new("classes", "hall", (0,), (60, 90, 120, first.minutes))
            if random.random() < 0.15:
                other = replace(other, venue=first.venue, room=self._other_room(first))
            start = first.start + timedelta(minutes=random.choice((0, 0, 0, 30, -30, 60)))
            gatherings.append(replace(other, titles=self.vocabulary.titles(self.vocabulary.akin(words)), start=start))
        for gathering in gatherings:
            yield from self._repeated(gathering, (7, 7, 14, 28), random.choice((1, 1, 8)))

    def _meetings(self) -> Iterator[Event]:
        meeting = self._new("meetings", "hall", (9, 10, 17, 18, 18.5, 19, 19), (60, 90, 120))
        yield from self._repeated(replace(meeting, other_title=""), (7, 14, 28), 5)

    def _outdoors(self) -> Iterator[Event]:
        """Many parks do much the same at the same hour, under titles that may name the park or change each time."""
        random = self.random
        first = self._new("outdoors", "park", (8.5, 9, 9, 9.5, 10, 10, 10, 13), (120, 120, 180, 180, 210, 240))
        form = self.language.pick("at_venue", random) if random.random() < 0.6 else "{t}"
        playful = random.random() < 0.3
        for venue in [first.venue, *(self._at("park") for _ in range(random.choice((0, 0, 0, 1, 3))))]:
            titles = [form.format(t=title, v=random.choice(venue.names)) for title in first.titles]
            for event in self._repeated(replace(first, venue=venue, titles=titles), (1, 3, 7, 7, 14, 28), 10):
                slogan = phrases(self.language, "slogans", random)
                yield replace(event, titles=slogan, other_title=titles[0]) if playful else event
                if random.random() < 0.05:  # a second shift
                    yield _later(event, minutes=event.minutes + random.choice((0, 60)))

    def _matches(self) -> Iterator[Event]:
        random = self.random
        home = random.choice(self.districts[:2])
        squads = random.choice((["", ""], phrases(self.language, "siblings", random)))
        sport, step = self.language.pick("sports", random), random.choice((0, 0, 90, 150))
        for match in self._repeated(self._new("sports", "park", (13, 15, 18, 19), (90, 120)), (3, 7), 5):
            away = proper_name(self.language, random)
            for turn, squad in enumerate(squads[:2] if squads[0] else [""]):
                titles = [f"{home} {squad} {sport} vs {away}", f"{squad} {sport}: {away} at {home}"]
                titles += [] if squad else [f"{home} - {away}"]
                yield replace(_later(match, minutes=turn * step), titles=titles, room=squad, other_title="")

    def _festival(self) -> Iterator[Event]:
        random = self.random
        days = random.randint(1, 4)
        whole = self._new("festivals", "stage", (10, 12, 17, 18), ((days - 1) * 1440 + 360,))
        yield replace(whole, room="", other_title="")
        form = random.choice(("{f}: {t}", "{t} - {f}", "{f} | {t}"))
        for turn in range(random.randint(2, 9)):
            act = self._new("shows", "stage", (0,), (45, 60, 90))
            start = whole.start + timedelta(days=random.randrange(days), hours=random.randint(0, 5))
            start = whole.start if turn == 0 else start
            titles = [form.format(f=whole.titles[0], t=act.titles[0]), *act.titles]
            venue = whole.venue if random.random() < 0.7 else act.venue
            yield replace(act, titles=titles, venue=venue, start=start, room=self._other_room(whole), other_title="")

    def _exhibition(self) -> Iterator[Event]:
        random = self.random
        whole = self._new("exhibitions", "hall", (0, 0, 9, 10), tuple(1440 * days + 480 for days in (9, 30, 60, 120)))
        yield replace(whole, other_title="")
        for _ in range(random.randint(0, 3)):
            titles = [f"{title}: {whole.titles[0]}" for title in phrases(self.language, "classes", random)]
            start = whole.start.replace(hour=random.choice((11, 14, 18))) + timedelta(days=random.choice((0, 1, 3, 8)))
            yield replace(whole, titles=titles, start=start, minutes=60, other_title="")


def _shared_words(one: Venue, two: Venue) -> int:
    return len(set(one.names[0].split()) & set(two.names[0].split()))


def _later(event: Event, **by: float) -> Event:
    return replace(event, start=event.start + timedelta(**by))
