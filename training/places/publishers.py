"""How publishers write a place down."""

import math
from random import Random

from training.places.city import Place
from training.places.words import CHINESE, Language, misspelt

METRES_PER_DEGREE = 111_195


class Publisher:
    def __init__(self, language: Language, random: Random, has: dict[str, float]) -> None:
        self.language, self.random = language, random
        self.has = {field: share * random.choice((1, 1, 1, 0.6)) ** (field != "geo") for field, share in has.items()}
        self.metres = random.choice((2, 5, 10, 20, 35))
        self.geocodes = random.random() < 0.2
        self.looseness = random.choice((0.1, 0.3, 0.5))
        self.slips = random.choice((0.01, 0.03, 0.15))
        self.form = random.randrange(2)

    def record(self, place: Place) -> dict[str, str | None]:
        random, site = self.random, place.site
        metres = min(self.metres * place.extent * random.lognormvariate(0, 1.1), 2000)
        angle = random.uniform(0, math.tau)
        given = {field for field, share in self.has.items() if random.random() < share}
        x, y = site.x + metres * math.cos(angle), site.y + metres * math.sin(angle)
        x, y = site.door if self.geocodes else (x, y)
        return {
            "label": self.label(place),
            "lat": f"{1 + y / METRES_PER_DEGREE:.6f}" if "geo" in given else None,
            "lon": f"{1 + x / METRES_PER_DEGREE:.6f}" if "geo" in given else None,
            "address": self.address(place) if "address" in given else None,
            "postcode": str(int(site.postcode) + (random.random() < 0.04)) if "postcode" in given else None,
            "category": self.category(place) if "category" in given else None,
        }

    def category(self, place: Place) -> str:
        return place.category if place.mark else self.random.choice((place.category, place.generic or "business"))

    def label(self, place: Place) -> str:
        random, joiner = self.random, self.language.joiner
        words = [*place.core, *place.generic.split()]
        while random.random() < self.looseness:
            words = self.reworded(words, place)
            if random.random() < 0.6:
                break
        if random.random() < self.slips / (3 if self.language is CHINESE else 1):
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
        if self.language is CHINESE:
            choices += [(5, [*words, f"({where}店)"]), (1, [site.district + "区", *words])]
        else:
            choices += [
                (2.5, [*words, *random.choice(("- {}", "({})", "@ {}", "{}", "{}")).format(where).split()]),
                (0.5, [*words[len(place.core) :], *place.core]),
                (0.5, [*words[1:], words[0]]),
                (0.5, [words[0] + "'s", *words[1:]]),
                (0.2 * (len(place.core) > 1), ["".join(word[0] for word in place.core), *words[len(place.core) :]]),
                (0.5 * (len(words) > 2), [*words[:-1], words[-1][:4]]),
            ]
        weights, forms = zip(*choices, strict=True)
        return random.choices(forms, weights)[0]

    def address(self, place: Place) -> str:
        random, site = self.random, place.site
        house = site.house + (random.choice((-2, 1, 2, 4)) if random.random() < 0.04 else 0)
        if self.language is CHINESE:
            area = random.choice(("", site.district + "区"))
            return f"{area}{site.street}{site.street_type[0]}{house}号{random.choice(('', place.within))}"
        street = f"{site.street} {site.street_type[self.form]}"
        if random.random() < 0.06:
            return place.within or street
        street += random.choice(("", "", "", f", {site.town}"))
        unit = f", Suite {random.randrange(1, 400)}" if random.random() < (0.4 if place.within else 0.04) else ""
        return f"{house} {street}{unit}" if self.form else f"{street}, {house}{unit}"
