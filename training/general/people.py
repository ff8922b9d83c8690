"""Made people and organisations."""

import random

from kgstem.matching.selftaught.values import CELL_METRES
from training.general.writing import Record, Style, Words, acronym, digits, joined, letters, made_word, respelled

STREETS = [("Street", "St"), ("Road", "Rd"), ("Avenue", "Av."), ("Close", "Cl"), ("Lane", "Ln"), ("Way", "Wy")]
LEGAL_FORMS = ["Inc.", "Ltd", "GmbH", "N.V.", "B.V.", "S.A.", "AG", "Corporation", "& Co. KG", "S.p.A.", ""]


class World:
    """Things of one sort, which come in families of siblings, and how a publisher writes them down."""

    name_column = "name"
    largest_cluster = 30

    def __init__(self, chance: random.Random) -> None:
        self.chance, self.siblings = chance, chance.choice((0.05, 0.2, 0.4, 0.6))
        self.given, self.surnames = (
            Words(chance, chance.choice((60, 400))),
            Words(chance, chance.choice((500, 4000)), 0.7),
        )
        self.words, self.common = Words(chance, 3000), Words(chance, 60)
        self.towns, self.countries = Words(chance, chance.choice((3, 40, 400))), Words(chance, 15, 1.5)

    def family(self) -> list[Record]:
        things = [self.thing()]
        while self.chance.random() < self.siblings:
            things.append(things[0] | self.sibling(self.chance.choice(things)))
        return things

    def thing(self) -> Record:
        raise NotImplementedError

    def sibling(self, thing: Record) -> Record:
        """What differs in another thing that is much like it."""
        raise NotImplementedError

    def write(self, thing: Record, style: Style) -> Record:
        raise NotImplementedError

    def some(self, thing: Record, *keys: str) -> Record:
        """New values for these keys."""
        fresh = self.thing()
        return {key: fresh[key] for key in keys}

    def date(self, first: int, last: int) -> str:
        return f"{self.chance.randint(first, last)}-{self.chance.randint(1, 12):02}-{self.chance.randint(1, 28):02}"

    def address(self) -> Record:
        town, number = self.towns(), str(self.chance.randint(1, 10 ** self.chance.randint(1, 3)))
        postcode = str(10_000 + sum(map(ord, town)) * 97 % 80_000 + self.chance.randrange(20))
        street = f"{self.words()} {self.chance.randrange(len(STREETS))}"
        return {"number": number, "street": street, "town": town, "postcode": postcode, "phone": digits(self.chance, 9)}

    def write_address(self, thing: Record, style: Style) -> Record:
        street, sort = thing["street"].split()
        street = joined(street, style.pick("street", *STREETS[int(sort)], STREETS[int(sort)][0], ""))
        phone = style.pick(
            "phone", thing["phone"], thing["phone"], "-".join(thing["phone"][at : at + 3] for at in (0, 3, 6))
        )
        rest = {"town": thing["town"], "postcode": thing["postcode"], "phone": phone}
        if style.usual.setdefault("number apart", self.chance.random()) < 0.25:
            return {"number": thing["number"], "street": street} | rest
        return {"street": joined(thing["number"], street, "Unit 2" * style.sometimes("unit", 0.2))} | rest

    def person(self) -> str:
        return f"{self.given()} {self.surnames()}"

    def write_people(self, names: str, style: Style) -> str:
        people = [name.split() for name in names.split(",")]
        if style.sometimes("et al", 0.3):
            people = people[:1]
        form = style.pick("people", "{0} {1}", "{0} {1}", "{0[0]}. {1}", "{1}, {0[0]}.")
        return ", ".join(form.format(*person) for person in people)


class Residents(World):
    """A register, in which households share a surname and an address."""

    def thing(self) -> Record:
        chance = self.chance
        own = {"given": self.given(), "middle": self.given(), "surname": self.surnames(), "born": self.date(1930, 2005)}
        return own | self.address() | {"gender": chance.choice("MF"), "code": digits(chance, 7), "job": self.common()}

    def sibling(self, thing: Record) -> Record:
        own = "given", "middle", "born", "gender", "code", "job"
        namesake = "middle", "born", "code", "job", "number", "street", "town", "postcode", "phone"
        return self.some(thing, *self.chance.choices((own, (*own, "surname", "phone"), namesake), (10, 2, 1))[0])

    def write(self, thing: Record, style: Style) -> Record:
        given = thing["given"][:3] + "y" if style.sometimes("nickname", 0.3) else thing["given"]
        given = given[0] + "." if style.sometimes("initial", 0.2) else given
        surname = self.surnames() if style.sometimes("married", 0.1) else thing["surname"]
        born = thing["born"][:4] + "-01-01" if style.sometimes("year", 0.2) else thing["born"]
        home = self.write_address(self.address() if style.sometimes("moved", 0.15) else thing, style)
        middle = style.pick("middle", "", "", thing["middle"], thing["middle"][0])
        names = {"given name": given, "surname": surname, "middle": middle}
        if style.usual.setdefault("one column", self.chance.random()) < 0.4:
            names = {"name": joined(given, middle, surname)} | (names if style.usual["one column"] < 0.1 else {})
        email = f"{thing['given']}{thing['code'][:2]}@{thing['street'].split()[0]}.example".lower()
        return names | home | {"born": born, "email": email} | {key: thing[key] for key in ("gender", "code", "job")}


class Notables(World):
    """An authority file: names in any order and spelling, with titles and life dates."""

    def thing(self) -> Record:
        born = self.date(1700, 1985) if self.chance.random() < 0.5 else self.date(1880, 1960)
        died = self.date(int(born[:4]) + 30, int(born[:4]) + 90)
        middle = self.given() if self.chance.random() < 0.5 else ""
        own = {"given": self.given(), "middle": middle, "surname": self.surnames(), "born": born}
        return own | {
            "died": died * (died < "2020"),
            "country": self.countries(),
            "town": self.towns(),
            "job": self.common(),
        }

    def sibling(self, thing: Record) -> Record:
        relative, contemporary = ("given", "middle", "born", "died"), ("surname", "middle", "town", "job")
        kinds = relative, contemporary, (*contemporary, "died"), (*relative[1:], "job")
        return self.some(thing, *self.chance.choices(kinds, (10, 4, 4, 2))[0])

    def write(self, thing: Record, style: Style) -> Record:
        given, middle, surname = thing["given"], thing["middle"], thing["surname"]
        if style.sometimes("transcribed", 0.3):
            given, surname = respelled(self.chance, given), respelled(self.chance, surname)
        if style.sometimes("initials", 0.3):
            given, middle = given[0] + ".", middle[:1]
        title = self.chance.choice(("Sir", "Dr.", "Baron", "Jr.", "Count", made_word(self.chance))) * style.sometimes(
            "title", 0.3
        )
        first = joined(given, style.pick("middle", middle, middle, "", middle[:1]))
        name = style.pick("order", joined(title, first, surname), joined(surname, first, title, by=", "))
        born, died = (self._dated(thing[key], style) for key in ("born", "died"))
        died = "" if style.sometimes("outdated", 0.4) else died
        about = joined(thing["country"], f"{born[:4]} - {died[:4]}" if died else f"born {born[:4]}", by=", ")
        return {"name": name, "born": born, "died": died, "about": about} | {
            k: thing[k] for k in ("country", "town", "job")
        }

    def _dated(self, date: str, style: Style) -> str:
        if date and style.sometimes("uncertain", 0.25):
            return str(int(date[:4]) + self.chance.choice((-1, 1)) * round(self.chance.paretovariate(1.2) % 40))
        return style.pick("precision", date, date[:4], date[:4])


class Companies(World):
    """As applicants or suppliers: a few have hundreds of records, whose other columns say what each record is about."""

    largest_cluster = 300

    def thing(self) -> Record:
        name = joined(self.chance.choice((made_word(self.chance), self.surnames(), self.words(2))), self.common(0, 2))
        own = {"name": name if self.chance.random() < 0.8 else self.person(), "form": self.chance.choice(LEGAL_FORMS)}
        staff = ",".join(self.person() for _ in range(8))
        classes = " ".join(letters(self.chance, 1) + digits(self.chance, 2) for _ in range(5))
        return own | self.address() | {"staff": staff, "classes": classes, "country": self.countries()}

    def sibling(self, thing: Record) -> Record:
        name = joined(made_word(self.chance), *thing["name"].split()[1:], self.common(0, 1))
        return self.some(thing, "staff", "number", "street", "phone") | {"name": name}

    def write(self, thing: Record, style: Style) -> Record:
        chance, (first, _, rest) = self.chance, thing["name"].partition(" ")
        name = joined(first, style.shortened("name", rest, 0.5))
        if len(acronym(thing["name"])) > 2 and style.sometimes("acronym", 0.4):
            name = joined(acronym(thing["name"]), f"({name})" * (chance.random() < 0.4))
        form = chance.choice(LEGAL_FORMS) if style.sometimes("form", 0.8) else thing["form"]
        name = joined(
            name,
            form,
            self.common(1, 2) * style.sometimes("division", 0.5),
            thing["town"] * style.sometimes("seat", 0.3),
        )
        home = self.write_address(self.address() if style.sometimes("branch", 0.5) else thing, style)
        staff = self.write_people(",".join(chance.sample(thing["staff"].split(","), chance.randint(1, 4))), style)
        classes = " ".join(chance.sample(thing["classes"].split(), chance.randint(1, 3)))
        return {"name": name, "staff": staff, "classes": classes, "country": thing["country"]} | home


class Institutions(World):
    """As authors give them: one line, with or without the department, the address and the country."""

    largest_cluster = 150

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.towns, self.subjects = Words(chance, 500, 0.7), Words(chance, chance.choice((25, 100)), 1.4)
        self.siblings /= 2

    def thing(self) -> Record:
        home = self.address()
        return home | {"name": self._name(home["town"]), "country": self.countries(), "subject": self.subjects(1, 2)}

    def sibling(self, thing: Record) -> Record:
        return self.some(thing, "street", "number", "postcode") | {"name": self._name(thing["town"])}

    def _name(self, town: str) -> str:
        own = made_word(self.chance)
        names = [f"University of {town}", f"{own} University", f"{town} State University", f"{self.person()} College"]
        names += [
            f"{town} Institute of Technology",
            f"{own} Research Labs",
            own,
            f"National {self.words(1, 2)} Institute",
        ]
        return self.chance.choice(names)

    def write(self, thing: Record, style: Style) -> Record:
        chance, name = self.chance, thing["name"]
        if len(acronym(name)) > 2 and style.sometimes("acronym", 0.5):
            name = joined(f"{name} " * (chance.random() < 0.3), acronym(name))
        elif chance.random() < 0.15:
            name = name.replace("Institute", "Inst.").replace("Technology", "Tech").replace("Research ", "")
        subject = thing["subject"] if chance.random() < 0.6 else self.subjects(1, 3)
        unit = joined(chance.choice(("Department of", "Dept. of", "School of", "Laboratory for")), subject)
        street = joined(thing["number"], thing["street"].split()[0], "Road")
        parts = [(unit, 0.4), (name, 1), (street, 0.1), (thing["town"], 0.6), (thing["postcode"], 0.15)]
        country = chance.choice((thing["country"], thing["country"], thing["country"][:2].upper()))
        return {"name": joined(*(part for part, share in [*parts, (country, 0.6)] if chance.random() < share), by=", ")}


class Shops(World):
    """Branches share a name, and neighbours an address."""

    def thing(self) -> Record:
        name = joined(self.chance.choice((self.surnames(), self.words(1, 2), self.person())), self.common(0, 2))
        return self.address() | {"name": name, "sort": self.common(), "owner": self.person(), "at": self._position()}

    def _position(self) -> str:
        return " ".join(str(self.chance.gauss(0, 3000)) for _ in "xy")

    def _cells(self, position: str, style: Style) -> str:
        error = style.pick("error", 5, 30, 100) * self.chance.paretovariate(1.5)
        x, y = (float(axis) + self.chance.gauss(0, error) for axis in position.split())
        cells = ((metres, shift) for metres in CELL_METRES for shift in (0, 0.5))
        return "|".join(f"urn:{m}:{shift}:{(x / m + shift) // 1}:{(y / m + shift) // 1}" for m, shift in cells)

    def sibling(self, thing: Record) -> Record:
        branch, neighbour = (
            ("number", "street", "postcode", "phone", "at"),
            ("name", "sort", "owner", "phone", "number"),
        )
        return self.some(thing, *self.chance.choice((branch, (*branch, "town", "owner"), neighbour, neighbour[:-1])))

    def write(self, thing: Record, style: Style) -> Record:
        name = joined(
            (thing["owner"].split()[1] + " -") * style.sometimes("operator", 0.5),
            style.shortened("name", thing["name"], 0.25),
            thing["sort"] * style.sometimes("sort", 0.6),
            thing["street"].split()[0] * style.sometimes("where", 0.4),
        )
        home = self.write_address(thing, style) | (self.some(thing, "phone") if style.sometimes("line", 0.4) else {})
        return {
            "name": name,
            "sort": self.common() if style.sometimes("resorted", 1) else thing["sort"],
            "owner": thing["owner"],
            "at": self._cells(thing["at"], style),
        } | home
