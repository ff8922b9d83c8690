"""A city's stock of ordinary words: a few are everywhere and most are rare, as in a real language."""

from itertools import accumulate
from random import Random

from training.events.words import Language, proper_name

_SIZE = 600
_FREQUENCIES = list(accumulate(1 / (rank + 4) for rank in range(_SIZE)))


class Vocabulary:
    def __init__(self, language: Language, random: Random) -> None:
        self.random = random
        phrases = "/".join(language.choices("classes") + language.choices("meetings")).replace("/", " ")
        common = sorted({word for word in phrases.split() if word.isalpha()})
        random.shuffle(common)
        self.stock = [*common, *(proper_name(language, random) for _ in range(_SIZE))][:_SIZE]

    def _draw(self, count: int) -> list[str]:
        return self.random.choices(self.stock, cum_weights=_FREQUENCIES, k=count)

    def words(self) -> list[str]:
        return self._draw(self.random.choice((2, 2, 3, 3, 3, 4, 4, 5, 7)))

    def prose(self, random: Random, length: int) -> list[str]:
        return random.choices(self.stock, cum_weights=_FREQUENCIES, k=length)

    def akin(self, words: list[str]) -> list[str]:
        """Another subject in some of the same words, as "Zoning Board Meeting" is to "Library Board Meeting"."""
        kept = self.random.randint(1, min(2, len(words) - 1))
        others = self._draw(self.random.randint(1, 3))
        return others + words[-kept:] if self.random.random() < 0.6 else words[:kept] + others

    def titles(self, words: list[str]) -> list[str]:
        """The usual title, then a shorter, a longer and a reordered one."""
        shorter = words[: max(2, len(words) - 2)] if self.random.random() < 0.5 else words[-max(2, len(words) - 1) :]
        longer = [*words, "-", *self._draw(self.random.randint(1, 4))]
        return [" ".join(title) for title in (words, shorter, longer, [words[-1] + ":", *words[:-1]])]
