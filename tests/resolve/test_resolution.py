"""Resolution against brute force, on small random graphs."""

from itertools import combinations, product

import numpy as np
import polars as pl
import pytest

from kgstem.blocking import Pairs
from kgstem.resolve import CARDINALITIES, Constraints, Outcome, Policy, resolve

SEEDS = range(150)


def pairs_of(edges):
    return Pairs.of(*np.array(list(edges), int).reshape(-1, 2).T)


def edges_of(pairs):
    return set(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True))


def run(scores, size, sources=None, policy=None, outside=0, publishers=None, starts=None, **known):
    """`scores` maps pairs to scores. The first `sources` entities are the source of a link job."""
    scores = dict.fromkeys(known.get("confirmed", ()), 0.0) | scores
    known = {name: pairs_of(edges) for name, edges in known.items()}
    if publishers:
        known["tags"] = pl.DataFrame({"row": range(size), "tag": list(publishers)})
        known["clashing_tags"] = known["tags"].select("tag", other="tag").unique()
    constraints = Constraints(size + outside, starts=None if starts is None else np.array(starts, float), **known)
    is_target = None if sources is None else np.arange(size) >= sources
    ordered = np.array([scores[edge] for edge in sorted(scores)], float)
    return resolve(pairs_of(scores), ordered, constraints, policy or Policy(), size, is_target)


def closure(*edge_sets):
    """Every pair that a chain joins."""
    groups = []
    for edge in (set(edge) for edges in edge_sets for edge in edges):
        touched = [group for group in groups if group & edge]
        groups = [group for group in groups if not group & edge] + [edge.union(*touched)]
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def some(random, edges, share):
    return [edge for edge in edges if random.random() < share]


def random_job(seed):
    """Seven entities; odd seeds link three to four."""
    random = np.random.default_rng(seed)
    sources = 3 if seed % 2 else None
    possible = list(product(range(3), range(3, 7)) if sources else combinations(range(7), 2))
    scores = {edge: round(random.random() ** 0.4, 2) for edge in some(random, possible, 0.6)}
    return random, sources, possible, scores


def fits(edges, cardinality):
    lefts, rights = ([edge[end] for edge in edges] for end in (0, 1))
    one_target, one_source = len(set(lefts)) == len(lefts), len(set(rights)) == len(rights)
    return (one_source or cardinality[0] != "1") and (one_target or cardinality[2] != "1")


@pytest.mark.parametrize("cardinality", CARDINALITIES[:3])
def test_the_assignment_is_the_best_of_all(cardinality):
    for seed in SEEDS[1::2]:
        *_, scores = random_job(seed)
        links = edges_of(run(scores, 7, 3, Policy(cardinality=cardinality)).links)
        allowed = [edge for edge in scores if scores[edge] >= 0.5]
        choices = (chosen for count in range(5) for chosen in combinations(allowed, count))
        best = max(sum(scores[edge] - 0.5 for edge in chosen) for chosen in choices if fits(chosen, cardinality))
        assert fits(links, cardinality)
        assert links <= set(allowed)
        assert sum(scores[edge] - 0.5 for edge in links) == pytest.approx(best, abs=1e-4)


GREEDY = {(0, 2): 0.95, (0, 3): 0.94, (1, 2): 0.93, (1, 3): 0.01}


def test_one_to_one_is_not_greedy():
    assert edges_of(run(GREEDY, 4, 2, Policy(cardinality="1:1")).links) == {(0, 3), (1, 2)}


def test_clean_publishers_are_not_greedy():
    assert edges_of(run(GREEDY, 4, publishers="aabb").links) == {(0, 3), (1, 2)}


def test_a_label_wins_the_assignment():
    found = run(GREEDY, 4, 2, Policy(cardinality="1:1"), confirmed=[(1, 3)])
    assert edges_of(found.links) == {(0, 2), (1, 3)}


def test_an_entity_whose_best_link_is_forbidden_gets_its_next():
    found = run({(0, 1): 0.9, (0, 2): 0.8}, 3, 1, Policy(cardinality="1:1"), 1, same=[(1, 3)], different=[(0, 3)])
    assert edges_of(found.links) == {(0, 2)}
    assert set(found.clashes[0]) == {0, 3}


def test_differences_hold_through_every_chain():
    cut = 0
    for seed in SEEDS:
        random, sources, possible, scores = random_job(seed)
        everyone = list(combinations(range(9), 2))
        same, different, confirmed = (
            some(random, everyone, 0.05),
            some(random, everyone, 0.1),
            some(random, possible, 0.1),
        )
        policy = Policy(cardinality=random.choice(CARDINALITIES) if sources else "n:m")
        found = run(scores, 7, sources, policy, 2, same=same, different=different, confirmed=confirmed)
        links = edges_of(found.links)
        assert not closure(links) & set(different)
        assert closure(links, same) & set(different) == closure(same) & set(different)
        assert all(tuple(sorted(clash)) in different for clash in found.clashes.values())
        assert fits(links, policy.cardinality)
        cut += len(found.clashes)
    assert cut > 50


def test_a_label_is_overruled_only_by_a_difference():
    overruled = 0
    for seed in SEEDS:
        random, sources, possible, scores = random_job(seed)
        confirmed, different = some(random, possible, 0.25), some(random, possible, 0.15)
        kept = edges_of(run(scores, 7, sources, confirmed=confirmed, different=different).links) & set(confirmed)
        for edge in set(confirmed) - kept:
            assert closure(kept, [edge]) & set(different)
            overruled += 1
    assert overruled > 50


def test_of_contradictory_labels_the_less_likely_goes():
    for scores in ({(0, 1): 0.9, (1, 2): 0.2}, {(0, 1): 0.2, (1, 2): 0.9}):
        found = run(scores, 3, confirmed=list(scores), different=[(0, 2)])
        assert edges_of(found.links) == {max(scores, key=scores.get)}


def test_a_cluster_holds_a_clean_publisher_once():
    for seed in SEEDS:
        random, sources, _, scores = random_job(seed)
        publishers = "".join(random.choice(list("abc"), 7))
        joined = closure(edges_of(run(scores, 7, sources, publishers=publishers).links))
        assert all(publishers[a] != publishers[b] for a, b in joined)
        assert joined or all(score < 0.5 or publishers[a] == publishers[b] for (a, b), score in scores.items())


def test_no_chain_joins_two_starts():
    choices = [(np.nan, np.nan), (0, 24), (0, 48), (14, 15), (20, 21), (44, 45)]
    for seed in SEEDS:
        random, sources, _, scores = random_job(seed)
        starts = [choices[number] for number in random.integers(len(choices), size=7)]
        direct = {frozenset((starts[a], starts[b])) for (a, b), score in scores.items() if score >= 0.5}
        for a, b in closure(edges_of(run(scores, 7, sources, starts=starts).links)):
            if starts[a][1] <= starts[b][0] or starts[b][1] <= starts[a][0]:
                assert frozenset((starts[a], starts[b])) in direct


def test_labels_may_join_two_starts():
    found = run({}, 3, starts=[(14, 15), (0, 24), (20, 21)], confirmed=[(0, 1), (1, 2)])
    assert len(found.links) == 3


def test_only_clusters_over_the_limit_are_held_back():
    for seed in SEEDS:
        _, sources, _, scores = random_job(seed)
        free, limited = run(scores, 7, sources), run(scores, 7, sources, Policy(max_cluster=3))
        sizes = np.bincount(free.cluster)
        assert limited.held_back == sorted(sizes[sizes > 3], reverse=True)
        assert edges_of(limited.links) == {edge for edge in edges_of(free.links) if sizes[free.cluster[edge[0]]] <= 3}


def test_links_are_the_clusters():
    for seed in SEEDS:
        _, sources, _, scores = random_job(seed)
        found = run(scores, 7, sources)
        links, direct = edges_of(found.links), {edge for edge in scores if scores[edge] >= 0.5}
        assert closure(links) == {(a, b) for a, b in combinations(range(7), 2) if found.cluster[a] == found.cluster[b]}
        assert links <= direct if sources else links == closure(links)
        assert edges_of(found.links[~found.chained]) == links & direct
        assert (found.scores >= 0.5).all()


def test_one_link_does_not_chain_two_clusters():
    groups = {edge: 0.9 for group in ((0, 1, 2), (3, 4)) for edge in combinations(group, 2)}
    found = run(groups | {(2, 3): 0.85}, 5)
    assert edges_of(found.links) == set(groups)
    assert (found.outcomes == Outcome.WEAK_BRIDGE).sum() == 1


def test_a_long_chain_does_not_run_away():
    assert np.bincount(run({(row, row + 1): 0.99 for row in range(200)}, 201).cluster).max() <= 3


def test_a_doubtful_pair_is_carried_by_its_cluster():
    found = run({(0, 1): 0.9, (1, 2): 0.8, (0, 2): 0.4}, 3)
    assert found.chained.tolist() == [False, True, False]
    assert found.scores.tolist() == [0.9, 0.8, 0.8]


@pytest.mark.parametrize("sources", [None, 1])
def test_nothing_to_resolve(sources):
    assert not len(run({}, 2, sources, Policy(cardinality="1:1" if sources else "n:m")).links)


@pytest.mark.parametrize(
    ("size", "score", "sampled", "held_back"),
    [(300, 0.9, True, []), (300, 0.6, True, [300]), (2001, 0.9, True, [2001]), (300, 0.9, False, [])],
)
def test_a_sampled_cluster_of_hundreds_is_kept_if_it_is_close_knit(size, score, sampled, held_back):
    pairs = pairs_of((row, (row + step) % size) for row in range(size) for step in (1, 7))
    found = resolve(pairs, np.full(len(pairs), score), Constraints(size), Policy(), size, sampled=sampled)
    assert found.held_back == held_back
    assert (len(found.links) == size * (size - 1) // 2) == (sampled and not held_back)


def test_sampled_pairs_that_disagree_cut_a_bridge():
    halves = {(row, row + 1): 0.9 for row in range(19) if row != 9}
    scores = dict(sorted((halves | {(9, 10): 0.8, (3, 14): 0.1, (5, 17): 0.2}).items()))
    found = resolve(pairs_of(scores), np.array(list(scores.values())), Constraints(20), Policy(), 20, sampled=True)
    assert edges_of(found.links) == closure(halves)
