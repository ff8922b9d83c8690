"""Which domain a job gets, and what it says of that."""

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError

NAMES = ["Ada Byron", "Alan Turing", "Grace Hopper", "Emmy Noether", "Kurt Gödel", "Rosa Parks"]
POSITIONED = {
    "name": {"kind": "name", "path": "schema:name"},
    "home": {"kind": "geo", "lat": "geo:lat", "lon": "geo:long"},
}


def things(path, kind, latitude):
    lines = (
        f'<urn:{path.stem}:{n}> a {kind}; schema:name "{name}"; geo:lat {latitude + n / 100}; geo:long 7.2 .'
        for n, name in enumerate(NAMES)
    )
    prefixes = "PREFIX schema: <http://schema.org/> PREFIX geo: <http://www.w3.org/2003/01/geo/wgs84_pos#>\n"
    path.write_text(prefixes + "\n".join(lines))
    return path


@pytest.mark.parametrize("mapping", [{"class": "schema:Person", "fields": POSITIONED}, None])
def test_people_with_a_home_are_not_places(tmp_path, mapping):
    moved = things(tmp_path / "a.ttl", "schema:Person", 43), things(tmp_path / "b.ttl", "schema:Person", 45)
    links = kgstem.link(*moved, mapping)
    assert "Domain      general" in links.summary()
    assert links.to_frame().select("source", "target").rows() == [(f"urn:a:{n}", f"urn:b:{n}") for n in range(6)]


@pytest.mark.parametrize(
    ("kind", "more", "said"),
    [
        ("schema:Museum", {}, "place, since their class is one of places"),
        ("schema:Thing", {}, "place, since they have names and coordinates"),
        ("schema:Museum", {"domain": "general"}, "general, since the mapping says so"),
    ],
)
def test_the_summary_says_which_domain_and_why(tmp_path, kind, more, said):
    source = things(tmp_path / "a.ttl", kind, 43)
    assert f"Domain      {said}" in kgstem.dedupe(source, {"class": kind, "fields": POSITIONED} | more).summary()


def test_a_table_with_dates_of_birth_holds_people():
    table = pl.DataFrame({"id": list("abcdef"), "name": NAMES, "lat": 43.7, "lon": 7.2, "Date of birth": "1900-01-01"})
    assert "Domain      general" in kgstem.dedupe(table).summary()
    assert "Domain      place" in kgstem.dedupe(table.drop("Date of birth")).summary()


def test_an_unknown_domain_is_refused():
    with pytest.raises(KgstemError, match="Did you mean `place`"):
        kgstem.dedupe(pl.DataFrame({"id": ["a"], "name": ["b"]}), {"domain": "places", "fields": POSITIONED})
