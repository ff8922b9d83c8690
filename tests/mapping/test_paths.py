import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import URIRef, paths
from rdflib.plugins.sparql import prepareQuery

from kgstem import KgstemError
from kgstem.mapping.paths import AnyExcept, Inverse, Predicate, Repeat, any_of, chain_of, parse_path, to_sparql

PREFIXES = {"ex": "http://e.org/", "": "urn:x:"}
names = st.sampled_from(["ex:a", "ex:b-c", "ex:d.e", ":é", "a", "<http://e.org/x?y=1#z>"])
negated = st.lists(names, min_size=1, max_size=3).map(lambda some: f"!({'|'.join(some)})") | names.map("!{}".format)


def larger(inner):
    step = st.tuples(
        st.sampled_from(["", "^"]), names | negated | inner.map("({})".format), st.sampled_from(["", "?", "*", "+"])
    )
    chain = st.lists(step.map("".join), min_size=1, max_size=3).map(" / ".join)
    return st.lists(chain, min_size=1, max_size=2).map("|".join)


texts = st.recursive(names, larger, max_leaves=4)


def as_rdflib_reads(text):
    def convert(path):
        match path:
            case URIRef():
                return Predicate(str(path))
            case paths.InvPath():
                return Inverse(convert(path.arg))
            case paths.SequencePath():
                return chain_of(map(convert, path.args))
            case paths.AlternativePath():
                return any_of(map(convert, path.args))
            case paths.MulPath():
                return Repeat(convert(path.path), path.mod)
        return AnyExcept(tuple(map(str, path.args)))

    query = prepareQuery(f"PREFIX ex: <http://e.org/> PREFIX : <urn:x:> ASK {{ ?s {text} ?o }}")
    return convert(query.algebra.p.p.triples[0][1])


@given(texts)
def test_agrees_with_rdflib_and_writes_what_it_reads(text):
    path = parse_path(text, PREFIXES)
    assert path == as_rdflib_reads(text)
    assert parse_path(to_sparql(path)) == path


@given(st.text("ex:ab/|^()?*+!<> \\", max_size=20))
def test_any_text_is_read_or_refused_with_a_message(text):
    try:
        path = parse_path(text, PREFIXES)
    except KgstemError as error:
        assert "`" in str(error)
    else:
        assert parse_path(to_sparql(path)) == path


def test_a_negated_set_may_hold_inverses():
    assert to_sparql(parse_path("!(ex:a|^ex:b)", PREFIXES)) == "!(<http://e.org/a>)|^!(<http://e.org/b>)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rdfs:label/", "found the end"),
        ("(rdfs:label", "Expected `\\)`"),
        ("rdf:type rdfs:label", "Expected `/` or `|`"),
        ("shema:name", "Did you mean `schema`"),
        ("rdfs:label|http://e.org/a", "between < and >"),
        ("<http://e.org/a{b>", "not an IRI"),
        ("(" * 5000, "nested more than"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(KgstemError, match=message):
        parse_path(text)
