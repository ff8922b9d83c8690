import datetime
import json
import zipfile

import geopandas
import pandas as pd
import polars as pl
import pytest
import shapely
import xlsxwriter

import kgstem
from kgstem import KgstemError
from kgstem.parsing.coordinates import parse_points

ROWS = [
    ("a", "Théâtre de Valbrune", "Valbrune", 48.8057, 2.169),
    ("b", "Theatre de Valbrune", "Valbrune", 48.80571, 2.16903),
    ("c", "Musée Saint-Oriel", "Saint-Oriel", 48.8298, 2.2631),
    ("d", "Musée St-Oriel", "Saint-Oriel", 48.82983, 2.2631),
    ("e", "Gare de Montfaucel", "Montfaucel", 48.9012, 2.441),
]
PLAIN = pd.DataFrame(ROWS, columns=["id", "nom", "commune", "lat", "lon"])
DEGREES = geopandas.GeoDataFrame(PLAIN.iloc[:, :3], geometry=geopandas.points_from_xy(PLAIN.lon, PLAIN.lat), crs=4326)
LAMBERT = DEGREES.to_crs(2154)
GRID = PLAIN.iloc[:, :3].assign(X=LAMBERT.geometry.x, Y=LAMBERT.geometry.y)


def geoparquet(frame, path):
    described = {"encoding": "WKB", "crs": frame.crs.to_json_dict()}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": described}}
    pl.DataFrame(frame.to_wkb().to_dict("list")).write_parquet(path, metadata={"geo": json.dumps(geo)})


def zipped(path):
    LAMBERT.to_file(path.with_name("layer.shp"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("LISEZMOI.txt", "Licence ouverte")
        for part in path.parent.glob("layer.*"):
            archive.write(part, f"export/{part.name}")


def nested(path):
    records = [{"id": i, "nom": n, "adresse": {"ville": t}, "geo": {"lat": y, "lon": x}} for i, n, t, y, x in ROWS]
    path.write_text(json.dumps({"total": 5, "results": records}))


def wkt_literals(path):
    lines = (
        f'<urn:{row.id}> a <http://schema.org/Place>; <http://schema.org/name> "{row.nom}"; '
        f'<http://schema.org/addressLocality> "{row.commune}"; <http://www.opengis.net/ont/geosparql#asWKT> '
        f'"<http://www.opengis.net/def/crs/EPSG/0/2154> {row.geometry.wkt}" .\n'
        for row in LAMBERT.itertuples()
    )
    path.write_text("".join(lines), "utf-8")


WRITERS = {
    "a.csv": (lambda path: PLAIN.to_csv(path, index=False), {}),
    "latin.csv": (lambda path: PLAIN.to_csv(path, index=False, encoding="cp1252"), {"encoding": "cp1252"}),
    "carets.csv": (lambda path: PLAIN.to_csv(path, index=False, sep="^"), {"separator": "^"}),
    "grid.csv": (lambda path: GRID.to_csv(path, index=False, sep=";", decimal=","), {"crs": "EPSG:2154"}),
    "wkt.csv": (lambda path: LAMBERT.to_csv(path, index=False), {"crs": 2154}),
    "a.xlsx": (lambda path: PLAIN.to_excel(path, index=False, startrow=2, startcol=1), {}),
    "a.ods": (lambda path: PLAIN.to_excel(path, index=False, engine="odf"), {}),
    "a.json": (lambda path: PLAIN.to_json(path, orient="records"), {}),
    "a.jsonl.gz": (lambda path: PLAIN.to_json(path, orient="records", lines=True), {}),
    "nested.json": (nested, {}),
    "a.geojson": (DEGREES.to_file, {}),
    "lambert.json": (lambda path: LAMBERT.to_file(path, driver="GeoJSON"), {}),
    "a.parquet": (lambda path: geoparquet(LAMBERT, path), {}),
    "a.gpkg": (LAMBERT.to_file, {"crs": "EPSG:27700"}),
    "a.zip": (zipped, {}),
    "a.ttl": (wkt_literals, {}),
}


def check_places(records):
    label, town, geo = (records.values[name].sort("row") for name in ("label", "town", "geo"))
    points = parse_points(geo).select(pl.col("lat", "lon").round(6))
    assert list(zip(records.ids.str.strip_prefix("urn:"), label["value"], town["value"], *points, strict=True)) == ROWS


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_places_and_links(tmp_path, read, name):
    save, options = WRITERS[name]
    save(tmp_path / name)
    check_places(read(tmp_path / name, **options))
    links = kgstem.dedupe(tmp_path / name, **options)
    assert [(link.source[-1], link.target[-1]) for link in links] == [("a", "b"), ("c", "d")]


def test_a_geodataframe_declares_its_system(read):
    check_places(read(LAMBERT))


def test_a_second_use_of_an_option_is_the_targets(tmp_path, cli):
    PLAIN.rename(columns={"id": "clé"}).to_csv(tmp_path / "a.csv", index=False)
    GRID.assign(id=1, k=list("vwxyz")).to_csv(tmp_path / "b.csv", index=False, encoding="cp1252")
    both = ["link", tmp_path / "a.csv", tmp_path / "b.csv", "--id-column", "clé", "--id-column", "k"]
    assert "--encoding" in cli(*both).err
    both += ["--encoding", "utf-8", "--encoding", "cp1252"]
    assert "cannot be degrees" in (refusal := cli(*both).err) and "--crs" in refusal
    assert "\ne,z," in cli(*both, "--crs", "EPSG:2154").out
    assert "no known coordinate system" in cli(*both, "--crs", "EPSG:99").err


def test_a_shape_keeps_its_extent_in_any_system(tmp_path, read):
    park = geopandas.GeoDataFrame(
        {"name": ["Park"]}, geometry=[shapely.box(650e3, 6860e3, 650.6e3, 6860.8e3)], crs=2154
    )
    for name in ("a.geojson", "a.shp"):
        park.to_file(tmp_path / name)
        assert parse_points(read(tmp_path / name).values["geo"])["radius"].item() == pytest.approx(500, abs=3)


def test_a_workbook_has_dates_and_sheets(tmp_path, entities, read):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "About this file")
        for name in ("May", "June"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Nr", "Titel", "Datum", "Uhrzeit"])
            sheet.write_row(1, 0, [7, name])
            sheet.write_datetime(1, 2, datetime.date(2026, 5, 1), book.add_format({"num_format": "dd/mm/yyyy"}))
            sheet.write_datetime(1, 3, datetime.time(20, 30), book.add_format({"num_format": "hh:mm"}))
    assert entities(tmp_path / "a.xlsx", "event") == {"7": {"label": ["May"], "start": ["2026-05-01 20:30:00"]}}
    assert read(tmp_path / "a.xlsx", "event").skipped == {"other sheets or layers": 2}
    assert entities(tmp_path / "a.xlsx", "event", sheet="june")["7"]["label"] == ["June"]
    with pytest.raises(KgstemError, match="It has: Notes, May, June"):
        read(tmp_path / "a.xlsx", sheet="July")


def calendar(*events):
    body = "".join(f"BEGIN:VEVENT\n{event.replace(' | ', chr(10))}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n"


def test_a_calendar_recurs_in_its_zone_with_exceptions(write, entities, read):
    paris = ";TZID=Europe/Paris:"
    path = write(
        "a.ics",
        calendar(
            f"UID:q | SUMMARY:Quiz | DTSTART{paris}20260318T200000 | RRULE:FREQ=WEEKLY | EXDATE{paris}20260325T200000",
            f"UID:q | SUMMARY:Late quiz | RECURRENCE-ID{paris}20260408T200000 | DTSTART{paris}20260409T210000",
            f"UID:q | STATUS:CANCELLED | RECURRENCE-ID{paris}20260415T200000 | DTSTART{paris}20260415T200000",
            "UID:f | SUMMARY:Fair | DTSTART;VALUE=DATE:20300501 | DTEND;VALUE=DATE:20300504 | GEO:43.5;7.25 | "
            "LOCATION:Old Dock\\, 1 Quay Street",
        ),
    )
    assert entities(path, "event", horizon="2026-04-20") == {
        "f": {
            "label": ["Fair"],
            "geo": ["43.5 7.25"],
            "venue": ["Old Dock, 1 Quay Street"],
            "start": ["2030-05-01"],
            "end": ["2030-05-03"],
        },
        "q/20260318T200000": {"label": ["Quiz"], "start": ["2026-03-18T20:00:00+01:00"]},
        "q/20260401T200000": {"label": ["Quiz"], "start": ["2026-04-01T20:00:00+02:00"]},
        "q/20260408T200000": {"label": ["Late quiz"], "start": ["2026-04-09T21:00:00+02:00"]},
    }
    assert read(path, "event").skipped == {"cancelled events": 1}
    assert list(entities(path).values()) == [
        {"label": ["Old Dock"], "geo": ["43.5 7.25"], "address": ["1 Quay Street"]}
    ]


def test_openstreetmap_tags_in_geojson_and_rdf(write, entities):
    tags = {"name": "Rathaus", "name:fr": "Mairie", "addr:street": "Markt", "addr:housenumber": "1"}
    tags |= {"addr:city": "Ulm", "amenity": "townhall", "wikidata": "Q7"}
    point = {"type": "Point", "coordinates": [9.99, 48.39]}
    feature = {"type": "Feature", "id": "node/1", "properties": {"@id": "node/1", **tags}, "geometry": point}
    stated = "; ".join(f'<https://www.openstreetmap.org/wiki/Key:{key}> "{value}"' for key, value in tags.items())
    expected = {"label": ["Mairie", "Rathaus"], "geo": ["POINT(9.99 48.39)"], "address": ["1 Markt"], "town": ["Ulm"]}
    expected |= {"category": ["townhall"], "authority": ["Q7"]}
    geojson = write("a.json", json.dumps({"type": "FeatureCollection", "features": [feature]}))
    rdf = write("a.ttl", f':n {stated}; geosparql:hasGeometry [ geosparql:asWKT "POINT(9.99 48.39)" ] .')
    assert (entities(geojson), entities(rdf)) == ({"node/1": expected}, {"n": expected})


def test_wikidata_and_geonames(write, entities):
    path = write(
        "a.ttl",
        """@prefix gn: <http://www.geonames.org/ontology#> .
        :m wdt:P31 :Gallery; rdfs:label "M"@fr; skos:altLabel "N"@en; wdt:P625 "Point(4 45)" .
        :Gallery wdt:P279 :Museum .
        :f wdt:P31 :Festival; rdfs:label "F"; wdt:P585 "2026-05-01T00:00:00Z"; wdt:P625 "Point(4 45)"; wdt:P276 :m .
        :g a gn:Feature; gn:name "G"; gn:countryCode "FR"; geo:lat 45; geo:long 4 .
        :p wdt:P31 wd:Q5; rdfs:label "P" .""",
    )
    museum = {"label": ["M", "N"], "geo": ["Point(4 45)"]}
    assert entities(path) == {"m": museum, "g": {"label": ["G"], "geo": ["45 4"], "country": ["FR"]}}
    assert entities(path, classes=":Museum") == {"m": museum}
    event = {"label": ["F"], "geo": ["Point(4 45)"], "venue": ["M"], "start": ["2026-05-01T00:00:00Z"]}
    assert entities(path, "event") == {"f": event}


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_rdf_xml_is_read_in_the_encoding_that_it_declares(write, entities, encoding):
    text = f"""<?xml version="1.0" encoding="{encoding}"?>
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://schema.org/">
        <Place r:about="http://e.org/a"><name>Café</name></Place></r:RDF>"""
    assert entities(write("a.rdf", text.encode(encoding))) == {"a": {"label": ["Café"]}}


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "id")
        archive.filelist[0].file_size = 1 << 31


def far_corner(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "id")
        sheet.write(1_000_000, 16_000, "x")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", bomb, "unpacks to more than"),
        ("a.xlsx", bomb, "unpacks to more than"),
        ("a.xlsx", far_corner, "more than 50,000,000 cells"),
        ("a.zip", "PK", "not a zip file"),
        ("a.xlsx", "id,name", "as a workbook"),
        ("a.gpkg", "<OGRVRTDataSource/>", "not a shapefile or a GeoPackage"),
        ("a.gpkg", "SQLite format 3\0 and no more", "Cannot read"),
        ("a.geojson", '{"type": "FeatureCollection",\n"features": [', "line 2: not valid JSON"),
        ("a.jsonl", '{"name": "A"}\n{"name": "B"}\n{"name"', "line 3: not valid JSON"),
        ("a.json", '{"name": "A"}', "no list of objects"),
        ("a.json", "[" + '{"a":' * 200 + "1" + "}" * 200 + "]", "nested more than"),
        ("a.ics", calendar("DTSTART:20260101T000000 | RRULE:FREQ=SECONDLY"), "the limit"),
        ("a.ics", calendar("DTSTART:20260101T000000")[:-14], "not a valid calendar"),
        ("a.ics", calendar("DTSTART:tomorrow"), "not a valid calendar"),
    ],
)
def test_a_broken_or_oversized_file_gets_one_message(tmp_path, write, read, name, content, message):
    content(tmp_path / name) if callable(content) else write(name, content)
    with pytest.raises(KgstemError, match=message):
        read(tmp_path / name)


def test_real_feeds_quirks(write, entities):
    twice = calendar("UID:x | SUMMARY:A | DTSTART:20260502T200000", "UID:x | SUMMARY:A | DTSTART:20260503T200000")
    assert list(entities(write("a.ics", twice), "event")) == ["x/20260502T200000", "x/20260503T200000"]
    cut = r'[{"id": 1, "title": {"fr": "A \ud83d", "en": "B \ud83d\ude00"}}]'
    assert entities(write("a.json", cut)) == {"1": {"label": ["A \ufffd", "B \U0001f600"]}}
    cells = ["7", "Nice", "Nice", "Nizza,Niza", "43.7", "7.26", "P", "PPL", "FR", *[""] * 9, "2024-06-20\n"]
    expected = {"label": ["Nice", "Niza", "Nizza"], "geo": ["43.7 7.26"], "country": ["FR"]}
    assert entities(write("FR.txt", "\t".join(cells))) == {"7": expected}
