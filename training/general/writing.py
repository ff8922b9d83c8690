"""Made-up words, and the ways in which publishers write and miswrite them."""

import random
import string
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import TypeVar

Option = TypeVar("Option")
Record = dict[str, str]
"""Values by column. `|` parts several values of one column."""

_ONSETS = "b c d f g h j k l m n p r s t v w z br ch cl dr fr gr pl pr sh st tr l m n r s t".split()
_VOWELS = "a e i o u a e i o a e y ai ea ou".split()
_ENDS = ["", "", "", "", "n", "r", "l", "s", "t", "m", "ck", "nd", "ng"]
_RESPELLINGS = [("ch", "tch"), ("v", "w"), ("y", "i"), ("i", "y"), ("ou", "u"), ("sh", "sch"), ("k", "c"), ("z", "s")]
_RESPELLINGS += [("c", "k"), ("f", "ph"), ("l", "ll"), ("n", "nn"), ("j", "y"), ("u", "ue"), ("h", "kh")]


class Words:
    """A vocabulary in which a few words are common and most are rare."""

    def __init__(self, chance: random.Random, size: int, skew: float = 1.0) -> None:
        self.chance = chance
        start = chance.randrange(len(_all_words()) - size)
        self.words, self.shares = _all_words()[start : start + size], _shares(size, skew)

    def __call__(self, least: int = 1, most: int = 0) -> str:
        count = self.chance.randint(least, max(least, most))
        return " ".join(self.chance.choices(self.words, cum_weights=self.shares, k=count))


class Style:
    """One publisher's way of writing, which it keeps to in the share `steadiness` of its choices."""

    def __init__(self, chance: random.Random, steadiness: float) -> None:
        self.chance, self.steadiness, self.usual = chance, steadiness, dict[str, float]()

    def roll(self, matter: str) -> float:
        if matter not in self.usual:
            self.usual[matter] = self.chance.random()
        return self.usual[matter] if self.chance.random() < self.steadiness else self.chance.random()

    def pick(self, matter: str, *options: Option) -> Option:
        return options[int(self.roll(matter) * len(options))]

    def maybe(self, matter: str, share: float, text: str) -> str:
        return text if self.roll(matter) < share else ""

    def sometimes(self, matter: str, most: float) -> bool:
        """At a rate of this publisher's own, up to `most`."""
        return self.chance.random() < most * self.usual.setdefault(matter, self.chance.random()) ** 2

    def shortened(self, matter: str, text: str, most: float) -> str:
        """With some words abbreviated or left out."""
        words = [word[: self.chance.randint(3, 4)] if self.sometimes(matter, most) else word for word in text.split()]
        return " ".join(word for word in words if not self.sometimes(matter + " left out", most)) or text


def made_word(chance: random.Random) -> str:
    syllables = chance.choices((1, 2, 3), (2, 6, 2))[0]
    parts = (chance.choice(_ONSETS) + chance.choice(_VOWELS) + chance.choice(_ENDS) for _ in range(syllables))
    return "".join(parts).capitalize()


@cache
def _all_words() -> list[str]:
    chance = random.Random(0)
    return [made_word(chance) for _ in range(100_000)]


@cache
def _shares(size: int, skew: float) -> list[float]:
    return list(accumulate((rank + 2) ** -skew for rank in range(size)))


def digits(chance: random.Random, count: int) -> str:
    return str(chance.randrange(10 ** (count - 1), 10**count))


def letters(chance: random.Random, count: int) -> str:
    return "".join(chance.choices(string.ascii_uppercase, k=count))


def joined(*parts: str, by: str = " ") -> str:
    return by.join(filter(None, parts))


def acronym(text: str) -> str:
    return "".join(word[0] for word in text.split() if word[0].isupper())


def respelled(chance: random.Random, text: str) -> str:
    """As another language would transcribe it."""
    for old, new in chance.sample(_RESPELLINGS, 4):
        text = text.replace(old, new)
    return text


def mistyped(chance: random.Random, text: str) -> str:
    if len(text) < 2:
        return text
    at = chance.randrange(len(text) - 1)
    other = chance.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
    slips: Sequence[str] = (other + text[at + 1], text[at + 1], other + text[at : at + 2], text[at + 1] + text[at])
    return text[:at] + chance.choices(slips, (3, 1, 1, 1))[0] + text[at + 2 :]
