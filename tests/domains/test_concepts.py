"""Aligning vocabularies."""

import itertools

import pytest

import kgstem

HEAD = """PREFIX skos: <http://www.w3.org/2004/02/skos/core#> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX wd: <http://www.wikidata.org/entity/>
"""


@pytest.fixture
def align(tmp_path):
    """Each side is Turtle in which `:x <-` starts a concept and its preferred label."""

    def run(*sides, **options):
        for name, text in zip("ab", sides, strict=True):
            turtle = text.replace("<-", "a skos:Concept; skos:prefLabel")
            (tmp_path / f"{name}.ttl").write_text(f"{HEAD}PREFIX : <http://{name}.example/>\n{turtle}")
        run.links = kgstem.link(tmp_path / "a.ttl", tmp_path / "b.ttl", **options)
        return {f"{a[17:]} {b[17:]}" for a, b in run.links.to_frame().select("source", "target").rows()}

    return run


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ('"hearth"@en', '"Hearths"@en, "Feuerstelle"@de'),
        ('"cheval"@fr', '"Chevaux"@fr'),
        ('"Leukemia, acute"', '"acute leukaemia"'),
        ('"Theatres"@en', '"theater"@en'),
        ('"fox-trot"', '"Foxtrot (dance)"'),
        ('"Neolithikum"@de', '"Neolithic"@en'),
        ('"shipwreck"; skos:altLabel "wreck"', '"wreck"'),
        ('"Керамика"@ru', '"керамика"@ru'),
        ('"dog"; skos:exactMatch wd:Q144', '"Hund"; skos:closeMatch wd:Q144'),
    ],
)
def test_one_concept(align, a, b):
    assert align(f":x <- {a} .", f":y <- {b} .") == {"x y"}
    assert align.links.links.predicate.endswith("core#exactMatch") and "Domain      concept" in align.links.summary()


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ('"Pottery"', '"Roman pottery"'),
        ('"Mercury (planet)"', '"Mercury (element)"'),
        ('"Late Helladic II"', '"Late Helladic III"'),
        ('"Mesolithic"', '"Neolithic"'),
        ('"C"', '"C++"'),
        ('"poison"@en, "Gift"@de', '"gift"@en, "Geschenk"@de'),
    ],
)
def test_two_concepts(align, a, b):
    assert align(f":x <- {a} .", f":y <- {b} .") == set()


def test_the_hierarchy_tells_namesakes_apart(align):
    side = """:bird <- "birds". :machine <- "machines".
        :{} <- "crane"; skos:broader :bird. :{} <- "crane"; skos:broader :machine."""
    assert align(side.format("p", "q"), side.format("s", "r")) == {"bird bird", "machine machine", "p s", "q r"}


def test_equal_labels_are_found_among_many_that_contain_them(align):
    words = ["hearth", "pottery", "burial", "flint", "cave"]
    made = ["".join(letters) for letters in itertools.product("bdgklm", "aou", "nprst", "ei", "xz")]

    def side(modifiers):
        plain = [f':c{n} <- "{word}"@en .' for n, word in enumerate(words)]
        return "\n".join(plain + [f':d{n} <- "{word} {words[n % 5]}"@en .' for n, word in enumerate(modifiers)])

    assert align(side(made[:180]), side(made[180:])) == {f"c{n} c{n}" for n in range(5)}


def test_classes_of_ontologies_go_by_their_labels_or_else_their_names(align):
    source = ':ConferencePaper a owl:Class. :C17 a owl:Class; rdfs:label "reviewer". :C18 a owl:Class.'
    assert align(source, ":Conference_paper a owl:Class. :Reviewer a owl:Class. :C18 a owl:Class.") == {
        "ConferencePaper Conference_paper",
        "C17 Reviewer",
    }
