"""Lists of sources, folders and archives."""

import json
import zipfile

import polars as pl
import pytest

import kgstem
from kgstem import KgstemError

TURTLE = ':a a dul:Place; rdfs:label "Harbour Theatre"; geo:lat 50.1; geo:long 8.1 .'
ENGLISH = "id,name,lat,lon\n1,Harbour Theatre,50.1,8.1\n2,Old Dock,51.5,7\n"
FRENCH = "id;nom;latitude;longitude;places\n2;The Harbour Theatre;50,1;8,1;300\n"


def test_sources_of_mixed_formats_are_publishers(write, cli):
    point = {"type": "Point", "coordinates": [7, 51.5]}
    feature = {"type": "Feature", "id": "x", "properties": {"name": "Old Dock"}, "geometry": point}
    given = [
        write("a.ttl", TURTLE),
        write("b.csv", ENGLISH),
        write("c.csv", FRENCH),
        write("d.json", json.dumps(feature)),
    ]
    links = kgstem.dedupe(given)
    assert sorted(links.clusters()) == [["b.csv/1", "c.csv/2", "http://e.org/a"], ["b.csv/2", "x"]]
    assert links.run.job.publishers().to_list() == ["b.csv", "b.csv", "c.csv", "a.ttl", "d.json"]
    assert links.run.job.records[0].counts == {"a.ttl": 4, "b.csv": 2, "c.csv": 1, "d.json": 1}
    assert (
        "<urn:x:b.csv/2> <http://www.w3.org/2002/07/owl#sameAs> <urn:x:x>"
        in cli("dedupe", *given, "--base", "urn:x:").out
    )


@pytest.mark.parametrize("match", [kgstem.link, lambda *both: kgstem.dedupe(list(both))])
def test_two_linked_tables_are_fused(write, match):
    both = write("b.csv", ENGLISH), write("c.csv", FRENCH)
    fused = kgstem.fuse(list(both), links=match(*both), prefer="c.csv").frame
    assert fused.select("id", "name", "places", "same as").rows() == [
        ("b.csv/2", "Old Dock", None, None),
        ("c.csv/2", "The Harbour Theatre", "300", "b.csv/1"),
    ]


def test_a_folder_passes_over_nothing_in_silence(write, read, tmp_path):
    write("city/a.ttl", TURTLE), write("city/b.csv", ENGLISH), write("city/logo.png", "?")
    write("city/prices.csv", "item,price\nTea,2\n"), write("elsewhere/c.ttl", ":c a dul:Place .")
    city = tmp_path / "city"
    (city / "linked").symlink_to(tmp_path / "elsewhere")
    (city / "loop").symlink_to(city)
    with zipfile.ZipFile(city / "d.zip", "w") as archive:
        archive.writestr(
            "../d.nt", "<urn:d> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://schema.org/Place> ."
        )
    records = read(city)
    assert set(records.publishers["value"]) == set(records.counts) == {"a.ttl", "b.csv", "linked/c.ttl", "d.zip/d.nt"}
    assert records.skipped == {"files of other formats": 1, "files with nothing for the mapping": 1}

    write("city/e.nt", "")
    with pytest.raises(KgstemError, match=r"e\.nt is empty"):
        read(city)
    assert read(city, skip_invalid=True).skipped["empty files"] == 1
    (city / "dangling.ttl").symlink_to(tmp_path / "gone")
    with pytest.raises(KgstemError, match=r"dangling\.ttl is a link to something that is not there"):
        read(city)


def test_tables_of_places_and_of_events_share_a_job(write, entities):
    events = pl.DataFrame({"id": ["e"], "title": "Trio", "start": "2026-05-01 20:00", "venue": "Attic"})
    given = [write("b.csv", ENGLISH), events]
    assert list(entities(given, "event")) == ["e"]
    assert [own["label"] for own in entities(given).values()] == [["Harbour Theatre"], ["Old Dock"], ["Attic"]]


def test_places_with_a_location_and_a_date_are_no_events(write, entities):
    path = write("a.csv", "id,name,location,date\n1,Old Dock,North,2026-05-01 20:00\n")
    assert entities(path) == {"1": {"label": ["Old Dock"]}}
