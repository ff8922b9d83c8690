"""What sources and labels say of sameness, through the verbs."""

import polars as pl
import pytest

import kgstem
from kgstem.errors import KgstemError

EX = "http://example.org/"
HEAD = f"""@prefix : <{EX}> . @prefix schema: <http://schema.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""


@pytest.fixture
def copies(tmp_path):
    """A file with one museum under each of some names, and further statements."""

    def write(names, statements=""):
        museum = 'a schema:Place; schema:name "Harwick Clock Museum"; schema:latitude 51.5; schema:longitude -0.2 .'
        path = tmp_path / f"{names}.ttl"
        path.write_text(HEAD + "".join(f":{name} {museum}\n" for name in names) + statements)
        return path

    return write


def clusters(links):
    return ["".join(member.removeprefix(EX) for member in cluster) for cluster in links.clusters()]


def test_copies_form_one_cluster(copies):
    assert clusters(kgstem.dedupe(copies("abc"), mapping="place")) == ["abc"]


@pytest.mark.parametrize(
    "statements",
    [
        ":a owl:differentFrom :c .",
        ":a owl:sameAs :x . :y owl:sameAs :x . :c owl:differentFrom :y .",
        ":a a schema:Museum . :c a schema:Restaurant . schema:Museum owl:disjointWith schema:Restaurant .",
    ],
)
def test_a_difference_holds_through_a_third_copy(copies, statements):
    assert clusters(kgstem.dedupe(copies("abc", statements), mapping="place")) in (["ab"], ["bc"])


def test_a_difference_within_the_source_holds_through_a_target(copies):
    assert len(kgstem.link(copies("ac"), copies("b"), mapping="place", threshold=0.2)) == 2
    assert len(kgstem.link(copies("ac", ":a owl:differentFrom :c ."), copies("b"), mapping="place", threshold=0.2)) == 1


def test_contradictory_gold_is_reported_and_the_difference_wins(copies, cli, tmp_path):
    gold = tmp_path / "gold.csv"
    gold.write_text(f"+,{EX}a,{EX}b,1.0\n+,{EX}b,{EX}c,1.0\n-,{EX}a,{EX}c,1.0\n")
    outcome = cli("dedupe", copies("abc"), "-m", "place", "--gold", gold)
    assert outcome.code == 0
    assert "contradict" in outcome.err
    assert outcome.out.count("sameAs") == 1
    assert f"<{EX}b>" in outcome.out


def test_clean_publishers(copies):
    source = copies("abc", ':a dct:publisher "P" . :b dct:publisher "Q" . :c dct:publisher "P" .')
    assert clusters(kgstem.dedupe(source, mapping="place", clean_publishers=True)) in (["ab"], ["bc"])


def test_each_side_is_a_publisher_unless_it_names_others(copies):
    links = kgstem.link(copies("ab"), copies("cd"), mapping="place", clean_publishers=True, threshold=0.1)
    assert sorted(map(len, clusters(links))) == [2, 2]


def test_clean_publishers_needs_publishers(copies):
    with pytest.raises(KgstemError, match="no entity has one"):
        kgstem.dedupe(copies("ab"), mapping="place", clean_publishers=True)


def test_a_large_cluster_is_held_back_and_reported(copies, cli):
    outcome = cli("dedupe", copies("abcd"), "-m", "place", "--max-cluster", 3)
    assert (outcome.code, outcome.out) == (0, "")
    assert "--max-cluster" in outcome.err


def test_a_huge_block_is_capped_and_held_back():
    hotels = pl.DataFrame({"id": [f"h{number}" for number in range(3000)], "label": "Hotel", "lat": 51.5, "lon": -0.2})
    links = kgstem.dedupe(hotels, mapping="place", threshold=0.05)
    assert len(links.run.scored.pairs) < 5 * len(hotels)
    assert "Capped" in links.summary()
    assert links.run.resolution.held_back == [3000]
    assert len(links) == 0
