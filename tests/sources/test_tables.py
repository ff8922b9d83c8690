import datetime

import pandas as pd
import polars as pl
import pytest

import kgstem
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


def test_a_station_called_total_is_read_and_a_row_of_sums_is_counted(write, read):
    stations = "Stations\nname,lat,lon\nEsso,43.5,7.25\nShell,43.6,7.3\n"
    assert len(read(write("a.csv", stations + "Total,43.7,7.2\n")).ids) == 3
    records = read(write("b.csv", stations + "Total,87.1,\n"))
    assert (len(records.ids), records.skipped) == (2, {"title and header rows": 1, "rows of totals": 1})


def test_the_column_that_a_mapping_names_wins_over_x_and_y(write, entities):
    path = write("a.csv", "id;Geo Point;x;y;lat;lon\n1;48.8057, 2.169;638973.1;6856502.1;1;2\n")
    assert entities(path, {"fields": {"geo": {"kind": "geo", "columns": "Geo Point"}}}) == {
        "1": {"geo": ["48.8057, 2.169"]}
    }


def test_a_field_that_is_unreadable_on_a_whole_side_is_an_error(write, read):
    path = write("a.csv", "id,name,start,end\n1,A,soon,unknown\n2,B,later,unknown\n")
    with pytest.raises(KgstemError, match=r"None of the 2 values of `start` in .*a\.csv"):
        read(path, "event")
    assert len(read(path, "event", skip_invalid=True).ids) == 2


@pytest.mark.parametrize(
    "header",
    [
        "Identifiant;Nom officiel du musée;Adresse;Code postal;Nom de la commune;Téléphone;Latitude;Longitude",
        "Objekt-ID;Einrichtungsname;Straße;PLZ;Ort;Telefon;Breitengrad;Längengrad",
        "ID;DENOMINAZIONE;INDIRIZZO;CAP;COMUNE;TELEFONO;LATITUDINE;LONGITUDINE",
        "id;nazwa_obiektu;ulica;kod_pocztowy;miejscowość;telefon;szerokość geograficzna;długość geograficzna",
        "id;Название;Адрес;Индекс;Город;Телефон;Широта;Долгота",
        "id;f1;f2;f3;city;f5;f6;f7",
    ],
)
def test_columns_are_found_in_any_language_or_by_content(write, entities, header):
    path = write("a.csv", f"{header}\n7;Musée Oriel;4 rue Haute;18000;Bourges;02 48 57 81 15;47,0837;2,3932\n")
    expected = {"label": ["Musée Oriel"], "geo": ["47,0837 2,3932"], "address": ["4 rue Haute"], "postcode": ["18000"]}
    assert entities(path) == {"7": expected | {"town": ["Bourges"], "phone": ["02 48 57 81 15"]}}


def test_a_table_without_a_header_keeps_its_first_row(write, entities):
    assert entities(write("a.csv", "k7,Old Dock,151.2093,-33.8688\n")) == {
        "k7": {"label": ["Old Dock"], "geo": ["-33.8688 151.2093"]}
    }


def test_a_publisher_column_is_no_evidence():
    names = [f"{first} {last}" for first in ("Ada", "Bert", "Cora", "Dov") for last in ("Quill", "Marsh", "Oriel")]
    people = pl.DataFrame({"name": names * 2, "born": [str(1900 + 7 * n) for n in range(12)] * 2}).with_row_index("id")
    published = people.with_columns(publisher=pl.format("feed{}", pl.col("id") // 12))
    assert kgstem.dedupe(published).clusters() == kgstem.dedupe(people).clusters() != []


def test_a_spreadsheets_count_of_days_is_a_date(write, entities):
    found = entities(write("a.csv", "id,start\n1,46163.854166667\n2,46164\n"), "event")
    assert found == {"1": {"start": ["2026-05-21 20:30:00"]}, "2": {"start": ["2026-05-22"]}}


def test_a_length_and_a_width_are_no_position(write, entities):
    assert entities(write("a.csv", "id;Name;Länge;Breite\n1;Kiste;40,5;30\n")) == {"1": {"label": ["Kiste"]}}
