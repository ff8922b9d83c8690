"""What a list as a whole says of its places: how seldom it repeats one, and how much of another list it holds."""

from random import Random

import polars as pl
import pytest

import kgstem

SIBLINGS = [
    ("Tervola Square, Oldbridge", "Tervola Square (South), Oldbridge"),
    ("Marlin Road, Eastfield", "Marlin Road West, Eastfield"),
]


def words(count, seed):
    random = Random(seed)
    return [
        "".join(random.choice("bdfgklmnprstv") + random.choice("aeiou") for _ in range(4)).title() for _ in range(count)
    ]


def pairs(links):
    return set(links.to_frame().select("source", "target").rows())


def stops(publishers):
    """Two pairs of siblings and one plain duplicate, among stops that are all distinct."""
    names = [*SIBLINGS, ("Quarry Gate, Hillside",) * 2, *((f"{word} Lane",) for word in words(600, 0))]
    return pl.DataFrame(
        {
            "id": f"{number}{'ab'[copy]}",
            "label": name,
            "lat": 51.4 + number // 25 * 0.003 + copy * 0.0003,
            "lon": number % 25 * 0.005 + 0.00123,
            "publisher": publishers[copy],
        }
        for number, own in enumerate(names)
        for copy, name in enumerate(own)
    )


def test_a_publisher_that_seldom_repeats_itself_means_two_places_by_two_names():
    assert pairs(kgstem.dedupe(stops(["transit", "transit"]), mapping="place")) == {("2a", "2b")}


def test_two_publishers_may_name_one_place_differently():
    assert ("0a", "0b") in pairs(kgstem.dedupe(stops(["transit", "guide"]), mapping="place"))


@pytest.mark.parametrize("room", ["Foyer du Théâtre Lucie-Varenne", "Théâtre Lucie-Varenne Rooftop"])
def test_rooms_at_one_address(room):
    names = ["Théâtre Lucie-Varenne", "Theatre Lucie Varenne", room]
    table = pl.DataFrame({"id": list("abc"), "label": names, "address": "12 rue des Saules", "publisher": "tickets"})
    assert pairs(kgstem.dedupe(table, mapping="place")) == {("a", "b")}


def registers(shared, unshared=0):
    """Two lists of museums, one in each town. The second has the first museum far from where it is."""
    count = shared + 2 * unshared
    table = pl.DataFrame(
        {
            "id": [str(number) for number in range(count)],
            "label": [f"{word} Museum" for word in words(count, 1)],
            "address": [f"{number % 90 + 1} {word} Street" for number, word in enumerate(words(count, 2))],
            "town": words(count, 3),
            "lat": [44.00123 + number // 20 * 0.2 for number in range(count)],
            "lon": [1.00123 + number % 20 * 0.2 for number in range(count)],
        }
    )
    wrong = {"lat": 30.51234, "address": "7 Harbour Road", "town": "Elsewhere"}
    moved = table.with_columns(
        pl.when(id="0").then(pl.lit(value)).otherwise(name).alias(name) for name, value in wrong.items()
    )
    return table.head(shared + unshared), pl.concat([moved.head(shared), moved.tail(unshared)])


def test_a_wrong_geocode_is_found_where_the_lists_overlap_almost_wholly():
    assert pairs(kgstem.link(*registers(150, 10), mapping="place")) == {(str(n), str(n)) for n in range(150)}


def test_a_namesake_far_away_is_another_place_where_they_do_not():
    assert pairs(kgstem.link(*registers(80, 80), mapping="place")) == {(str(n), str(n)) for n in range(1, 80)}


def cafes(count, label="Cafe Tervola", lat=47.61234):
    return pl.DataFrame({"id": [f"{label} {n}" for n in range(count)], "label": label, "lat": lat, "lon": 7.31234})


@pytest.mark.parametrize("count", [4, 12, 40])
def test_identical_records_are_one_place(count):
    table = pl.concat([cafes(count), registers(200)[0]], how="diagonal")
    assert [len(cluster) for cluster in kgstem.dedupe(table, mapping="place").clusters()] == [count]


def test_identical_records_do_not_compete_for_a_partner():
    own = cafes(1, "Tervola Coffee House", 47.6124), cafes(2)
    sides = (pl.concat(parts, how="diagonal") for parts in zip(own, registers(30, 60), strict=True))
    links = pairs(kgstem.link(*sides, mapping="place"))
    assert {target for source, target in links if source == "Tervola Coffee House 0"} == set(own[1]["id"])
