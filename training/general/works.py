"""Made products, publications, songs and films."""

import random

from training.general.people import World
from training.general.writing import Record, Style, Words, acronym, digits, joined, letters


class Devices(World):
    """Told apart by a model code, which shops write in their own ways, or leave out."""

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.brands, self.colours = Words(chance, chance.choice((10, 80))), Words(chance, 8)
        self.siblings = chance.choice((0.4, 0.6, 0.75))

    def thing(self) -> Record:
        chance = self.chance
        series, ending = letters(chance, chance.randint(1, 4)), letters(chance, chance.randint(0, 2))
        code = f"{series} {digits(chance, chance.randint(2, 4))} {ending}"
        own = {"brand": self.brands(), "line": self.words(0, 2), "sort": self.common(1, 3), "code": code}
        size = f"{chance.choice((2, 4, 8, 16, 19, 22, 32, 40, 500))}{chance.choice(('GB', ' inch', 'W'))}"
        return own | {
            "size": size,
            "colour": self.colours(),
            "price": str(10 ** chance.uniform(1, 3)),
            "text": self.words(10, 40),
        }

    def sibling(self, thing: Record) -> Record:
        series, number, ending = thing["code"].split(" ")
        if self.chance.random() < 0.3:
            return self.some(thing, "colour") | {"code": f"{series} {number} {letters(self.chance, 2)}"}
        changed = self.some(
            thing, *self.chance.choice((("size", "price"), ("size", "price", "text"), ("sort", "price", "text")))
        )
        return changed | {"code": f"{series} {int(number) + self.chance.choice((1, 5, 10, 20, 100))} {ending}"}

    def write(self, thing: Record, style: Style) -> Record:
        series, number, ending = thing["code"].split(" ")
        code = style.pick("code", series + number + ending, f"{series}-{number}{ending}", f"{series}{number}/{ending}")
        code = (
            digits(self.chance, 8) if style.sometimes("own code", 0.2) else code + "NA" * style.sometimes("region", 0.2)
        )
        sort = self.common(1, 3) if style.sometimes("own words", 0.6) else style.shortened("sort", thing["sort"], 0.4)
        details = [
            part for part in (thing["line"], thing["size"], thing["colour"]) if not style.sometimes("brief", 0.7)
        ]
        name = joined(
            thing["brand"],
            *details,
            sort,
            code * (not style.sometimes("no code", 0.7)),
            self.words(1, 5) * style.sometimes("more", 0.8),
        )
        text = joined(
            style.maybe("repeats", 0.5, name), self.words(5, 40) if style.sometimes("own text", 2) else thing["text"]
        )
        price = f"{float(thing['price']) * self.chance.lognormvariate(0, 0.2):.2f}"
        return {"name": name, "text": text, "brand": thing["brand"], "price": price, "model": code, "sort": sort}


class Goods(World):
    """Software, drinks and the like: no code, and siblings that differ in a word, a year or a size."""

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.brands, self.editions, self.padding = Words(chance, 120), Words(chance, 20), Words(chance, 60)
        self.siblings *= 0.7

    def thing(self) -> Record:
        chance = self.chance
        version = chance.choice(("", "", str(chance.randint(2, 12)), str(chance.randint(2003, 2009))))
        own = {"brand": self.brands(), "title": self.words(1, 4), "edition": self.editions(0, 2), "version": version}
        return own | {"price": str(10 ** chance.uniform(1, 2.7)), "text": self.words(10, 60), "sort": self.common()}

    def sibling(self, thing: Record) -> Record:
        title = joined(*thing["title"].split()[:-1], self.words())
        version = str(int(thing["version"] or 1) + self.chance.randint(1, 3))
        edition = joined(self.editions(), self.editions(0, 1))
        changed = self.chance.choice(
            ({"title": title} | self.some(thing, "text"), {"version": version}, {"edition": edition})
        )
        return changed | (self.some(thing, "price") if self.chance.random() < 0.7 else {})

    def write(self, thing: Record, style: Style) -> Record:
        name = joined(
            thing["brand"] * style.sometimes("brand", 1.5),
            digits(self.chance, 6) * style.sometimes("stock number", 0.6),
            style.shortened("title", joined(thing["title"], thing["edition"]), 0.3),
            thing["version"] * (not style.sometimes("no version", 0.3)),
            self.padding(1, 3) * style.sometimes("padding", 2),
            self.words(1, 4) * style.sometimes("more", 1),
        )
        text = joined(
            name, self.words(5, 50) if style.sometimes("own text", 2) else thing["text"][: style.pick("cut", 100, 999)]
        )
        price = f"{float(thing['price']) * self.chance.lognormvariate(0, 0.15):.2f}"
        return {"name": name, "text": text, "brand": thing["brand"], "price": price, "sort": thing["sort"]}


class Papers(World):
    name_column, largest_cluster = "title", 100

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.venues = [
            f"{chance.choice(('Journal of', 'Conference on'))} {self.common(2, 4)}"
            for _ in range(chance.choice((5, 40)))
        ]

    def thing(self) -> Record:
        chance = self.chance
        page, authors = chance.randint(1, 900), ",".join(self.person() for _ in range(chance.randint(1, 4)))
        own = {"title": self.words(3, 10) if chance.random() < 0.96 else self.common(), "authors": authors}
        issue = {
            "year": str(chance.randint(1990, 2005)),
            "volume": str(chance.randint(1, 40)),
            "pages": f"{page}-{page + 11}",
        }
        return own | issue | {"venue": chance.choice(self.venues), "publisher": self.countries()}

    def sibling(self, thing: Record) -> Record:
        kept = [word for word in thing["title"].split() if self.chance.random() < 0.45]
        title = thing["title"] if self.chance.random() < 0.08 else joined(self.words(1, 3), *kept, self.words(0, 2))
        return self.some(thing, "year", "volume", "pages", "venue") | {"title": title}

    def write(self, thing: Record, style: Style) -> Record:
        venue = style.pick(
            "venue", thing["venue"], acronym(thing["venue"]), style.shortened("venue words", thing["venue"], 2)
        )
        venue = joined(
            "Proceedings of the" * style.sometimes("proceedings", 0.8),
            venue,
            thing["year"] * style.sometimes("dated", 0.4),
        )
        title = joined(
            style.shortened("title", thing["title"], 0.08), self.common(1, 3) * style.sometimes("remark", 0.2)
        )
        year = str(int(thing["year"]) - style.sometimes("preprint", 0.2))
        pages = style.pick("pages", "", "pp. ", "pages ") + thing["pages"]
        written = {"title": title, "authors": self.write_people(thing["authors"], style), "venue": venue, "year": year}
        return written | {"pages": pages, "volume": thing["volume"], "publisher": thing["publisher"]}


class Songs(World):
    name_column, largest_cluster = "title", 6

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.siblings = chance.choice((0.1, 0.5, 0.85))

    def thing(self) -> Record:
        chance = self.chance
        own = {
            "title": self.words(1, 4),
            "artist": chance.choice((self.person(), self.words(1, 2))),
            "album": self.words(1, 4),
        }
        track = {"track": str(chance.randint(1, 16)), "seconds": str(chance.randint(100, 420))}
        return own | track | {"year": str(chance.randint(1965, 2020)), "genre": self.countries()}

    def sibling(self, thing: Record) -> Record:
        version = {"title": f"{thing['title']} ({self.common()} Remix)"} if self.chance.random() < 0.1 else {}
        cover = ("artist", "album", "year") if self.chance.random() < 0.07 else ("title",)
        return self.some(thing, "track", "seconds", *cover) | version

    def write(self, thing: Record, style: Style) -> Record:
        title, seconds = thing["title"], int(thing["seconds"]) + style.sometimes("rounded", 1)
        title = style.pick(
            "title",
            title,
            title,
            f"{int(thing['track']):03}-{title}",
            f"{thing['artist']} - {title}",
            f"{title} - {thing['album']}",
        )
        length = style.pick("length", str(seconds), f"{seconds // 60}:{seconds % 60:02}", f"{seconds / 60:.3f}")
        album = joined(thing["album"], "(Deluxe Edition)" * style.sometimes("edition", 0.4))
        written = {"title": joined(title, f"[feat. {self.person()}]" * style.sometimes("guest", 0.2)), "length": length}
        year = style.pick("year", thing["year"], thing["year"], "'" + thing["year"][2:])
        return written | {"album": album, "year": year} | {key: thing[key] for key in ("artist", "track", "genre")}


class Films(World):
    """As graphs describe them: several values on a path, titles in other languages, and IRIs of shared nodes."""

    name_column, largest_cluster = "title", 4

    def thing(self) -> Record:
        cast = ",".join(self.person() for _ in range(self.chance.randint(2, 8)))
        own = {"title": self.words(1, 4), "abroad": self.words(1, 4), "director": self.person(), "cast": cast}
        facts = {
            "released": self.date(1950, 2020),
            "minutes": str(self.chance.randint(80, 150)),
            "text": self.words(15, 50),
        }
        return own | facts | {"genre": self.common(1, 3), "country": self.countries()}

    def sibling(self, thing: Record) -> Record:
        part = self.chance.choice(("2", "3", "Part 4", self.words(1, 2)))
        sequel = {key: joined(thing[key], part) for key in ("title", "abroad")}
        changed = self.chance.choice(
            (sequel, self.some(thing, "director", "cast"), self.some(thing, "title", "abroad"))
        )
        return changed | self.some(thing, "released", "minutes", "text")

    def write(self, thing: Record, style: Style) -> Record:
        title = thing["abroad"] if style.sometimes("translated", 0.4) else thing["title"]
        title = joined(title, thing["abroad"] * style.sometimes("also abroad", 1), by="|")
        cast = [name for name in thing["cast"].split(",") if not style.sometimes("uncredited", 0.8)]
        genres = (style.pick("genre", "", "http://genres.example/") + genre for genre in thing["genre"].split())
        facts = {
            "released": style.pick("precision", thing["released"], thing["released"][:4]),
            "genre": "|".join(genres),
        }
        text = self.words(10, 50) if style.sometimes("own text", 2) else thing["text"]
        own = {
            "title": title,
            "cast": "|".join(cast),
            "director": self.write_people(thing["director"], style),
            "text": text,
        }
        return (
            own
            | facts
            | {"minutes": str(int(thing["minutes"]) + style.sometimes("cut", 0.6)), "country": thing["country"]}
        )


class Series(World):
    """Numbered works, volumes and episodes, which differ in little but their number."""

    name_column, largest_cluster = "title", 4

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.siblings, self.counted = chance.choice((0.5, 0.75)), chance.choice(("no.", "vol.", "part", ""))

    def thing(self) -> Record:
        chance = self.chance
        numbered = chance.random() < 0.7
        own = {
            "title": self.common(1, 2) if numbered else self.words(1, 2),
            "rank": str(chance.randint(1, 4)) * numbered,
        }
        return own | {"by": self.person(), "year": str(chance.randint(1800, 2020)), "key": self.countries()}

    def sibling(self, thing: Record) -> Record:
        if not thing["rank"] or self.chance.random() < 0.25:
            return self.some(thing, "title", "rank", "year", "key")
        year = str(int(thing["year"]) + self.chance.randrange(3))
        return self.some(thing, "key") | {"rank": str(int(thing["rank"]) + self.chance.randint(1, 3)), "year": year}

    def write(self, thing: Record, style: Style) -> Record:
        apart = style.usual.setdefault("rank apart", self.chance.random()) < 0.45
        number = joined(style.maybe("counted", 0.8, self.counted), thing["rank"]) * bool(thing["rank"] and not apart)
        title = joined(thing["title"], number, self.words(1, 2) * style.sometimes("nickname", 0.3))
        own = {"title": title, "title rank": thing["rank"] * apart, "by": self.write_people(thing["by"], style)}
        return own | {"year": thing["year"], "key": thing["key"]}
