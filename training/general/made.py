"""Made jobs of every shape: one source or two, tiny or large, with no duplicates or with clusters of hundreds."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from benchmarks.catalogues import make_catalogues
from kgstem.matching.selftaught.values import Described
from kgstem.sources.description import gather
from kgstem.sources.records import DESCRIPTION_VALUES
from kgstem.vocabulary import TYPE
from training.general.labelled import LabelledJob
from training.general.people import Companies, Institutions, Notables, Residents, Shops, World
from training.general.works import Devices, Films, Goods, Papers, Series, Songs
from training.general.writing import Record, Style, digits, joined, mistyped

WORLDS = [Residents, Notables, Companies, Institutions, Shops, Devices, Goods, Papers, Songs, Films, Series]
CROWDED_WORLDS = [
    Institutions,
    Companies,
    Institutions,
    Papers,
    Institutions,
    Companies,
    Shops,
    Goods,
    Devices,
    Notables,
]


class Publisher:
    """Writes things in its style, with its own columns, gaps and errors."""

    def __init__(self, world: World, columns: set[str], care: float, steadiness: float) -> None:
        self.world, self.care, self.style = world, care, Style(world.chance, steadiness)
        self.columns = {column for column in sorted(columns) if world.chance.random() < 0.92 or _is_name(column)}
        self.columns.add(world.name_column)
        self.flaws = {
            flaw for flaw in ("spilled", "swapped", "stubs", "numbered", "tagged") if world.chance.random() < 0.2
        }

    def record(self, thing: Record) -> Record:
        written = self.world.write(thing, self.style)
        return self.spoil({column: value for column, value in written.items() if column in self.columns})

    def spoil(self, record: Record) -> Record:
        chance, style, name, spoilt = self.world.chance, self.style, self.world.name_column, {}
        for column, value in record.items():
            is_name = _is_name(column)
            if style.sometimes(
                f"wrong {column}",
                (0.01 if is_name else 0.02 if column in ("born", "died", "year") else 0.15) * self.care,
            ):
                value = self.world.write(self.world.thing(), style).get(column, "")
            while style.sometimes(f"mistyped {column}", 0.45 * self.care):
                value = mistyped(chance, value)
            if column == name or not style.sometimes(f"missing {column}", 0.1 if is_name else 0.15 + 0.6 * self.care):
                spoilt[column] = value
        others = [column for column in spoilt if column != name]
        if "spilled" in self.flaws and name in spoilt:
            spoilt[name] = joined(
                spoilt[name], *(spoilt.pop(c) for c in others if c != "text" and chance.random() < 0.25)
            )
        elif "swapped" in self.flaws and len(others) > 1 and chance.random() < 0.1:
            spoilt[others[0]], spoilt[others[1]] = spoilt[others[1]], spoilt[others[0]]
        if "stubs" in self.flaws and chance.random() < 0.03:
            spoilt = dict(list(spoilt.items())[:1])
        if "numbered" in self.flaws:
            spoilt |= {"entry": digits(chance, 6), "added": self.world.date(2019, 2021)}
        return spoilt | ({"tag": self.world.countries(1, 2)} if "tagged" in self.flaws else {})


def make_job(seed: int, size: int | None = None, crowded: bool = False) -> LabelledJob:
    """The seed chooses the world, the shape and, unless it is given, about how many records there are.

    A `crowded` job is one source with few columns, in which most records are in large clusters.
    """
    chance = random.Random(seed)
    world, linking = WORLDS[seed % len(WORLDS)](chance), bool(seed // len(WORLDS) % 2)
    if size and size < 10 and seed % 5 < 2:
        world = chance.choice((Series, Series, Notables))(chance)
    if crowded:
        world, linking = CROWDED_WORLDS[seed % len(CROWDED_WORLDS)](chance), False
    size = size or chance.choice((16, 60, 200, 300, 500, 500, 800, 800, 1500))
    if tiny := size < 10:
        world.siblings = 0.7
    columns = sorted({column for _ in range(20) for column in world.write(world.thing(), Style(chance, 0))})
    share = chance.choice((0.15, 0.4, 0.6, 0.8, 1)) ** (1 + crowded)
    kept = {column for column in columns if _is_name(column) or chance.random() < share}
    care, steadiness = chance.choice((0, 0.1, 0.3, 0.6, 1)) * (0.3 if tiny else 1), chance.choice((0.5, 0.9, 1, 1))
    publishers = [
        Publisher(world, kept, care, steadiness) for _ in range(2 if linking else chance.choice((1, 1, 2, 5)))
    ]
    if linking and chance.random() < 0.5:
        publishers[0].care = 0
    copies = _copies_between(chance) if linking else _copies_within(chance, world.largest_cluster, size, crowded)
    if tiny:
        copies = partial(chance.choice, ([1, 0], [0, 1], [1, 1]) if linking else ([1], [1], [2], [2], [3]))
    recopied = chance.choice((0, 0.2, 0.6))

    rows: list[tuple[bool, int, Record]] = []
    seen: set[tuple[str, ...]] = set()
    plain = Style(random.Random(0), 1)
    while len(rows) < size:
        for thing in world.family():
            # Two things that no column tells apart would only be noise.
            if (
                key := tuple(
                    value for column, value in world.write(thing, plain).items() if column in kept | {world.name_column}
                )
            ) in seen:
                continue
            if tiny and len(rows) >= size:
                break
            seen.add(key)
            for side, count in enumerate(copies()):
                written: list[Record] = []
                for _ in range(count):
                    publisher = publishers[side] if linking else chance.choice(publishers)
                    again = written and chance.random() < recopied
                    written.append(publisher.spoil(chance.choice(written)) if again else publisher.record(thing))
                rows += [(bool(side), len(seen), record) for record in written]
    if linking and not tiny and len(kept) > 2 and chance.random() < 0.25:
        # Things of which nothing is said but a name that they all have.
        stub = {world.name_column: world.common(1, 2)}
        rows += [(chance.random() < 0.5, -number, stub) for number in range(1, min(size // 4, 50))]
    if linking and len({side for side, _, _ in rows}) < 2:
        rows.append((not rows[0][0], 0, publishers[not rows[0][0]].record(world.thing())))
    return _as_job(type(world).__name__, sorted(rows, key=lambda row: row[0]), linking, chance)


def make_catalogue_job(seed: int) -> LabelledJob:
    """Musical works as two graphs describe them."""
    chance = random.Random(seed)
    made = make_catalogues(chance.choice((15, 40, 200, 400)), chance.choice((0.02, 0.1, 0.25, 0.4)), seed)
    sides = []
    for triples in (made.source, made.target):
        frame = pl.DataFrame(triples, ["subject", "predicate", "object", "literal"], orient="row")
        parts = frame.filter(pl.col("predicate").str.contains("partOf$"))["subject"].to_list()
        parts += frame.filter(pl.col("predicate").str.contains("movement$"))["object"].to_list()
        frame = frame.filter(~pl.col("subject").is_in(parts), ~pl.col("object").is_in(parts))
        ids = frame.filter(predicate=TYPE)["subject"].sort()
        sides.append((ids, gather(frame, ids, 4)))
    described, same = Described.of_sides(*sides), {target: source for source, target in made.links}
    job = LabelledJob("Catalogues", described, described.ids.replace(same).rank("dense").to_numpy())
    return job if seed % 3 else job.only(np.arange(len(job.thing)), None)


def _is_name(column: str) -> bool:
    return "name" in column or "title" in column


def _copies_between(chance: random.Random) -> Callable[[], list[int]]:
    overlap, lean = chance.choice((0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)), chance.choice((0.5, 0.5, 0.15, 0))
    repeats = chance.choice(((0, 0), (0, 0), (0, 0), (0, 0.15), (0, 0.5), (0.2, 0.2)))

    def copies() -> list[int]:
        in_source = chance.random() < lean
        counts = [1, 1] if chance.random() < overlap else [in_source, not in_source]
        return [count * _geometric(chance, repeat) for count, repeat in zip(counts, repeats, strict=True)]

    return copies


def _copies_within(chance: random.Random, largest: int, size: int, crowded: bool) -> Callable[[], list[int]]:
    duplicated, shape = (
        chance.choice((0, 0.02, 0.1, 0.3, 0.6, 1, 1)),
        chance.choice(("pairs", "few", "skewed", "skewed")),
    )

    def copies() -> list[int]:
        if crowded:
            return [min(int(chance.lognormvariate(1.3, 1.1)) + 1, largest, size // 4)]
        if chance.random() >= duplicated:
            return [1]
        if shape == "skewed":
            return [min(int(2 * chance.paretovariate(0.8)), largest, max(size // 4, 3))]
        return [2 if shape == "pairs" else 1 + _geometric(chance, 0.55)]

    return copies


def _geometric(chance: random.Random, again: float) -> int:
    count = 1
    while chance.random() < again:
        count += 1
    return count


def _as_job(name: str, rows: list[tuple[bool, int, Record]], linking: bool, chance: random.Random) -> LabelledJob:
    # Headers in another language give no hint of which column is the name.
    spelled = chance.choice((str, str, lambda column: column[::-1]))
    values = [
        (row, spelled(column), value)
        for row, (_, _, record) in enumerate(rows)
        for column, values in record.items()
        for value in values.split("|")
        if value.strip()
    ]
    is_target, things, _ = map(np.array, zip(*rows, strict=True))
    things -= things.min()
    ids = pl.int_range(len(rows), eager=True).cast(pl.String)
    described = Described(ids, pl.DataFrame(values, DESCRIPTION_VALUES, orient="row"), is_target if linking else None)
    return LabelledJob(name, described, things)
