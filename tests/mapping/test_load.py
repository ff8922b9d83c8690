import pytest

from kgstem import KgstemError, files
from kgstem.mapping import load_mapping, parse_mapping
from kgstem.mapping.paths import to_sparql

CHOICES = {"kind": ["name", "geo"], "cleaners": ["phone"], "comparator": ["jaro"]}
LABEL = "fields: {label: {kind: name, path: rdfs:label}}\n"


def problems(text, choices=CHOICES):
    with pytest.raises(KgstemError) as error:
        parse_mapping(text, "m.yaml", choices)
    return str(error.value)


@pytest.mark.parametrize("path", sorted(files.bundled("mappings").glob("*.yaml")), ids=lambda path: path.name)
def test_built_in_mappings_pass_the_checks_that_loading_by_name_skips(path):
    assert load_mapping(path) == load_mapping(path.stem)


def test_every_error_is_reported_at_once_with_its_place():
    text = """\
clas: schema:Place
fields:
  label:
    kind: nmae
    path: "rdfs:label|shema:name"
    low: 7
  geo: {kind: geo, lat: "geo:lat"}
  phone: {kind: name, cleaners: [phone, fone], weight: heavy}
  other: just text
  label2: {path: rdfs:label}
target:
  fields: {lable: {path: rdfs:label}}
"""
    lines = problems(text).splitlines()
    expected = [
        ("line 1, column 1", "Did you mean `class`"),
        ("line 4, column 5", "Did you mean `name`"),
        ("line 5, column 5", "Did you mean `schema`"),
        ("line 6, column 5", "less than or equal to 1"),
        ("line 7, column 3", "both `lat` and `lon`"),
        ("line 8, column 41", "Unknown cleaner `fone`"),
        ("line 8, column 48", "Expected a number"),
        ("line 9, column 3", "Expected keys"),
        ("line 10, column 3", "needs a kind"),
        ("line 12, column 12", "Did you mean `label`"),
    ]
    assert lines[0] == "The mapping has 10 errors:"
    for line, (place, words) in zip(lines[1:], expected, strict=True):
        assert f"m.yaml, {place}" in line
        assert words in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected one YAML document"),
        ("fields:\n\tlabel: x", "line 2, column 1: not valid YAML"),
        ("version: 2\nnovelty: 1", "has version 2"),
        (LABEL + LABEL, "line 2, column 1: fields: This key is given twice"),
        (LABEL + "bbox: [1, 2, 3]", "four numbers"),
        (LABEL + "bbox: 1,2,3,4", "needs a field of kind geo"),
        (LABEL + "target: {fields: {label: {kind: geo}}}", "one kind on both sides"),
        (LABEL + "class: [{a: b}, [c]]", "Expected text"),
        ("class: schema:Place", "needs a field"),
        ("a: " + "[" * 500, "nested too deep"),
        ("a: &a [*a]", "unknown alias"),
        ("a0: &a0 [x,x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 50}]\n" for n in range(9)), "too large"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_mapping_gets_one_message(text, message):
    assert message in problems(text)


def test_the_target_states_only_what_differs():
    mapping = parse_mapping("""
prefixes: {ex: "http://example.org/"}
class: [dul:Place, Restaurant]
where: {"schema:postalCode": [01504, NO], a: ex:Open}
fields:
  label: &name {kind: name, path: rdfs:label, high: 0.9}
  alias: {<<: *name, path: http://example.org/alias}
  geo: {kind: geo, lat: geo:lat, lon: geo:long}
target:
  class: ex:Venue
  where: {}
  fields: {label: {path: "ex:title"}, geo: {path: ex:wkt}}
""")
    source, target = mapping.source, mapping.target
    assert source.classes[1] == "Restaurant"
    assert [values for _, values in source.where] == [("01504", "NO"), ("ex:Open", "http://example.org/Open")]
    assert (source.fields["alias"].high, to_sparql(source.fields["alias"].path)) == (0.9, "<http://example.org/alias>")
    assert (target.classes, target.where) == (("http://example.org/Venue",), ())
    assert (target.fields["label"].high, to_sparql(target.fields["label"].path)) == (0.9, "<http://example.org/title>")
    assert target.fields["geo"].lat is None


def test_a_dict_may_extend_a_built_in_mapping():
    mapping = load_mapping({"extends": "place", "bbox": (7, 43, 8, 44), "fields": {"label": {"columns": "nom"}}})
    assert mapping.target.bbox == (7, 43, 8, 44)
    assert mapping.source.fields["label"].columns == ("nom",)
    assert mapping.source.fields["geo"] == load_mapping("place").source.fields["geo"]
    assert parse_mapping(mapping.text).source == mapping.source


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "m.yaml").write_bytes(("---\n" + LABEL).replace("\n", "\r\n").encode("utf-8-sig"))
    assert list(load_mapping(tmp_path / "m.yaml").source.fields) == ["label"]


def test_an_unknown_name_offers_the_built_in_ones():
    with pytest.raises(KgstemError, match="Did you mean `place`"):
        load_mapping("places")
