"""How publishers list an event: each has habits of its own, and makes mistakes."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from random import Random
from zlib import crc32

from anyascii import anyascii

from training.events.city import City, Event
from training.events.words import CHINESE, LANGUAGES, phrases, proper_name

Listing = dict[str, str | None]
_CLOCKS = {"zoned": 10, "utc": 3, "no zone": 3, "date": 1, "midnight": 0.7, "local as utc": 0.5, "bare utc": 0.3}
_CLOCKS |= {"converted twice": 0.15}
_VENUE_STYLES = {"name": 12, "with room": 4, "with address": 7, "address": 2, "district": 1, "city": 1}
_VENUE_STYLES |= {"room": 0.7, "own name": 0.7}


class Publisher:
    def __init__(self, city: City, random: Random, has: dict[str, float], clock: str | None) -> None:
        """`has` gives the chance that a publisher gives a field at all; `clock` is imposed by whoever merged them."""
        self.city, self.random = city, random
        self.name = proper_name(city.language, random)
        self.has = {field: random.choice((1, 1, 0.9, 0.3)) * (random.random() < share) for field, share in has.items()}
        self.clock = clock or random.choices(list(_CLOCKS), list(_CLOCKS.values()))[0]
        self.venue_style = random.choices(list(_VENUE_STYLES), list(_VENUE_STYLES.values()))[0]
        self.end_style = random.choices(("true", "guessed", "end of day", "as start"), (16, 3, 1, 1))[0]
        self.rewords = random.choice((0, 0.05, 0.2, 0.5, 0.9))
        self.retitles = random.choice((0, 0, 0, 0.03, 0.1, 0.25))
        self.names_venue = random.choice((0, 0, 0, 0.1, 0.4, 1))
        self.sloppy = random.choice((0, 0.02, 0.05, 0.15))
        self.unsure_of_end = random.choice((0.03, 0.15, 0.3, 0.5))
        self.shouts = random.random() < 0.1
        self.frame = random.choice(
            ["{t}"] * 14 + [self.name + ": {t}", "{t} | " + self.name, "{t} {year}", "{t} - {day}", "{t} | {blurb}"]
        )
        self.blurb = " ".join(city.vocabulary.words())
        self.links_to = random.choice(
            ("the organiser", "the organiser", "the organiser", "itself", "itself", "a front page")
        )
        self.copies_text = random.choice((0, 0.5, 0.9, 1))
        self.at_venue = city.language.pick("at_venue", random)

    def affinity(self, other: "Publisher") -> float:
        """How much more often than usual the other lists this one's events."""
        return Random(f"{self.name} {other.name}").choice((0, 0, 0.3, 1, 4))

    def listing(self, event: Event, author: int = 0) -> Listing:
        # An author words every date of a series alike.
        habit = Random(f"{self.name} {event.series} {author}")
        start, end = self._times(event, habit)
        lat, lon = self._point(event)
        street = event.venue.other_address if habit.random() < 0.12 else habit.choice(event.venue.addresses)
        address = street + habit.choice(("", f", {self.city.name}"))
        given = {field: habit.random() < share for field, share in self.has.items()}
        title = self._title(event, habit, author)
        performer = event.performer or habit.choice((None, None, None, None, title, self.name))
        return {
            "label": title if self.random.random() > 0.003 else None,
            "start": start if given["start"] or self.random.random() < 0.9 else None,
            "end": end if given["end"] else None,
            "venue": self._venue(event, street, habit) if given["venue"] else None,
            "address": address if given["address"] else None,
            "lat": lat if given["geo"] else None,
            "lon": lon if given["geo"] else None,
            "town": habit.choice([event.venue.town] * 30 + [event.venue.district]) if given["town"] else None,
            "url": self._url(event, author) if given["url"] else None,
            "performer": performer if given["performer"] else None,
            "description": self._description(event, habit) if given["description"] else None,
            "publisher": self.name,
        }

    def listing_again(self, event: Event) -> Listing:
        """Entered a second time, perhaps by someone else, and perhaps with another idea of when it ends."""
        minutes = max(15, event.minutes + self.random.choice((0, 0, 0, -30, -15, 30, 60)))
        return self.listing(replace(event, minutes=minutes), self.random.randint(0, 1))

    def _title(self, event: Event, habit: Random, author: int) -> str:
        random, language = self.random, self.city.language
        title = habit.choice(event.titles) if habit.random() < self.rewords or author else event.titles[0]
        if event.other_title and habit.random() < self.retitles + self.rewords * bool(event.performer) / 4:
            title = event.other_title
        if habit.random() < self.names_venue and event.venue.names[-1] not in title:
            title = self.at_venue.format(t=title, v=habit.choice(event.venue.names))
        day = f"{event.start:%b} {event.start.day}"
        title = self.frame.format(t=title, year=event.start.year, day=day, blurb=self.blurb)
        if random.random() < self.sloppy:
            title = random.choice(("{} - {}", "{} ({})", "{1}: {0}")).format(title, language.pick("notices", random))
        if random.random() < self.sloppy:
            at = random.randrange(len(title))
            plain = title if language is CHINESE else anyascii(title)
            title = random.choice((title[:at] + title[at + 1 :], title[:30], plain, title.replace(" - ", " &#8211; ")))
        if random.random() < self.sloppy / 5:
            title += " / " + phrases(random.choice(list(LANGUAGES)), "slogans", random)[0]
        return title.upper() if self.shouts else title

    def _url(self, event: Event, author: int) -> str:
        """One page may serve all the dates of a series, and its siblings too."""
        site, own_site = (f"https://{crc32(name.encode())}.example" for name in (event.venue.names[0], self.name))
        shares_page = event.series % 4 == 0 and not event.performer
        page = crc32(f"{event.series} {'' if shares_page else event.titles[0]}".encode())
        return {
            "the organiser": f"{site}/events/{page}",
            "itself": f"{own_site}/events/{page}{author}" + f"/{event.start:%m%d%H%M}" * (len(self.name) % 2),
            "a front page": site + "/events" * (len(event.venue.names[0]) % 3 == 0),
        }[self.links_to]

    def _description(self, event: Event, habit: Random) -> str:
        """The organiser's text, or the publisher's own. Some venues say the same of all that they put on."""
        subject = event.series if event.series % 3 == 0 and not event.performer else event.titles[0]
        subject = event.venue.names[0] if len(event.venue.other_name) % 12 == 0 else subject
        writer = Random(f"{subject} {'' if habit.random() < self.copies_text else self.name}")
        words = self.city.vocabulary.prose(writer, writer.randint(5, 50))
        if subject == event.titles[0]:
            for name in (event.titles[0], event.performer, event.other_title * bool(event.performer)):
                words.insert(writer.randrange(len(words)), name * (writer.random() < 0.7))
        return " ".join(words[: habit.choice((20, 99, 99))])

    def _venue(self, event: Event, street: str, habit: Random) -> str:
        venue = event.venue
        name = habit.choice(venue.names) if habit.random() < 0.35 else venue.names[0]
        if habit.random() < 0.04:
            name = venue.other_name
        if habit.random() < self.sloppy:
            vague = self.city.language.pick("vague_venues", habit)
            return habit.choice((vague, self.city.name, self.name, street, event.room or venue.district))
        if self.venue_style == "own name":
            return self.name
        if self.venue_style == "room" and event.room:
            return event.room
        if self.venue_style == "district":
            return venue.district
        if self.venue_style == "address":
            return f"{street}, {self.city.name}"
        if self.venue_style == "city":
            return habit.choice((self.city.name, f"{self.city.name}, {name}"))
        if self.venue_style == "with address":
            return f"{name}, {street}, {habit.choice((self.city.name, venue.district))}"
        if self.venue_style == "with room" and event.room:
            return habit.choice((f"{event.room}, {name}", f"{name} - {event.room}"))
        return name

    def _point(self, event: Event) -> tuple[str, str]:
        geocoder = Random(f"{self.name} {event.venue.names[0]}")
        error = geocoder.choice((0, 0.0001, 0.0001, 0.0003, 0.0003, 0.001, 0.003))
        point = self.city.centre if geocoder.random() < 0.02 else (event.venue.lat, event.venue.lon)
        return f"{geocoder.gauss(point[0], error):.5f}", f"{geocoder.gauss(point[1], error):.5f}"

    def _times(self, event: Event, habit: Random) -> tuple[str, str]:
        start, end = event.start, event.start + timedelta(minutes=event.minutes)
        if habit.random() < self.sloppy * (
            2 if start.hour >= 19 else 0.7
        ):  # doors, a meeting time, a change of plan, or summer time forgotten
            shift = timedelta(minutes=habit.choice((-60, -60, -30, -30, -30, -15, 15, 30, 30, 60)))
            start, end = start + shift, end + shift * habit.randint(0, 1)
        if habit.random() < self.unsure_of_end:
            end = max(start, end + timedelta(minutes=habit.choice((-60, -30, -30, -15, 15, 30, 30, 60, 60, 120))))
        if event.minutes < 1440:
            guesses = {"guessed": start + timedelta(hours=2), "end of day": start.replace(hour=23, minute=59)}
            end = (guesses | {"as start": start}).get(self.end_style, end)
        clock = self.clock
        if habit.random() < (0.5 if event.minutes > 1440 else self.sloppy / 4):
            clock = "midnight" if clock in ("utc", "zoned") and habit.random() < 0.6 else "date"
        if clock == "midnight":
            start = start.replace(hour=0, minute=0)
            end = end.replace(hour=0, minute=0) + habit.choice((timedelta(days=1), timedelta(hours=23, minutes=59)))
            clock = "utc" if self.clock == "utc" else "zoned"
        return self._written(start, clock), self._written(end, clock)

    def _written(self, time: datetime, clock: str) -> str:
        zone = timezone(self.city.offset)
        return {
            "zoned": time.replace(tzinfo=zone),
            "utc": time.replace(tzinfo=zone).astimezone(UTC),
            "no zone": time,
            "date": time.date(),
            "local as utc": time.replace(tzinfo=UTC),
            "converted twice": (time + self.city.offset).replace(tzinfo=zone),
            "bare utc": time - self.city.offset,
        }[clock].isoformat()


def make_publishers(city: City, random: Random, is_rich: bool = False) -> list[Publisher]:
    """Rich listings may give towns, pages, performers and descriptions."""
    has = {
        "start": 0.95,
        "end": random.choice((0, 0.6, 1, 1)),
        "venue": random.choice((0, 0.7, 0.7, 0.9, 1, 1, 1)),
        "address": random.choice((0, 0, 0.5, 0.9)),
        "geo": random.choice((0, 0, 0, 0.6, 1)),
    }
    has |= {field: random.choice((0, 0.6, 1, 1)) * is_rich for field in ("town", "url", "performer", "description")}
    clock = random.choice((None, None, None, None, "zoned", "zoned", "utc", "no zone"))
    return [Publisher(city, random, has, clock) for _ in range(random.choice((2, 2, 3, 4, 6, 10, 25)))]
