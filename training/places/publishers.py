"""How publishers write a place down."""

import math
from dataclasses import replace
from random import Random

from training.places.city import Place
from training.places.words import ENGLISH, Language, english_of, invented, misspelt, respelt

METRES_PER_DEGREE = 111_195


def position(x: float, y: float, decimals: int = 6) -> dict[str, str]:
    return {axis: f"{1.0031 + metres / METRES_PER_DEGREE:.{decimals}f}" for axis, metres in (("lat", y), ("lon", x))}


def square(x: float, y: float, radius: float) -> str:
    corners = (
        position(x + east * radius, y + north * radius)
        for east, north in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
    )
    return "POLYGON((" + ", ".join("{lon} {lat}".format(**corner) for corner in corners) + "))"


class Publisher:
    def __init__(self, language: Language, random: Random, has: dict[str, float]) -> None:
        self.language, self.random = language, random
        self.has = {field: share * random.choice((1, 1, 1, 0.6)) ** (field != "geo") for field, share in has.items()}
        self.metres = random.choice((2, 5, 10, 20, 35))
        self.geocodes = random.random() < 0.2
        self.looseness = random.choice((0.1, 0.3, 0.5))
        self.slips = random.choice((0.01, 0.03, 0.15))
        self.form = random.randrange(2)
        self.at_centre = random.choice((0, 0, 0, 0, 0, 0.05, 0.3, 0.9))
        self.blunders = random.choice((0, 0, 0, 0.01, 0.1))
        self.other_contacts = random.choice((0.03, 0.1, 0.3))
        self.other_addresses = random.choice((0.01, 0.05, 0.25))
        self.translates = random.choice((0, 0, 0, 0.1, 0.5))
        self.decimals = random.choice((6,) * 15 + (4, 3, 2))
        self.draws = random.random() < 0.15
        self.misplaces, self.renames, self.no_numbers = 0.0, 0.0, random.choice((0.03, 0.06, 0.06, 0.7))

    def grow_careless(self) -> None:
        """As a list is that was geocoded from its names."""
        random = self.random
        self.metres, self.looseness = random.choice((20, 60, 150)), random.choice((0.3, 0.5, 0.7))
        self.misplaces, self.other_addresses = random.choice((0.01, 0.05, 0.1)), random.choice((0.1, 0.5))
        self.renames = random.choice((0.01, 0.05, 0.12))

    def record(self, place: Place) -> dict[str, str | None]:
        random, site = self.random, place.site
        label = self.label(place)
        if random.random() < self.misplaces:
            x, y = (metres + random.gauss(0, 10 ** random.uniform(3.3, 5.3)) for metres in (site.x, site.y))
            town, street = (invented(self.language, random) for _ in range(2))
            site = replace(
                site, x=x, y=y, door=(x, y), town=town, street=street, postcode=str(random.randrange(10**4, 10**5))
            )
            place = replace(place, site=site)
        metres = min(self.metres * random.lognormvariate(0, 1.1), 2000) + 10 * (
            place.extent - 1
        ) * random.lognormvariate(0, 0.7)
        metres = 10 ** random.uniform(2, 4.5) if random.random() < self.blunders else metres
        angle = random.uniform(0, math.tau)
        given = {field for field, share in self.has.items() if random.random() < share}
        x, y = site.x + metres * math.cos(angle), site.y + metres * math.sin(angle)
        x, y = site.door if self.geocodes else (x, y)
        x, y = site.centre if random.random() < self.at_centre else (x, y)
        drawn = self.draws and place.extent > 2 and "geo" in given
        phone = place.phone if random.random() > self.other_contacts else str(random.randrange(10**9, 10**10))
        return {
            "label": label,
            **(position(x, y, self.decimals) if "geo" in given and not drawn else {}),
            "wkt": square(site.x, site.y, 18 * place.extent) if drawn else None,
            "town": self.town(place) if "town" in given else None,
            "country": "XA" if "country" in given else None,
            "phone": phone if "phone" in given else None,
            "website": self.website(place) if "website" in given else None,
            "address": self.address(place) if "address" in given else None,
            "postcode": str(int(site.postcode) + (random.random() < 0.06) * random.choice((1, 10, 700)))
            if "postcode" in given
            else None,
            "category": self.category(place) if "category" in given else None,
        }

    def town(self, place: Place) -> str:
        site = place.site
        return self.random.choices((site.town, f"{site.town} {site.district}", site.district), (25, 1, 1))[0]

    def website(self, place: Place) -> str:
        random, host = self.random, place.website.split("/")[0]
        others = host, f"{host}/{random.getrandbits(24):x}", f"{random.getrandbits(40):x}.org"
        return random.choice(others) if random.random() < 2 * self.other_contacts else place.website

    def translated(self, place: Place) -> str:
        """In English. Characters leave nothing of the name's sound."""
        if self.language.unspaced:
            return " ".join([*(invented(ENGLISH, Random(word)) for word in place.core), english_of(place.generic)])
        trades = ((own, usual) for own in self.language.trades for usual in ENGLISH.trades if own[0] == usual[0])
        english = {own: word for (_, names), (_, words) in trades for own, word in zip(names, words, strict=False)}
        return " ".join([*(respelt(word, self.random) for word in place.core), english.get(place.generic, "")])

    def category(self, place: Place) -> str:
        return place.category if place.mark else self.random.choice((place.category, place.generic or "business"))

    def label(self, place: Place) -> str:
        random, joiner = self.random, self.language.joiner
        if place.generic and not place.mark and random.random() < self.translates:
            return self.translated(place)
        words = [*place.core, *place.generic.split()]
        if random.random() < self.renames:
            other = invented(self.language, random)
            words = random.choice(
                ([place.generic, place.site.town], [place.generic, other], [*words, other, place.site.town])
            )
            words = " ".join(words).split()
        while random.random() < self.looseness:
            words = self.reworded(words, place)
            if random.random() < 0.6:
                break
        if random.random() < self.slips / (3 if self.language.unspaced else 1):
            at = random.randrange(len(words))
            if at and random.random() < 0.2:
                words[at - 1 : at + 1] = [words[at - 1] + words[at].lower()]
            else:
                words[at] = misspelt(words[at], random)
        return joiner.join([*words, place.mark]).strip()

    def reworded(self, words: list[str], place: Place) -> list[str]:
        random, site = self.random, place.site
        if place.mark:
            return random.choice((words, [*words, random.choice(self.language.asides)]))
        trade = next((names for _, names in self.language.trades if place.generic in names), [place.generic])
        where = place.within or random.choice(
            (site.district, site.street + self.language.joiner + site.street_type[self.form])
        )
        named_after_area = place.core[0] in (site.district, site.street, site.town)
        choices = [
            (3 * (not named_after_area), words[: max(len(place.core), len(words) - random.choice((1, 1, 2)))]),
            (0.7 * (len(words) > 2), words[:-1]),
            (2, [*words, random.choice(self.language.asides)]),
            (1.5 * (not named_after_area), [*place.core, *random.choice(trade).split()]),
            (1.5, random.choice(([site.town, *words], [*words, site.town]))),
            (1.5 * (len(place.core) > 1 and len(words) > 2), random.choice((words[1:], words[:1] + words[2:]))),
        ]
        if self.language.unspaced:
            choices += [(5, [*words, f"({where}店)"]), (1, [site.district + "区", *words])]
        else:
            choices += [
                (2.5, [*words, *random.choice(("- {}", "({})", "@ {}", "{}", "{}")).format(where).split()]),
                (0.5, [*words[len(place.core) :], *place.core]),
                (0.5, [*words[1:], words[0]]),
                (0.5, [words[0] + "'s", *words[1:]]),
                (0.2 * (len(place.core) > 1), ["".join(word[0] for word in place.core), *words[len(place.core) :]]),
                (0.4 * (len(words) > 2), ["".join(word[0] for word in words)]),
                (0.7, [*words, "-", invented(self.language, random), invented(self.language, random)]),
                (0.5 * (len(words) > 2), [*words[:-1], words[-1][:4]]),
            ]
        weights, forms = zip(*choices, strict=True)
        return random.choices(forms, weights)[0]

    def address(self, place: Place) -> str:
        random, site = self.random, place.site
        if random.random() < self.other_addresses:
            site = replace(site, house=random.randrange(1, 200), street=invented(self.language, random))
        house = site.house + (random.choice((-2, 1, 2, 4)) if random.random() < 0.04 else 0)
        if self.language.unspaced:
            area = random.choice(("", site.district + "区"))
            return f"{area}{site.street}{site.street_type[0]}{house}号{random.choice(('', place.within))}"
        street = f"{site.street} {site.street_type[self.form]}"
        if random.random() < self.no_numbers:
            return place.within or street
        street += random.choice(("", "", "", f", {site.town}"))
        unit = f", Suite {random.randrange(1, 400)}" if random.random() < (0.4 if place.within else 0.04) else ""
        return f"{house} {street}{unit}" if self.form else f"{street}, {house}{unit}"
