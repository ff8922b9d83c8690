import json

import polars as pl
import pytest
import rdflib

import kgstem
from kgstem import KgstemError, progress, sources
from kgstem.files import bundled
from kgstem.inference import infer_mapping, survey
from kgstem.mapping import load_mapping
from kgstem.mapping.paths import to_sparql

HEAD = """@prefix a: <http://a.example/> . @prefix b: <http://b.example/> . @prefix schema: <https://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
"""
NAMES = ["Ada Lovelace", "Charles Babbage", "Mary Somerville", "Michael Faraday", "Caroline Herschel"]
TOWNS = ["London", "Teignmouth", "Jedburgh", "Newington", "Hanover"]
PEOPLE = "".join(
    f'a:p{n} a a:Person; a:name "{name}"; a:born "18{n}1-02-03"; a:home a:h{n} . a:h{n} a a:Home; a:town "{town}" .\n'
    for n, (name, town) in enumerate(zip(NAMES, TOWNS, strict=True))
)
AUTHORS = "".join(
    f'b:x{n} a b:Author; b:called "{name}"; b:from "{town}" .\n'
    for n, (name, town) in enumerate(zip(NAMES, TOWNS, strict=True))
)
SHIPS = 'b:s1 a b:Ship; b:hull "Beagle" . b:s2 a b:Ship; b:hull "Erebus" .\n'


@pytest.fixture
def turtle(tmp_path):
    def write(text, name="data.ttl"):
        (tmp_path / name).write_text(HEAD + text)
        return tmp_path / name

    return write


def infer(*given, **options):
    notes = []
    with progress.listening(lambda event: event.kind == "note" and notes.append(event.text)):
        return infer_mapping(list(given), options), "\n".join(notes)


def paths_of(side):
    return {name: to_sparql(field.path, lambda iri: iri[17:]) for name, field in side.fields.items() if field.path}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('a:1 a schema:Restaurant; schema:name "Tern"; schema:address "1 Quay" .', "place"),
        ('a:1 a a:Shop; rdfs:label "Tern"; geo:lat 44.2; geo:long 7.1 .', "place"),
        ('a:1 a schema:MusicEvent; schema:name "Jazz"; schema:startDate "2026-06-01"; schema:location a:2 .'
         'a:2 a schema:Place; schema:name "Hall" .', "event"),
        ('a:1 a schema:Restaurant; a:called "Tern"; a:street "1 Quay" .', "inferred"),
        ('a:1 a schema:Person; schema:name "Ada"; schema:address "1 Quay" .', "inferred"),
    ],
)  # fmt: skip
def test_places_and_events_are_recognised_where_the_built_in_mapping_can_read_them(turtle, text, name):
    mapping, _ = infer(turtle(text))
    assert mapping.name == name
    assert sources.read(turtle(text), mapping.source).ids.to_list() == ["http://a.example/1"]


@pytest.mark.parametrize(
    ("columns", "name"),
    [
        ("id,Name,Latitude,Longitude,stars", "place"),
        ("ref,label,address,postcode", "place"),
        ("id,title,start,lat,lon,price", "event"),
        ("id,Event,When,Where", "event"),
        ("id,title,date,author", "inferred"),
        ("id,name,address,born", "inferred"),
    ],
)
def test_tables_are_recognised_by_their_columns(columns, name):
    assert infer(pl.DataFrame({column: ["1", "2"] for column in columns.split(",")}))[0].name == name


def test_a_city_with_places_and_events_lists_the_choices():
    city = bundled("gold") / "city"
    with pytest.raises(KgstemError, match=r"(?s)-m place +\(\d+ entities.*-m event"):
        infer(city)
    assert infer(city, classes="lode:Event")[0].name == "event"


def test_a_large_file_of_places_is_judged_by_its_start(turtle, monkeypatch):
    monkeypatch.setattr(survey, "LARGE_BYTES", 0)
    mapping, notes = infer(turtle('a:1 a schema:Place; schema:name "Tern" .'))
    assert (mapping.name, "start of the file" in notes) == ("place", True)
    assert "start of the file" not in infer(turtle(PEOPLE))[1]


def test_classes_and_paths_are_paired_by_their_values(turtle):
    mapping, notes = infer(turtle(PEOPLE), turtle(AUTHORS + SHIPS, "other.ttl"))
    assert mapping.source.classes + mapping.target.classes == ("http://a.example/Person", "http://b.example/Author")
    assert paths_of(mapping.source) == {"name": "name", "town": "home/town"}
    assert paths_of(mapping.target) == {"name": "called", "town": "from"}
    assert "a:name ~ b:called (name)" in notes
    assert "Keys in" in notes


def test_an_ontology_pairs_paths_that_share_no_value(turtle):
    other = 'b:1 a b:Author; b:nativity "1999-09-09" . b:2 a b:Author; b:nativity "1998-08-08" .'
    given = turtle(PEOPLE), turtle(other, "other.ttl")
    assert paths_of(infer(*given)[0].target) == {}
    ontology = turtle("a:born owl:equivalentProperty b:nativity .", "ontology.ttl")
    assert paths_of(infer(*given, ontologies=ontology)[0].target) == {"born": "nativity"}


def test_unrelated_classes_are_listed_and_an_unknown_one_is_refused(turtle):
    with pytest.raises(KgstemError, match=r"(?s)--class b:Author +\(5 entities.*--class b:Ship"):
        infer(turtle(AUTHORS + SHIPS))
    with pytest.raises(KgstemError, match="Did you mean `Ship`"):
        infer(turtle(AUTHORS + SHIPS), classes="Shipp")


def test_nothing_to_match_is_said(turtle):
    with pytest.raises(KgstemError, match="no entity"):
        infer(turtle(""))


def test_a_graph_without_classes_is_matched_by_subject():
    graph = rdflib.Graph().parse(data=HEAD + 'a:1 a:name "Ada" . a:2 a:called "Ada" .')
    assert len(sources.read(graph, infer(graph)[0].source).ids) == 2


def test_a_table_gets_its_ids_and_fields_whatever_its_headers():
    columns = {"Full name: #1": NAMES, "description": TOWNS, "Member no": list("12345"), "?": list("ababa")}
    table = pl.DataFrame(columns)
    mapping, notes = infer(table)
    assert "ids from `Member no`" in notes
    values = sources.read(table, mapping.source).values
    assert sorted(values["full_name_1"]["value"]) == sorted(NAMES)
    assert set(TOWNS) <= {value for found in values.values() for value in found["value"]}
    assert "ids from content" in infer(table.drop("Member no", "description"))[1]


@pytest.mark.parametrize(
    "date", ["1815-12-23", "23/12/1815", "12/23/1815", "23.12.1815", "23 Dec 1815", "Dec 23, 1815"]
)
def test_dates_are_recognised_as_people_type_them(date):
    table = pl.DataFrame({"id": ["1", "2"], "born": [date, date.replace("1815", "1816")]})
    assert infer(table)[0].source.fields["born"].kind == "time"


def test_the_bank_tables(shared_data):
    mapping, _ = infer(*sorted((shared_data / "tables").glob("*.csv")))
    paired = {field.columns: mapping.target.fields[name].columns for name, field in mapping.source.fields.items()}
    assert (mapping.source.id_column, mapping.target.id_column) == ("IDRSSD", "CIK")
    assert paired["Financial Institution Name",] == ("CONFORMED_NAME",)
    assert paired["Financial Institution Address",] == ("B_STREET",)


def test_inspect_reports_and_writes_a_mapping_that_reads_the_source(turtle, cli, tmp_path):
    source = turtle(PEOPLE + 'a:p9 a a:Person; a:name "Ada Lovelace" .')
    outcome = cli("inspect", source, "-o", tmp_path / "people.yaml")
    assert "6  a:Person" in outcome.out
    assert "83%      100%  time        a:born" in outcome.out
    assert "100%       83%  name        a:name" in outcome.out
    records = sources.read(source, load_mapping(tmp_path / "people.yaml").source)
    assert sorted(records.values["town"]["value"]) == sorted(TOWNS)
    assert json.loads(cli("inspect", source, "--json").out)["sources"][0]["classes"]["http://a.example/Home"] == 5


def test_inspect_never_writes_over_its_source(turtle, cli):
    source = turtle(PEOPLE)
    assert cli("inspect", source, "-o", source).code == 1
    assert source.read_text() == HEAD + PEOPLE


def test_inspect_goes_on_where_the_class_is_ambiguous(turtle):
    found = kgstem.inspect(turtle(AUTHORS + SHIPS))
    assert "--class b:Ship" in str(found)
    assert "class: b:Author" in found.mapping


def test_a_sample_holds_nothing_of_the_entities_left_out(turtle, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE", 3)
    friends = "".join(f"a:p{n} a:knows a:p{(n + 1) % 5} ." for n in range(5))
    (group,) = kgstem.inspect(turtle(PEOPLE + friends)).sources[0].groups
    assert group.sampled == 3
    assert [p.coverage for p in group.paths if p.path.endswith("name>")] == [1]


def test_an_endpoint_gives_the_mapping_that_its_file_does(turtle, oxigraph):
    oxigraph.load(HEAD + PEOPLE)
    assert infer(oxigraph.url)[0].source == infer(turtle(PEOPLE))[0].source
    assert kgstem.inspect(oxigraph.url, classes="Home").sources[0].groups[0].classes == ["http://a.example/Home"]
