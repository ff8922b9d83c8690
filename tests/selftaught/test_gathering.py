import polars as pl

from kgstem.sources.description import MAX_FAN_OUT, gather
from kgstem.vocabulary import SAME_AS, TYPE

X = "http://x.example/"


def described(text, entities, depth=4):
    """Lines of `subject predicate object`, where a literal starts with a quote."""
    rows = []
    for subject, predicate, value in (line.split(maxsplit=2) for line in text.strip().splitlines()):
        iri = {"a": TYPE, "same": SAME_AS}.get(predicate, X + predicate)
        rows.append((X + subject, iri, value[1:] if value[0] == "'" else X + value, value[0] == "'"))
    triples = pl.DataFrame(rows, ["subject", "predicate", "object", "literal"], orient="row")
    values = gather(triples, pl.Series([X + name for name in entities]), depth)
    values = values.with_columns(pl.col("path", "value").str.replace_all(X, "", literal=True))
    return [set(values.filter(row=row).select("path", "value").rows()) for row in range(len(entities))]


def values_of(description):
    return {value for _, value in description}


def test_paths_go_both_ways_up_to_the_depth():
    text = "w title 'Egmont\n making made w\n making by person\n person name 'Beethoven"
    assert described(text, ["w"]) == [{("<title>", "Egmont"), ("^<made>/<by>/<name>", "Beethoven")}]
    assert described(text, ["w"], depth=2) == [{("<title>", "Egmont")}]


def test_a_hub_gives_its_own_values_and_none_of_its_other_members():
    first, second = described(
        """w1 title 'Egmont
        w2 title 'Fidelio
        m1 made w1
        m2 made w2
        m1 note 'For a play
        m2 note 'An opera
        m1 by ludwig
        m2 by ludwig
        ludwig name 'Beethoven
        ludwig did m1
        ludwig did m2
        ludwig wrote w1
        ludwig wrote w2
        book about ludwig
        book title 'A life""",
        ["w1", "w2"],
    )
    assert values_of(first) == {"Egmont", "For a play", "ludwig", "Beethoven"}
    assert values_of(second) == {"Fidelio", "An opera", "ludwig", "Beethoven"}


def test_a_related_entity_is_named_but_not_entered():
    part, whole = described("part title 'Allegro\n part of whole\n whole title 'Sonata", ["part", "whole"])
    assert part == {("<title>", "Allegro"), ("<of>", "<whole>")}
    assert whole == {("<title>", "Sonata"), ("^<of>", "<part>")}


def test_a_place_near_one_entity_still_describes_those_further_from_it():
    text = "p1 born bonn\n p2 home flat\n flat in bonn\n bonn name 'Bonn"
    assert all("Bonn" in values_of(description) for description in described(text, ["p1", "p2"]))


def test_own_nodes_and_stated_links_are_no_values():
    text = "w cast c7\n c7 note 'Flute\n w plan plan81\n w extra w/extra\n w same other\n w key minor"
    assert values_of(described(text, ["w"])[0]) == {"Flute", "minor"}


def test_a_collection_describes_nothing():
    text = "w title 'Egmont\n" + "".join(f"w seen 'show {n}\n" for n in range(MAX_FAN_OUT + 1))
    assert values_of(described(text, ["w"])[0]) == {"Egmont"}
