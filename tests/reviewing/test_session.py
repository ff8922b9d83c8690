import numpy as np
import polars as pl
import pytest

import kgstem
from kgstem import KgstemError
from kgstem.reviewing import open_session
from kgstem.reviewing.clusters import find_clusters
from kgstem.reviewing.contrast import side_by_side
from tests.support.cafes import MILLS, cafes
from training.places import make_records


@pytest.fixture
def gold(tmp_path):
    return tmp_path / "gold.csv"


@pytest.fixture
def start(gold):
    return lambda *sources: open_session(list(sources) or [cafes()], "place", gold, "n:m", {})


def answer(session, verdict, **options):
    question = session.next(**options)
    session.decide(question.left, question.right, verdict)
    return question


def rows(session, ids):
    return session.entities.rows_of(pl.Series(ids)).tolist()


def test_the_most_doubtful_pair_comes_first_and_every_fourth_is_drawn(start):
    session = start()
    scores = [answer(session, False).score for _ in range(8)]
    assert [score is None for score in scores] == [False, False, False, True] * 2
    assert abs(scores[0] - 0.5) == pytest.approx(np.abs(session.opinion.scores - 0.5).min())


def test_no_pair_is_asked_twice_even_after_a_restart(start):
    session = start(cafes()[:11])
    asked = [answer(session, verdict) for verdict in (True, None, False, False, False, None)]
    resumed = start(cafes()[:11])
    assert resumed.verdicts == session.verdicts
    assert resumed.sample.codes.tolist() == session.sample.codes.tolist()
    while resumed.next():
        asked.append(answer(resumed, None))
    assert len({(q.left, q.right) for q in asked}) == len(asked) == len(resumed.learner.blocked.candidates.pairs)


def test_the_model_learns_from_chosen_pairs_and_never_from_the_sample(start):
    session = start(make_records(1, 4000).drop("side", "place"))
    untaught = session.opinion
    assert 0.2 < untaught.scores[40:60].mean() < 0.8, "The city has too few doubtful pairs to show learning."
    for at in range(40):
        answer(session, at % 2 == 0, only_sample=True)
    session.retrain()
    assert session.estimate().answers == 40
    assert np.array_equal(session.opinion.sample_linked, untaught.sample_linked)
    assert np.array_equal(np.sort(session.opinion.scores), np.sort(untaught.scores))

    for code in untaught.queue[:40].tolist():
        session.decide(*divmod(code, 2**32), False)
    session.retrain()
    doubtful = untaught.queue[40:60]
    assert session.opinion.scores[np.isin(session.opinion.queue, doubtful)].mean() < untaught.scores[40:60].mean()


def test_a_split_holds_here_and_in_later_runs_until_it_is_undone(start, gold):
    session = start()
    first, *others = rows(session, MILLS)
    assert find_clusters(session, "b.example/mill")[0].rows == [first, *others]
    session.split([first], others)
    for _ in range(2):
        assert [cluster.rows for cluster in find_clusters(session, "old MILL")] == [others]
        session.retrain()
    assert MILLS[1:] in kgstem.dedupe(cafes(), "place", gold=gold).clusters()
    session.undo()
    assert MILLS in kgstem.dedupe(cafes(), "place", gold=gold).clusters()
    with pytest.raises(KgstemError, match="Nothing to undo"):
        session.undo()


def test_undo_restores_the_verdict_that_was_replaced(start, gold):
    gold.write_text(f"+,{MILLS[1]},{MILLS[0]},1.0\n")
    session = start()
    session.decide(*rows(session, MILLS[:2]), False)
    session.undo()
    assert list(session.verdicts.values()) == [True]
    assert gold.read_text() == f"+,{MILLS[1]},{MILLS[0]},1.0\n"


def test_two_sources_with_the_same_ids_keep_their_pairs_apart(start, gold):
    table = cafes()[3:7]
    session = start(table, table)
    session.decide(0, 5, True)
    session.decide(1, 4, False)
    session.split([2], [3, 7])
    assert start(table, table).verdicts == {5: True, 1 << 32 | 4: False, 2 << 32 | 7: False}
    with pytest.raises(KgstemError, match="one from each source"):
        session.decide(0, 1, True)


def test_a_decision_that_cannot_be_saved_is_not_kept(start, gold):
    session = start()
    gold.mkdir()
    with pytest.raises(KgstemError, match=r"gold\.csv"):
        answer(session, True)
    assert (session.verdicts, session.file.steps()) == ({}, [])


def test_a_failed_retraining_keeps_the_last_model_and_says_why(start):
    def refuse(verdicts):
        raise KgstemError("Too few labels.")

    session = start()
    answer(session, True)
    opinion = session.opinion
    session.retrain(refuse)
    assert (session.problem, session.is_learning, session.opinion is opinion) == ("Too few labels.", False, True)
    session.retrain()
    assert session.problem is None


def test_a_source_with_no_candidates_has_nothing_to_ask(start):
    session = start(cafes()[:1])
    assert (session.next(), find_clusters(session, "mill"), session.estimate().answers) == (None, [], 0)


def test_only_words_that_the_other_lacks_are_marked(start):
    session = start()
    pair = rows(session, ["http://a.example/1", "http://b.example/1"])
    view = side_by_side(session.profiles, pair)
    fields = view["fields"]
    marked = [text for field in fields for side in field["sides"] for value in side for text, mark in value if mark]
    assert marked == ["Bar"]
    assert [field["apart"] for field in fields if field["name"] == "geo"] == ["16 m apart"]
