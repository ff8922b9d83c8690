"""Two small tables of shops and their gold, for the matchers that learn."""

import random
from dataclasses import dataclass
from pathlib import Path

MAPPING = {
    "fields": {
        "title": {"kind": "name", "comparator": "levenshtein"},
        "town": {"kind": "text", "comparator": "exact"},
    }
}


@dataclass(frozen=True)
class Shops:
    tables: tuple[Path, Path]
    gold: Path
    matches: set[tuple[str, str]]

    def f1(self, links):
        found = set(links.to_frame().select("source", "target").rows())
        return 2 * len(found & self.matches) / (len(found) + len(self.matches))


def make_shops(folder, count=24, seed=0):
    """Each title is that of two shops in different towns, and the second table has a slip in every title."""
    chance = random.Random(seed)
    titles = [
        "".join(chance.choices("bdfgklmnprst", k=6)) + " " + "".join(chance.choices("aeiouz", k=5))
        for _ in range(count)
    ]
    shops = [(title, town) for title in titles for town in chance.sample(["Valmora", "Eastfield", "Tern", "Osk"], 2)]
    folder.mkdir(exist_ok=True)
    tables, gold = (folder / "a.csv", folder / "b.csv"), folder / "gold.csv"
    for table, side, cut in zip(tables, "ab", (None, -1), strict=True):
        table.write_text(
            "id,title,town\n" + "".join(f"{side}{n},{t[:cut]},{town}\n" for n, (t, town) in enumerate(shops))
        )
    gold.write_text("".join(f"+,a{n},b{n},1.0\n-,a{n},b{n ^ 1},1.0\n" for n in range(len(shops))))
    return Shops(tables, gold, {(f"a{n}", f"b{n}") for n in range(len(shops))})
