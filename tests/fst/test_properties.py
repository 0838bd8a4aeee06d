"""What holds of every result, on arbitrary problems and on synthetic patients."""

from dataclasses import astuple, replace
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.fst.bounds import event_bounds
from clinseq.fst.methods import align
from clinseq.fst.problem import Problem, components
from clinseq.fst.settings import Method, ProfileWeights, Settings

METHODS = get_args(Method)
seeds = st.integers(0, 2**32)


def arbitrary_problem(seed):
    """Dates, ranks, scores and a reviewer that contradict each other freely."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 25))
    note = np.sort(rng.integers(6, size=n))
    start = rng.integers(5, size=n)
    day = rng.integers(8, size=(n, 2))
    pairs, endpoints = rng.integers(n, size=(3 * n, 2)), rng.integers(2 * n, size=(3 * n, 2))
    across = pairs[note[pairs[:, 0]] != note[pairs[:, 1]]]
    together, apart = across[: rng.choice([0, 3])], across[3 : rng.choice([0, 7])]
    group = components(n, together)
    return Problem(
        note=note,
        rank=np.c_[start, start + rng.choice([0, 1, 3, np.inf], n)],
        earliest=day - rng.choice([0, 0, 2, np.inf], (n, 2)),
        latest=day + rng.choice([0, 0, 2, np.inf], (n, 2)),
        trust=rng.choice([0, 0.5, 1], n),
        corefer_pairs=pairs,
        corefer=rng.uniform(-0.3, 1.2, len(pairs)).clip(0, 1),
        order_pairs=endpoints,
        order=rng.dirichlet([0.3] * 3, len(endpoints)).round(1),
        together=together,
        apart=apart[group[apart[:, 0]] != group[apart[:, 1]]],
    )


def check_invariants(problem, result):
    event = result.event
    assert len(event) == len(problem.note)
    assert sorted(set(event.tolist())) == list(range(len(result.start_rank)))
    assert (np.diff(result.start_rank) >= 0).all()
    assert (result.stop_rank >= result.start_rank).all()
    assert all(event[a] == event[b] for a, b in problem.together)
    assert all(event[a] != event[b] for a, b in problem.apart)
    group = components(len(event), problem.together)
    for a, b in combinations(range(len(event)), 2):
        assert event[a] != event[b] or problem.note[a] != problem.note[b] or group[a] == group[b]
    for confidence in (result.merge_confidence, result.place_confidence):
        assert ((confidence >= 0) & (confidence <= 1)).all()
    rank = np.c_[result.start_rank, result.stop_rank]
    placed = np.c_[np.ones(len(rank), bool), np.isfinite(result.stop_rank) & (result.stop_rank > result.start_rank)]
    earliest, latest = (bounds[placed] for bounds in event_bounds(problem, event))
    assert (rank[placed][:, None] < rank[placed])[latest[:, None] < earliest].all()


@pytest.mark.parametrize("method", METHODS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(seeds, st.sampled_from(["ct", "c"]), st.sampled_from([2, 128]))
def test_every_item_lands_in_one_event_within_the_bounds_and_the_reviewers_word(method, seed, scores, block):
    problem = arbitrary_problem(seed)
    check_invariants(problem, align(problem, Settings(method, scores, profile=ProfileWeights(block=block))))


@pytest.mark.parametrize("method", METHODS)
@settings(derandomize=True, deadline=None, max_examples=5)
@given(seed=seeds)
def test_the_listing_of_pairs_and_the_numbers_of_notes_change_nothing(method, patient, seed):
    problem, _, _ = patient(seed, notes=4, new=5, restated=5)
    rng = np.random.default_rng(seed)
    corefer, order = rng.permutation(len(problem.corefer)), rng.permutation(len(problem.order))
    relisted = replace(
        problem,
        note=3 * problem.note + 2,
        corefer_pairs=problem.corefer_pairs[corefer, ::-1],
        corefer=problem.corefer[corefer],
        order_pairs=problem.order_pairs[order, ::-1],
        order=problem.order[order, ::-1],
    )
    one, other = (astuple(align(given, Settings(method))) for given in (problem, relisted))
    for field, same_field in zip(one, other, strict=True):
        assert field == pytest.approx(same_field)


@pytest.mark.parametrize("shape", [{}, {"notes": 100, "new": 1, "restated": 30}, {"notes": 2, "new": 400}])
def test_right_scores_give_the_right_events_on_the_right_days(patient, shape):
    problem, event, time = patient(0, noise=0, **shape)
    result = align(problem, Settings())
    linked = components(len(event), problem.corefer_pairs[problem.corefer > 0.5])
    assert len(set(zip(linked, result.event, strict=True))) == len(set(linked)) == len(result.start_rank)
    assert (np.diff(np.floor(time[event][result.event.argsort()])) >= 0).all()


def test_the_default_orders_noisy_patients_best(patient):
    patients = [patient(seed, notes=5, new=7, restated=7) for seed in range(4)]

    def pairs_right(method):
        right = 0
        for problem, event, time in patients:
            result = align(problem, Settings(method))
            rank = result.start_rank[result.event]
            right += (np.sign(rank[:, None] - rank) == np.sign(time[event, None] - time[event])).sum()
        return right

    assert max(METHODS[::-1], key=pairs_right) == "profile"


def test_a_wider_beam_lets_the_cascade_keep_more_links(patient):
    problem, _, _ = patient(0)
    tied_by_day = replace(problem, rank=np.floor(problem.rank))
    narrow, wide = (len(align(tied_by_day, Settings("cascade", beam=beam)).start_rank) for beam in (1, 5))
    assert wide < narrow
