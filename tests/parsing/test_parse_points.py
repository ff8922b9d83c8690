import polars as pl
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from kgstem import progress
from kgstem.parsing.coordinates import parse_points
from kgstem.sources.records import GEO_VALUES

EPSG = "http://www.opengis.net/def/crs/EPSG/0/"


def locations(*values):
    rows = [(0, None, *value) if isinstance(value, tuple) else (0, value, None, None) for value in values]
    return parse_points(pl.DataFrame(rows, schema=GEO_VALUES, orient="row"))


def parse(*values):
    return locations(*values).select("lat", "lon").rows()


@pytest.mark.parametrize(
    "value",
    [
        ("43.6961", "-7.27"),
        (" 43,6961", "-7,27 "),
        ("43°41'46\"N", "7°16'12\"W"),
        ("N 43° 41,767′", "7.27° w"),
        ("43:41:46N", "−7.27"),
        "43.6961, -7.27",
        "(43.6961 -7.27)",
        "43,6961; -7,27",
        "43,6961 -7,27",
        "43,6961,-7,27",
        "geo:43.6961,-7.27;u=10",
        "43°41'46\"N 7°16'12\"W",
        "7°16′12″W, 43°41′46″N",
        "POINT(-7.27 43.6961)",
        "Point Z ( -7.27  43.6961 12 )",
        "SRID=4326;POINT(-7.27 43.6961)",
        "<http://www.opengis.net/def/crs/OGC/1.3/CRS84> POINT(-7.27 43.6961)",
        f"<{EPSG}4326> POINT(43.6961 -7.27)",
        f"<{EPSG}3857> POINT(-809292.7 5418532.6)",
        "SRID=3857;POINT(-809292.7 5418532.6)",
        '{"type": "Point", "coordinates": [-7.27, 43.6961]}',
        "BOX(-7.28 43.6951,-7.26 43.6971)",
        "TRIANGLE((-7.28 43.6951, -7.26 43.6951, -7.27 43.6981, -7.28 43.6951))",
        "MULTISURFACE(POLYGON((-7.28 43.6951, -7.26 43.6951, -7.27 43.6981, -7.28 43.6951)))",
        "LINESTRING(-7.28 43.6961, -7.26 43.6961)",
        "POLYGON((-7.28 43.6951, -7.275 43.6951, -7.26 43.6951, -7.26 43.6971, -7.28 43.6971, -7.28 43.6951))",
        "MULTIPOLYGON(((1 1, 1 1.01, 1.01 1, 1 1)), ((-8.27 43.6961, -7.27 44.6961, -6.27 43.6961, -7.27 42.6961)))",
    ],
)
def test_spellings_of_one_point(value):
    assert parse(value, ("1", "2")) == [pytest.approx((43.6961, -7.27), abs=1e-4), (1, 2)]


def test_placeholders_and_impossible_values_are_missing():
    values = ["0, 0", ("0", "0.0"), ("95", "7"), ("43", "190"), ("43", None), ("NaN", "7"), ("north", "7"), "95°N 7°E"]
    values += ["POINT EMPTY", "POINT(7)", "POINT(a b)", "POINT(7 95)", "43,6961", "", "Nice", ("7°E", "43°N")]
    values += ["CIRCULARSTRING(7 43, 8 44, 9 43)", "ENVELOPE(7, 43)", "GEOMETRYCOLLECTION(" * 50_000]
    assert parse(*values) == [(None, None)] * len(values)
    assert parse() == []


def test_a_polygon_across_longitude_180():
    assert parse("POLYGON((179 -17, -177 -17, -177 -15, 179 -15, 179 -17))") == [pytest.approx((-16, -179))]


def test_a_literal_may_declare_any_epsg_code():
    lambert, northing_first = f"<{EPSG}2154> POINT(638973.1 6856502.1)", f"<{EPSG}2180> POINT(486991 637231)"
    assert parse(lambert, northing_first) == [pytest.approx(p, abs=0.01) for p in ((48.8057, 2.169), (52.23, 21.01))]


def test_an_unknown_crs_is_named_once_and_not_guessed():
    events, moon = [], "<http://www.wikidata.org/entity/Q405>"
    with progress.listening(events.append):
        assert parse(f"{moon} POINT(7 43)", f"{moon} POINT(8 44)") == [(None, None)] * 2
    [note] = events
    assert moon in note.text


def test_a_shape_keeps_its_extent():
    park, point = locations("POLYGON((7 60, 7.02 60, 7.02 60.01, 7 60.01, 7 60))", "POINT Z (7 60 1)").to_dicts()
    assert shapely.from_wkb(park["shape"]).bounds == (7, 60, 7.02, 60.01)
    assert park["radius"] == pytest.approx(786, abs=2)
    assert (point["shape"], point["radius"]) == (None, None)


def sexagesimal(angle, sides):
    tenths = round(abs(angle) * 36_000)
    return f"{tenths // 36_000}° {tenths // 600 % 60}′ {tenths % 600 / 10}″ {sides[angle < 0]}"


@given(st.floats(1, 89) | st.floats(-89, -2), st.floats(-179, 179))
def test_every_form_gives_the_same_point(lat, lon):
    lat, lon = round(lat, 3), round(lon, 3)
    forms = [(str(lat), str(lon)), f"{lat}, {lon}", f"POINT({lon} {lat})", f"<{EPSG}4326> POINT({lat} {lon})"]
    assert (
        parse(*forms, f"{sexagesimal(lat, 'NS')} {sexagesimal(lon, 'EW')}") == [pytest.approx((lat, lon), abs=1e-5)] * 5
    )


@given(
    st.lists(st.text("0123456789-,.°'\"NSEW() ", max_size=20).flatmap(lambda t: st.sampled_from([t, f"POINT({t})"])))
)
def test_any_text_gives_a_possible_point_or_nothing(texts):
    for lat, lon in parse(*texts, *zip(texts, texts, strict=True)):
        assert (lat, lon) == (None, None) or (abs(lat) <= 90 and abs(lon) <= 180)
