"""Made-up lists of large places, far apart, on whose positions publishers differ by kilometres."""

import math
from collections.abc import Iterator
from random import Random

from training.places.publishers import position, square
from training.places.words import ENGLISH, invented, misspelt, respelt

_SORTS = [
    (("city", "town", "populated place"), ("", "", "", "", "", "City"), 1500),
    (("village", "town", "settlement"), ("",), 600),
    (
        ("airport", "aerodrome"),
        ("Airport", "Airport", "International Airport", "Regional Airport", "Airfield", ""),
        500,
    ),
    (("peak", "mountain"), ("Peak", "Mountain", ""), 200),
    (("nature reserve", "forest"), ("Nature Reserve", "Forest", "National Park"), 1500),
    (("train station", "station"), ("", "", "Station"), 40),
]
"""Categories, generic words, and the usual metres between two records."""
_SIBLINGS = "{} North, {} West, {} Heights, Upper {}, Lower {}, New {}, {} Springs, {} East".split(", ")


def _places(random: Random, size: int, mixed: bool) -> Iterator[tuple[str, tuple, float, float]]:
    sort = random.choice(_SORTS[:1] * 2 + _SORTS[:3] + _SORTS)
    width = min((size**0.5 + 1) * sort[2] * random.choice((6, 15, 40, 100)) + 3000 * size**0.5, 4e6)
    common = [invented(ENGLISH, random) for _ in range(size // 8 + 1)]
    for _ in range(size):
        x, y, roll = random.triangular(0, width), random.triangular(0, width), random.random()
        name = (
            random.choice(common)
            if roll < 0.04
            else invented(ENGLISH, random) + random.choice(("", "", "a", "ov", "ton"))
        )
        name = f"{random.choice(common[:4])} {name}" if random.random() < 0.25 else name
        yield name, sort, x, y
        near = x + random.gauss(0, 2.5 * sort[2] + 500), y + random.gauss(0, 2.5 * sort[2] + 500)
        if roll > 0.95:
            yield random.choice(_SIBLINGS).format(name), sort, *near
        elif roll > 0.91:
            yield invented(ENGLISH, random), sort, *near
        elif mixed and roll > 0.5 and sort is not (other := random.choice((_SORTS[2], _SORTS[5], _SORTS[5]))):
            yield name, other, *random.choice((near, (x + random.gauss(0, 50), y + random.gauss(0, 50))))


def gazetteer_records(random: Random, size: int) -> Iterator[dict]:
    classed = [random.random() < 0.45 for _ in "ab"]
    listed, scale = random.choice((0.1, 0.4, 0.7, 0.9)), random.choice((0.1, 0.4, 0.8, 1, 1.5))
    respells, draws, countries = random.choice((0.02, 0.1, 0.4)), random.random() < 0.15, random.random() < 0.5
    for number, (name, (categories, generics, metres), x, y) in enumerate(_places(random, size, all(classed))):
        owner, generic = random.randrange(2), random.choice(generics)
        for side in (side for side in range(2) if side == owner or random.random() < listed):
            off, angle = metres * scale * random.lognormvariate(-0.3, 0.95), random.uniform(0, math.tau)
            spelt = (
                random.choice((respelt, respelt, misspelt))(name, random)
                if side and random.random() < respells
                else name
            )
            if random.random() < 0.05:
                spelt = random.choice(("{} {}", "{} ({})", "{}-{}", "{1} {0}")).format(spelt, invented(ENGLISH, random))
            point = position(x + off * math.cos(angle), y + off * math.sin(angle))
            yield {
                "place": number,
                "side": side,
                "publisher": str(side),
                "label": f"{spelt} {generic if random.random() < 0.7 else random.choice(generics)}",
                "category": random.choice(categories) if classed[side] else None,
                "country": f"X{'ABCDEFG'[int(x // 400_000) % 7]}" if countries else None,
                **({"wkt": square(x, y, 1.5 * metres)} if draws and side else point),
            }
