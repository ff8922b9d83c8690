import json
from xml.etree import ElementTree

import polars as pl
import pytest

import kgstem
from kgstem.evaluation import Counts, score_links, wilson_interval
from kgstem.evaluation.charts import histogram, line_chart
from kgstem.evaluation.clusters import score_clusters
from kgstem.evaluation.curves import calibration, threshold_curve


def links(text, scores=None):
    pairs = text.split()
    return pl.DataFrame(
        {"source": [p[0] for p in pairs], "target": [p[1] for p in pairs]},
        dict.fromkeys(["source", "target"], pl.String),
    ).with_columns(score=pl.Series(scores or [None] * len(pairs), dtype=pl.Float64))


def labels(same, different=""):
    return pl.concat(
        links(text).select("source", "target").with_columns(match=value)
        for text, value in ((same, True), (different, False))
    )


def counts(result):
    return result.true_positives, result.false_positives, result.false_negatives


def test_the_world_follows_the_gold():
    found = links("ax by cz dw")
    closed, opened = score_links(found, labels("ax by ev")), score_links(found, labels("ax by ev", "cz"))
    assert (closed.world, counts(closed), closed.precision, closed.f1) == (
        "closed",
        (2, 2, 1),
        0.5,
        pytest.approx(4 / 7),
    )
    assert (opened.world, counts(opened), opened.ignored) == ("open", (2, 1, 1), 1)
    assert counts(score_links(found, labels("ax by ev", "cz"), "closed")) == (2, 2, 1)


def test_order_and_repeats_do_not_matter():
    assert counts(score_links(links("ax xa by by"), labels("xa by yb"))) == (2, 0, 0)


def test_order_matters_when_the_sides_share_ids():
    found = links("11 23 45 67 98")
    assert counts(score_links(found, labels("11 23 45 67 89"), two_sided=True)) == (4, 1, 1)
    assert counts(score_links(found, labels("11 32 54 76 98"), two_sided=True)) == (4, 1, 1)
    assert score_links(found, labels("11 23 45 67")).two_sided
    assert not score_links(links("ab ac bc"), labels("ab ac bc")).two_sided


def test_a_contradiction_in_either_order_counts_as_different():
    assert counts(score_links(links("ab"), labels("ab", "ba"))) == (0, 1, 0)


def test_no_links_score_zero():
    result = score_links(links(""), labels("ab"))
    assert (result.precision, result.recall, result.f1, score_clusters(result).exact.false_negatives) == (0, 0, 0, 1)


def test_intervals():
    assert wilson_interval(45, 50) == pytest.approx((0.7864, 0.9565), abs=1e-4)
    (low, high), (tighter, _) = Counts(45, 5, 5).intervals["f1"], Counts(450, 50, 50).intervals["f1"]
    assert low < tighter < 0.9 < high < 1


def test_cluster_measures():
    scores = score_clusters(score_links(links("ab bc de"), labels("ab cf de", "ac"), "closed"))
    assert counts(scores.exact) == (1, 1, 2)
    assert scores.b_cubed_precision == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1 + 1 + 1) / 6)
    assert scores.b_cubed_recall == pytest.approx(5 / 6)
    assert scores.broken_differences == 1


def test_chains_in_the_gold_are_noticed():
    assert score_clusters(score_links(links("ab"), labels("ab bc", "ac"))).contradictions == 1
    assert score_clusters(score_links(links("ab bc ac"), labels("ab bc"))).implied_links == 1


def test_curves():
    result = score_links(links("ax by cz dw", [0.99, 0.95, 0.95, 0.55]), labels("ax by ev"))
    assert threshold_curve(result).select("threshold", "precision", "recall").rows() == [
        (0.99, 1, 1 / 3),
        (0.95, 2 / 3, 2 / 3),
        (0.55, 0.5, 2 / 3),
    ]
    assert calibration(result).select("share", "links").rows() == [(0, 1), (2 / 3, 3)]


def test_chart_text_stays_text():
    for chart in (
        line_chart("<script>", {"a&": [(0, 1)], "<b>": []}, "<x>", "y"),
        histogram("<script>", [0, 3], "x", "y"),
    ):
        assert "<script>" in ElementTree.fromstring(chart).itertext()


@pytest.fixture
def job(tmp_path):
    (tmp_path / "l.csv").write_text("source,target,score\nx1,a1,0.9\ny1,b1,0.6\nz1,c1,0.8\n")
    (tmp_path / "g.csv").write_text("+,a1,x1,1.0\n+,d1,w1,1.0\n")
    return tmp_path / "l.csv", "--gold", tmp_path / "g.csv"


def test_the_command_prints_the_world_and_the_worst_errors(cli, job):
    out = cli("evaluate", *job, "--errors", 1).out
    assert "Closed world" in out and "F1         0.400" in out
    assert "0.800  z1  c1" in out and "y1" not in out and "w1  d1" in out


def test_json_and_plots(cli, job, tmp_path):
    result = json.loads(cli("evaluate", *job, "--json", "--world", "open", "--plots", tmp_path / "p.svg").out)
    assert [result[key] for key in ("precision", "recall", "world")] == [1, 0.5, "open"]
    assert {"Calibration", "Precision and recall"} <= set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())


def test_python_takes_a_frame(job):
    assert kgstem.evaluate(pl.DataFrame({"source": ["a1"], "target": ["x1"]}), job[2]).recall == 0.5


@pytest.mark.parametrize(
    ("extra", "message"), [(["--world", "flat"], "open or closed"), (["--plots", "p.png"], ".svg")]
)
def test_bad_options(cli, job, extra, message):
    outcome = cli("evaluate", *job, *extra)
    assert outcome.code == 1 and message in outcome.err


def test_gold_for_other_ids_is_pointed_out(cli, job):
    job[2].write_text("+,urn:a1,urn:x1,1.0\n")
    assert "urn:a1" in cli("evaluate", *job).err
