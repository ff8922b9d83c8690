import json
from dataclasses import fields

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kgstem
from kgstem import KgstemError
from kgstem.sources.records import COUNTS

TURTLE = """
    :a a dul:Place, :Bar; rdfs:label "A", "B"; geo:lat 43.5; geo:long 7.25; dc:publisher "P"; :vat "7"; owl:sameAs :x .
    :b a dul:Place; geosparql:asWKT "POINT(1 2)"; owl:differentFrom :a . :c a dul:Place . [] a dul:Place .
    :vat a owl:InverseFunctionalProperty . :Bar owl:disjointWith :Park ."""
MAPPING = {"extends": "place", "fields": {"about": {"kind": "description"}}}


def test_an_extract_gives_the_same_records(write, read, tmp_path):
    original = kgstem.extract(write("a.ttl", TURTLE), tmp_path / "a.parquet", MAPPING)
    again = read(tmp_path / "a.parquet", MAPPING)
    assert (again.ids.to_list(), again.skipped) == (original.ids.to_list(), {})
    for name, table in original.values.items():
        assert_frame_equal(again.values[name], table, check_row_order=False)
    for name in {field.name for field in fields(again)} - {"ids", "values", "origins", "lines", *COUNTS}:
        assert len(getattr(again, name)), name
        assert_frame_equal(getattr(again, name), getattr(original, name), check_row_order=False)
    assert read(tmp_path / "a.parquet", bbox="0,0,3,3").ids.to_list() == ["http://e.org/b"]


def test_the_command_reports_and_refuses(write, cli, read, tmp_path):
    source, output = write("a.ttl", TURTLE), tmp_path / "a.parquet"
    outcome = cli("extract", source, "-m", "place", "-o", output)
    assert (outcome.code, outcome.out) == (0, "")
    assert "4 entities" in outcome.err
    assert "ends in .parquet" in cli("extract", source, "-m", "place", "-o", tmp_path / "a.csv").err
    assert "it is the input" in cli("extract", output, "-m", "place", "-o", output).err
    with pytest.raises(KgstemError, match=r"and not venue \(name\)"):
        read(output, "event")
    with pytest.raises(KgstemError, match="without this mapping's `where`"):
        read(output, {"extends": "place", "where": {"rdfs:label": "A"}})


def test_a_newer_extract_is_refused(read, tmp_path):
    pl.DataFrame({"x": [1]}).write_parquet(
        tmp_path / "a.parquet", metadata={"kgstem.extract": json.dumps({"version": 3})}
    )
    with pytest.raises(KgstemError, match="version 3"):
        read(tmp_path / "a.parquet")
