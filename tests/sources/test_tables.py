import datetime

import pandas as pd
import polars as pl
import pytest

from kgstem import KgstemError

EXPECTED = {"1": {"label": ["Café"], "geo": ["43.5 7.25"], "postcode": ["15219"]}, "2": {"label": ["Bar"]}}
COLUMNS = {"id": [2, 1], "name": ["Bar", "Café"], "lat": [None, 43.5], "lng": [None, 7.25], "zip": [None, 15219.0]}


@pytest.mark.parametrize(
    "text",
    [
        "id,label,lat,lon,postcode\n1,Café,43.5,7.25,15219\n2,Bar,,,\nTotal,,43.5,7.25,\n",
        "\ufeffOur places\r\n\r\nID;Name;Latitude;Longitude;ZIP Code\r\n"
        "2;Bar;NULL;NULL;N/A\r\n;;;;\r\n1; Café ;43.5;7.25;15219.0",
        "uri\ttitle\tY\tX\tpostal_code\n1\tCafé\t43.5\t7.25\t15219\n2\tBar\n2\tBar\n",
    ],
)
def test_csv_as_people_save_it(write, entities, text):
    assert entities(write("a.csv", text)) == EXPECTED


def test_parquet_and_data_frames(tmp_path, entities):
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "a[1].parquet")
    pandas = pd.DataFrame(COLUMNS)
    for source in (
        tmp_path / "a[1].parquet",
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pandas,
        pandas.set_index("id"),
    ):
        assert entities(source) == EXPECTED


def test_typed_and_list_columns(entities):
    start = datetime.datetime(2026, 5, 1, 18, tzinfo=datetime.UTC)
    columns = {"id": ["01"], "label": [["Bombay", "Mumbai"]], "start": [start], "end": [start.date()], "venue": [None]}
    expected = {"01": {"label": ["Bombay", "Mumbai"], "start": ["2026-05-01T18:00:00+00:00"], "end": ["2026-05-01"]}}
    assert entities(pl.DataFrame(columns | {"photo": [b"\xff"]}), "event") == expected
    assert entities(pd.DataFrame(columns), "event") == expected


def test_a_column_of_clock_times_joins_the_date(write, entities):
    path = write("a.csv", "id,Date,Start time,End time\n1,2026-05-01,8:00 PM,22:00\n2,2026-05-02,,\n")
    expected = {"1": {"start": ["2026-05-01 8:00 PM"], "end": ["2026-05-01 22:00"]}, "2": {"start": ["2026-05-02"]}}
    assert entities(path, "event") == expected


def test_ids_go_under_the_base_unless_they_are_iris(write, entities):
    path = write("a.csv", "key,name\na b>,A\n50%,B\nosm:7,C\nurn:x:1,D\n")
    assert list(entities(path, id_column="KEY")) == ["50%", "a b>", "osm:7", "urn:x:1"]
    assert list(entities(path, id_column="key", base="http://e.org/")) == ["50%25", "a%20b%3E", "osm:7", "urn:x:1"]


@pytest.mark.parametrize("heading", ["Venue ID", "venue_id", "venueId"])
def test_a_first_column_that_is_headed_as_ids_gives_them(write, entities, heading):
    assert entities(write("a.csv", f"{heading},name\n7,A\n8,B\n")) == {"7": {"label": ["A"]}, "8": {"label": ["B"]}}


def test_rows_that_share_an_iri_are_one_entity(write, entities):
    assert entities(write("a.csv", "id,name\nurn:a,Bombay\nurn:a,Mumbai\n")) == {
        "urn:a": {"label": ["Bombay", "Mumbai"]}
    }


@pytest.mark.parametrize("options", [{}, {"base": "urn:x:"}])
def test_a_bad_iri_is_named_or_skipped_and_counted(write, read, options):
    path = write("a.csv", "id,name\n0,Z\nhttp://x/a b,A\n")
    with pytest.raises(KgstemError, match="line 3: `http://x/a b` is not a valid IRI"):
        read(path, **options)
    records = read(path, skip_invalid=True, **options)
    assert (len(records.ids), records.skipped) == (1, {"rows without a valid id": 1})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,colour\n1,A\n", "No column of .* matches a field"),
        ("a.csv", "id,name\n", "has no rows"),
        ("a.parquet", "id,name\n", "Cannot read .* as Parquet"),
    ],
)
def test_a_table_that_does_not_fit_gets_one_message(write, read, name, content, message):
    with pytest.raises(KgstemError, match=message):
        read(write(name, content))


def test_a_mapping_names_columns_and_narrows_rows(write, entities, read):
    path = write("a.csv", "ref,nom,N,E,town,publisher\n1,A,43.5,7.25,Nice,P\n2,B,1,2,Rome,Q\n")
    fields = {"label": {"kind": "name", "columns": "nom"}, "geo": {"kind": "geo", "lat_column": "N", "lon_column": "E"}}
    mapping = {"id": "ref", "where": {"town": "Nice"}, "fields": fields}
    assert entities(path, mapping) == {"1": {"label": ["A"], "geo": ["43.5 7.25"]}}
    assert read(path, mapping).publishers.rows() == [(0, "P")]
