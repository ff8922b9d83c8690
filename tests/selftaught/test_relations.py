"""Whole graphs, aligned through their relations."""

import polars as pl
import pytest

import kgstem
from kgstem.links.storage import read_statements
from kgstem.mapping.names import local_name
from kgstem.vocabulary import SAME_AS
from tests.support.graphs import make_graphs


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    return make_graphs(tmp_path_factory.mktemp("graphs"))


@pytest.fixture(scope="module")
def links(graphs):
    return kgstem.link(*graphs.files)


def test_names_in_another_script_are_found_and_entities_without_counterparts_stay_alone(graphs, links):
    precision, recall = graphs.score(links.to_frame())
    assert precision > 0.98 and recall > 0.9


def test_explain_names_the_neighbours_that_decided(graphs, links):
    explained = (links.explain(*link[:2]) for link in links if link[:2] in graphs.matches)
    pair = next(pair for pair in explained if pair.alone < 0.5)
    assert pair.linked and "Their neighbours" in str(pair)


@pytest.mark.parametrize("name", ["schema.rdf", "schema.sssom.tsv"])
def test_classes_and_properties_are_aligned(graphs, cli, tmp_path, name):
    assert cli("link", *graphs.files, "-o", tmp_path / "links.csv", "--schema", tmp_path / name).code == 0
    found = {tuple(map(local_name, pair)) for pair in read_statements(tmp_path / name).frame["source", "target"].rows()}
    relations = {("director", "directedBy"), ("star", "cast"), ("writer", "script")}
    assert found - {("label", "label")} == {("Film", "Movie"), ("Person", "Human"), *relations}


def test_the_schema_never_replaces_an_input(graphs, cli, tmp_path):
    (tmp_path / "gold.rdf").touch()
    outcome = cli("link", *graphs.files, "--gold", tmp_path / "gold.rdf", "--schema", tmp_path / "gold.rdf")
    assert outcome.code and "it is the input" in outcome.err


@pytest.mark.parametrize("given_as", ["gold", "sameAs"])
def test_known_links_are_seeds(tmp_path, given_as):
    graphs = make_graphs(tmp_path, readable=0)
    seeds, options = sorted(graphs.matches)[::5], {}
    if given_as == "gold":
        options["gold"] = pl.DataFrame(seeds, ["source", "target"], orient="row")
    else:
        with graphs.files[0].open("a") as file:
            file.writelines(f"<{a}> <{SAME_AS}> <{b}> .\n" for a, b in seeds)
    precision, recall = graphs.score(kgstem.link(*graphs.files, **options).to_frame())
    assert precision > 0.98 and recall > 0.9


def test_unrelated_graphs_of_one_shape_get_no_links(graphs, tmp_path):
    assert len(kgstem.link(graphs.files[0], make_graphs(tmp_path, seed=1).files[1])) == 0


def test_films_get_the_same_links_when_their_people_are_linked_too(tmp_path):
    graphs = make_graphs(tmp_path, readable=1)
    whole, films = kgstem.link(*graphs.files), kgstem.link(*graphs.files, classes=["Film", "Movie"])
    ids = set(films.run.job.entities.ids)
    assert {link[:2] for link in whole if link.source in ids} == {link[:2] for link in films}
    assert len(whole) > 1.8 * len(films)
