import bz2
import gzip
import json
import lzma
import re

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat

import kgstem
from kgstem import KgstemError, sources
from kgstem.inference import survey
from kgstem.sources.files import rdf_files, syntaxes
from kgstem.sources.files.ntriples import TRIPLES, split_lines

CAFE = (
    """:a a dul:Place; rdfs:label "Café \\"Ω\\"\\n北京"@fr, "Cafe"; geo:location [geo:lat "43.5"; geo:long "7.25"] ."""
)
EXPECTED = {"a": {"label": ["Cafe", 'Café "Ω"\n北京'], "geo": ["43.5 7.25"]}}
PLACE = "<http://e.org/a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://schema.org/Place> .\n"
NAME = "<http://e.org/a> <http://schema.org/name> "


@pytest.mark.parametrize(
    ("ending", "pack"),
    [("ttl", bytes), ("nt", bytes), ("nq", bytes), ("trig", bytes), ("rdf", bytes), ("jsonld", bytes),
     ("NT.GZ", gzip.compress), ("ttl.bz2", bz2.compress), ("jsonld.xz", lzma.compress), ("rdf.gz", gzip.compress)],
)  # fmt: skip
def test_every_syntax_gives_the_same_entities_even_with_a_bom_and_crlf(write, entities, ending, pack):
    syntax = RdfFormat.from_extension(ending.split(".")[0].lower())
    content = pyoxigraph.serialize(pyoxigraph.parse(path=write("a.ttl", CAFE)), format=syntax)
    assert entities(write(f"b.{ending}", pack(content))) == EXPECTED
    assert entities(write(f"c.{ending}", pack(b"\xef\xbb\xbf" + re.sub(rb"\n(?!\xe5)", b"\r\n", content)))) == EXPECTED


def test_rdflib_graphs_and_datasets(write, entities, read):
    assert entities(rdflib.Graph().parse(write("a.ttl", CAFE))) == EXPECTED
    dataset = rdflib.Dataset()
    dataset.parse(write("a.trig", f":g {{ {CAFE} }} :b a dul:Place ."))
    assert entities(dataset) == EXPECTED | {"b": {}}
    assert read(dataset).publishers.rows() == [(0, "http://e.org/g")]
    dataset.add((rdflib.URIRef("http://x/a b"), rdflib.RDFS.label, rdflib.Literal("x")))
    with pytest.raises(KgstemError, match="a b"):
        read(dataset)
    assert read(dataset, skip_invalid=True).skipped == {"invalid triples": 1}


iris = st.text("aé北/#!_:.@", max_size=4).map(
    lambda end: NamedNode("urn:x?" + end.replace("#", "", end.count("#") - 1))
)
nodes = iris | st.sampled_from(["b0", "a.b"]).map(BlankNode)
words = st.text(max_size=8) | st.text('"\\ <>.@^_:!\n\t', max_size=8)
literals = (
    words.map(Literal) | st.builds(Literal, words, language=st.just("en-gb")) | st.builds(Literal, words, datatype=iris)
)
quads = st.builds(Quad, nodes, iris, nodes | literals, st.none() | nodes)


def as_row(quad):
    def text(term):
        return f"_:{term.value}" if isinstance(term, BlankNode) else getattr(term, "value", None) if term else None

    value, literal = quad.object, isinstance(quad.object, Literal)
    typed = literal and "^^" in str(value).rpartition('"')[2]
    details = (value.language if literal else None, value.datatype.value if typed else None)
    graph = None if isinstance(quad.graph_name, pyoxigraph.DefaultGraph) else text(quad.graph_name)
    return (text(quad.subject), quad.predicate.value, value.value if literal else text(value), *details, graph, literal)


@given(st.lists(quads, min_size=1, max_size=8))
def test_the_bulk_reader_reads_whatever_pyoxigraph_writes(some):
    triples, odd = split_lines(pyoxigraph.serialize(some, format=RdfFormat.N_QUADS), None)
    assert odd.is_empty()
    assert triples.select(TRIPLES.names()).rows() == list(map(as_row, some))


@given(quads)
def test_the_bulk_reader_takes_no_damaged_line_that_pyoxigraph_refuses(quad):
    line = f"{quad} ."
    damaged = [line[:n] + mark + line[n + cut :] for n in range(len(line)) for mark in ' "<>\\é\t' for cut in (0, 1)]
    damaged += [line[:n] for n in range(len(line))] + [line[:n] + line[n + 1 :] for n in range(len(line))]
    triples, _ = split_lines("\n".join([*damaged, ""]).encode(), None)
    for number, *row in triples.select("line", *TRIPLES).rows():
        if not row[3] and "@" not in damaged[number] and "_:" not in damaged[number]:  # Tags and labels may be sloppy.
            assert [as_row(q) for q in pyoxigraph.parse(damaged[number], RdfFormat.N_QUADS, lenient=True)] == [
                tuple(row)
            ]


def test_lines_as_other_writers_spell_them(write, entities):
    lines = [
        "# a comment",
        "",
        PLACE.replace(" ", "\t").strip() + " # another",
        NAME + '"one".',
        "  " + NAME + r'"tw\u00F6 \U0001F600 it\'s"  .',
        r'<http://e.org/\u0061> <http://schema.org/name> "a' + '\ttab"@hunengfreeng .',
        "_:r <http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies> <<( <urn:a> <urn:b> <urn:c> )>> .",
        NAME + '"last"@en_US .',
    ]
    assert entities(write("a.nt", "\n".join(lines))) == {"a": {"label": ["a\ttab", "last", "one", "twö 😀 it's"]}}


def test_a_bad_language_tag_is_read_in_turtle(write, entities):
    assert entities(write("a.ttl", ':a a dul:Place; rdfs:label "x"@hunengfreeng .')) == {"a": {"label": ["x"]}}


@pytest.mark.parametrize(
    "bad", [b"<http://x/a b> <urn:p> <urn:o> .", b"<a> <urn:p> <urn:o> .", b'<urn:s> <urn:p> "open .', b"junk",
     b'<urn:s> <urn:p> "\xe9" .', rb"<http://x/a\u0020b> <urn:p> <urn:o> .", b"<urn:s> <urn:p> <urn:o>@en ."]
)  # fmt: skip
def test_a_bad_line_is_named_or_skipped_and_counted(write, read, monkeypatch, bad):
    monkeypatch.setattr(syntaxes, "BLOCK_BYTES", 500)
    path = write("a.nt.gz", gzip.compress(PLACE.encode() * 40 + bad + b"\n" + NAME.encode() + b'"x".\n'))
    with pytest.raises(KgstemError, match=r"a\.nt\.gz, line 41: "):
        read(path)
    records = read(path, skip_invalid=True)
    assert (records.skipped, records.values["label"].rows()) == ({"invalid lines": 1}, [(0, "x")])


def test_a_bad_iri_in_turtle_is_named_or_skipped_and_counted(write, read):
    path = write("a.ttl", f"{CAFE}\n\n<http://x/a b> a dul:Place .")
    with pytest.raises(KgstemError, match=r"a\.ttl, line 3: <http://x/a b> is not a valid IRI.*--skip-invalid"):
        read(path)
    records = read(path, skip_invalid=True)
    assert (records.ids.to_list(), records.skipped) == (["http://e.org/a"], {"invalid lines": 1})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttl", "\n:a a ;", "a.ttl, line 2: not valid Turtle"),
        ("a.jsonld", '{\n"@id": }', "a.jsonld, line 2: not valid JSON"),
        (
            "a.rdf",
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n',
            "a.rdf, line 2: not valid XML",
        ),
        ("a.nt.gz", gzip.compress(PLACE.encode(), mtime=0)[:-9], "Cannot read"),
        ("a.nt", "", "no classes at all"),
        ("a.docx", "x", "Cannot tell the format"),
    ],
)
def test_a_broken_file_gets_one_message(write, read, name, content, message):
    with pytest.raises(KgstemError, match=message):
        read(write(name, content))


def test_a_folder_keeps_blank_nodes_apart_and_names_publishers_by_file(write, entities, read, tmp_path):
    for name in "ab":
        write(f"city/{name}.ttl", f':{name} a dul:Place; schema:address _:b0 . _:b0 schema:streetAddress "{name} St" .')
    write("city/more.ttl", ':c a dul:Place; dc:publisher "Town" .')
    write("city/notes.md", "not RDF")
    assert entities(tmp_path / "city") == {"a": {"address": ["a St"]}, "b": {"address": ["b St"]}, "c": {}}
    records = read(tmp_path / "city")
    assert sorted(records.publishers.rows()) == [(0, "a.ttl"), (1, "b.ttl"), (2, "Town")]
    assert records.skipped == {"files of other formats": 1}
    write("city/z.nt", PLACE + "junk")
    with pytest.raises(KgstemError, match=r"z\.nt, line 2"):
        read(tmp_path / "city")


@pytest.mark.parametrize(
    "context", ["https://schema.org", "http://schema.org/", ["https://schema.org/", {"x": "urn:x"}]]
)
def test_schema_org_json_ld_needs_no_network(write, entities, context):
    document = [
        {"@context": context, "type": "Restaurant", "@id": "http://e.org/a", "name": "Chez Lu", "address": "1 Rue X"}
    ]
    assert entities(write("a.json", json.dumps(document))) == {"a": {"label": ["Chez Lu"], "address": ["1 Rue X"]}}


def test_an_open_source_is_parsed_once(write, entities):
    path = write("a.ttl", CAFE)
    opened = sources.open_source(path)
    triples = sources.read_triples(opened)
    path.write_text("changed")
    assert (triples.schema, len(triples)) == (TRIPLES, 6)
    assert entities(opened) == EXPECTED
    labels = sources.read_triples(opened, predicates=[str(rdflib.RDFS.label)])
    assert set(labels["language"]) == {"fr", None}


def test_real_files_are_read(shared_data, read):
    assert len(read(shared_data / "london").ids) == 777 + 284
    events = read(shared_data / "events" / "quebec", "event")
    assert events.values["label"]["row"].n_unique() == len(events.ids) > 500
    works = {"fields": {"about": {"kind": "description", "depth": 1}}}
    for name in ("source.ttl", "target.owl"):
        assert len(read(shared_data / "doremus" / "9-het" / name, works, classes="Self_Contained_Expression").ids) == 32
    assert len(read(shared_data / "tables" / "FFIEC.csv", works, id_column="IDRSSD").ids) == 6652
    assert read(shared_data / "tables" / "SEC_subset.csv", works, id_column="cik").ids.str.contains(r"^\d+$").all()


def test_schema_orgs_context_has_its_prefixes_and_iris(write):
    document = {"@context": "https://schema.org", "@id": "urn:a", "dcterms:title": "T", "url": ["http://e/", "www.e b"]}
    triples = sources.read_triples(write("a.jsonld", json.dumps(document | {"prov:used": {"@id": "urn:z"}})))
    assert sorted(triples.select("predicate", "object", "literal", "datatype").rows()) == [
        ("http://purl.org/dc/terms/title", "T", True, None),
        ("http://schema.org/url", "http://e/", False, None),
        ("http://schema.org/url", "www.e b", True, None),
        ("http://www.w3.org/ns/prov#used", "urn:z", False, None),
    ]


def test_json_ld_lines_share_their_context_and_may_break_lines_in_strings(write, entities):
    lines = (
        f'{{"@context": "https://schema.org", "id": "urn:{n}", "@type": "Place", "name": "A\t]"}}' for n in range(12)
    )
    assert entities(write("a.jsonl", "\n".join(lines))) == {f"urn:{n}": {"label": ["A\t]"]} for n in range(12)}


def test_statements_about_statements_and_other_classes_are_counted(write, read):
    records = read(write("a.ttl", ':a a schema:DefinedRegion; :p <<( :a :p "x" )>> . :b a :Ship . :c a :Ship .'))
    assert (records.skipped, records.other_classes) == ({"statements about statements": 1}, {"http://e.org/Ship": 2})


def test_the_summary_counts_the_classes_beyond_the_start_of_a_large_file(write, monkeypatch):
    monkeypatch.setattr(survey, "LARGE_BYTES", 0)
    monkeypatch.setattr(syntaxes, "BLOCK_TRIPLES", 40)
    monkeypatch.setattr(rdf_files, "BLOCK_BYTES", 4)
    places = "".join(f':p{n} a dul:Place; rdfs:label "P{n}"; geo:lat 4.{n}; geo:long 7 .' for n in range(20))
    assert (
        "Not read    lode:Event 2"
        in kgstem.dedupe(write("a.ttl", places + ":e a lode:Event . :f a lode:Event .")).summary()
    )
