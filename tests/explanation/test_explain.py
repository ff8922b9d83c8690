import json
import math
from itertools import pairwise

import polars as pl
import pytest
import rdflib

import kgstem
from kgstem.files import bundled

CITY = bundled("gold") / "city"
# Two sizes d apart score 1 - d / 20.
BY_SIZE = {
    "matcher": "linear",
    "fields": {"size": {"kind": "number", "path": "rdf:value", "tolerance": 10, "weight": 1}},
}


def sized(**sizes):
    return pl.DataFrame({"id": list(sizes), "size": list(map(float, sizes.values()))})


def gold(folder, *lines):
    (path := folder / "gold.csv").write_text("".join(f"{line},1.0\n" for line in lines))
    return path


def test_a_chain_is_named_in_order():
    links = kgstem.dedupe(sized(a=100, b=106, c=112, far=500), BY_SIZE)
    direct, chained, apart = links.explain("a", "b"), links.explain("c", "a"), links.explain("a", "far")
    assert (direct.outcome, direct.linked, direct.score) == ("linked", True, pytest.approx(0.7))
    assert (chained.outcome, chained.linked, chained.others) == ("joined through a chain", True, ["c", "b", "a"])
    assert (apart.outcome, apart.linked) == ("below the threshold", False)


def test_a_weak_bridge_and_a_large_cluster():
    bridge = kgstem.dedupe(sized(a=100, b=109, c=118.5), BY_SIZE).explain("b", "c")
    assert (bridge.outcome, bridge.linked) == ("cut as a weak bridge", False)
    assert "clusters of 2 and 1" in bridge.reason
    assert kgstem.dedupe(sized(a=1, b=2, c=3), BY_SIZE, max_cluster=2).explain("a", "b").outcome == "held back"


@pytest.mark.parametrize(
    ("cardinality", "loser", "winner"), [("1:1", "ay", "ax"), ("n:1", "ay", "ax"), ("1:n", "bx", "ax")]
)
def test_the_rival_is_named(cardinality, loser, winner):
    source, target = (
        (sized(a=100, b=105), sized(x=101)) if cardinality == "1:n" else (sized(a=100), sized(x=101, y=104))
    )
    beaten = kgstem.link(source, target, BY_SIZE, cardinality=cardinality).explain(*loser)
    assert (beaten.outcome, beaten.others) == ("beaten by a rival", list(winner))


def test_labels_force_and_forbid(tmp_path):
    links = kgstem.dedupe(sized(a=100, b=101, c=103, d=900, e=950), BY_SIZE, gold=gold(tmp_path, "-,a,c", "+,d,e"))
    for pair in ("ac", "bc"):
        forbidden = links.explain(*pair)
        assert (forbidden.outcome, sorted(forbidden.others)) == ("forbidden by a constraint", ["a", "c"])
        assert "a label says so" in forbidden.reason
    forced = links.explain("d", "e")
    assert forced.linked and forced.score < 0.5 and "A label says" in forced.reason


@pytest.mark.parametrize(
    ("statements", "options", "cause"),
    [
        (":a owl:differentFrom :b .", {}, "owl:differentFrom"),
        (":a owl:sameAs :outside . :outside owl:differentFrom :b .", {}, "http://x/outside"),
        (":a a :Cat . :b a :Dog . :Cat owl:disjointWith :Dog .", {}, "are disjoint"),
        (':a :by "P" . :b :by "P" .', {"clean_publishers": True}, "one publisher"),
    ],
)
def test_the_constraint_is_named(statements, options, cause):
    prefixes = f"@prefix : <http://x/> . @prefix owl: <{rdflib.OWL}> . @prefix rdf: <{rdflib.RDF}> ."
    graph = rdflib.Graph().parse(data=f"{prefixes} :a a :T; rdf:value 5 . :b a :T; rdf:value 6 . {statements}")
    mapping = BY_SIZE | {"class": "http://x/T", "publisher": "<http://x/by>"}
    found = kgstem.explain(graph, "http://x/a", "b", mapping=mapping, **options)
    assert found.outcome == "forbidden by a constraint" and cause in found.reason


def test_pairs_that_were_never_compared_are_scored_all_the_same():
    mapping = BY_SIZE | {"fields": {"size": BY_SIZE["fields"]["size"] | {"max_distance": 3}}}
    links = kgstem.link(sized(a=100, b=101), sized(a=104), mapping)
    far = links.explain("a", "a")
    assert (far.outcome, far.score, far.alone) == ("never compared", None, pytest.approx(0.8))
    assert "max_distance" in far.reason
    assert links.explain("a", "b").linked and links.explain("b", "a").linked
    assert "Both are in the source" in kgstem.link(sized(a=1, b=2), sized(x=3), mapping).explain("a", "b").reason


@pytest.mark.parametrize("matcher", ["stack", "nb", "linear", "stem-nb"])
def test_fields_speak_for_and_against(matcher):
    labels = {"gold": bundled("gold") / "places.csv"} if matcher == "stem-nb" else {}
    links = kgstem.dedupe(CITY, "place", matcher=matcher, **labels)
    same, different = links.explain("F04", "205"), links.explain("F04", "F01")
    assert same.alone > 0.5 > different.alone and not different.linked
    assert same.fields["label"].effect >= 0 >= different.fields["label"].effect
    assert same.fields["label"].without <= same.alone
    assert same.a.values["label"] == ["Lantern Theatre"]


def test_an_effect_is_the_change_in_log_odds():
    size = BY_SIZE["fields"]["size"]
    things = sized(a=100, b=102).with_columns(age=pl.Series([0, 14]))
    found = kgstem.explain(things, "a", "b", mapping=BY_SIZE | {"fields": {"size": size, "age": size}})
    assert [found.alone, *(field.without for field in found.fields.values())] == pytest.approx(
        [0.6, 0.3, 0.9], abs=1e-4
    )
    assert found.fields["age"].effect == pytest.approx(math.log(1.5 / 9), abs=1e-2)


def test_every_outcome_agrees_with_the_links():
    links = kgstem.dedupe(CITY, "event")
    linked, ids = set(links.to_frame().select("source", "target").rows()), sorted(links.run.job.entities.ids)
    explained = [links.explain(a, b) for a, b in [*sorted(linked)[:3], *pairwise(ids[:4])]]
    for pair in explained:
        assert (
            pair.linked == ((pair.a.id, pair.b.id) in linked) == (pair.outcome in ("linked", "joined through a chain"))
        )


def test_distance_is_geodesic_and_time_respects_zones():
    events = pl.DataFrame(
        {
            "id": ["a", "b"],
            "label": ["Tosca", "Tosca"],
            "lat": [0.0, 1.0],
            "lon": [10.0, 10.0],
            "start": ["2026-06-05T20:00:00+02:00", "2026-06-05T19:30:00Z"],
        }
    )
    found = kgstem.explain(events, "a", "b", mapping="event")
    assert found.metres == pytest.approx(110_574, abs=1)  # a sphere gives 111,195
    assert found.seconds == 5400
    assert "110,574 m apart" in str(found) and "1 h 30 min apart" in str(found)


def test_the_self_taught_matcher_gives_its_terms():
    def books(side):
        titles = ["Moby Dick", "Bleak House", "Middlemarch", "Silas Marner", "Little Dorrit", "Billy Budd"]
        return pl.DataFrame({"id": [f"{side}{n}" for n in range(6)], "title": titles, "shelf": list("uvwxyz")})

    links = kgstem.link(books("s"), books("t"))
    same, different = links.explain("t0", "s0"), links.explain("s0", "t1")
    assert (same.a.id, same.a.name, same.linked, different.linked) == ("t0", "Moby Dick", True, False)
    assert sum(same.parts.values()) > 0 > sum(different.parts.values())


def test_values_stay_text():
    label = "<script>x</script> [red]\x1b[2J"
    found = kgstem.explain(pl.DataFrame({"id": ["a", "b"], "label": [label] * 2}), "a", "b", mapping="place")
    assert "[red]" in str(found) and "\x1b" not in str(found)
    assert "&lt;script&gt;" in found._repr_html_() and "<script>" not in found._repr_html_()


def test_command(cli):
    text = cli("explain", CITY, "F04", "<http://listings.example/venue/205>", "-m", "place")
    assert text.code == 0 and "Lantern Theater" in text.out and " m apart" in text.out
    data = json.loads(
        cli("explain", CITY / "council.rdf", CITY / "listings.jsonld", "F04", "205", "-m", "place", "--json").out
    )
    assert data["linked"] and data["metres"] < 100 and data["b"]["values"]["label"] == ["Lantern Theater"]
    for ids, message in [
        (["F04", "nobody"], "nobody is not among"),
        (["F04", "F04"], "one entity"),
        (["F04"], "two ids"),
    ]:
        refused = cli("explain", CITY, *ids, "-m", "place")
        assert refused.code and message in refused.err


def test_people_go_by_their_whole_name_and_values_are_not_shown_twice():
    people = pl.DataFrame(
        {"id": list("abc"), "street": ["Mill Lane", "Mill Ln", "Quay"], "surname": ["Lee", "Lee", "Ray"]}
    ).with_columns(given_name=pl.Series(["Ann", "Anne", None]))
    fields = {name: {"kind": "name"} for name in people.columns[1:]} | {"description": {"kind": "description"}}
    found = kgstem.explain(people, "a", "c", mapping={"fields": fields})
    assert (found.a.name, found.b.name) == ("Ann Lee", "Ray")
    assert str(found).count("Quay") == 1
