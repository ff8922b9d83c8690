"""People and organisations, each among others of which a third have a counterpart."""

import random

import pytest

from tests.support.tables import linked, made_word

PEOPLE = [
    (("Rachel Whitford", "1958"), ("Rachel Selbourne", "1958"), False),
    (("Edmund Harkaway", "1712"), ("Edmund Harkaway", "1894"), False),
    (("Clara Voskuijl", "1931"), ("Henk Voskuijl", "1935"), False),
    (("Marguerite Oyelaran", "1944"), ("Oyelaran, Marguerite", "1944"), True),
    (("Tobias Renwick Ashgrove", "1902"), ("Ashgrove, T. R.", "1902"), True),
    (("Sir Alaric Penhallow", "1854"), ("Alaric Penhallow", "1854"), True),
    (("Фёдор Черновский", "1821"), ("Fyodor Tchernovsky", "1821"), True),
    (("Ingrid Solbakken", "1907-03-14"), ("Ingrid Solbakken", "1907"), True),
    (("Lucien Darbelay", "1875"), ("Lucien Darbelay", "1876"), True),
]
ORGANISATIONS = [
    (("Valmora Institute of Technology", "Valmora"), ("VIT", "Valmora"), True),
    (("Fernhill Optics GmbH", "Eastfield"), ("Fernhill Optics Ltd.", "Eastfield"), True),
    (("Dept. of Physics, Ternby University", "Ternby"), ("Ternby University", "Ternby"), True),
    (("Harbour Freight Lines AG", "Saltmarsh"), ("Kestrel Bakeries AG", "Saltmarsh"), False),
]


@pytest.mark.parametrize("cases", [PEOPLE, ORGANISATIONS], ids=["people", "organisations"])
def test_names_are_compared_as_people_write_them(cases):
    chance = random.Random(0)
    given, towns = [made_word(chance) for _ in range(40)], [made_word(chance) for _ in range(150)]
    facts = [str(year) for year in range(1800, 1990)] if cases is PEOPLE else towns
    others = [(f"{chance.choice(given)} {made_word(chance)}", chance.choice(facts)) for _ in range(500)]
    sides = [case[0] for case in cases] + others[:300], [case[1] for case in cases] + others[200:]
    found = linked(*([{"name": name, "fact": fact} for name, fact in side] for side in sides))
    assert [case for row, case in enumerate(cases) if ((row, row) in found) != case[2]] == []
    assert {(a - len(cases), b - len(cases)) for a, b in found if a >= len(cases)} == {(n + 200, n) for n in range(100)}
