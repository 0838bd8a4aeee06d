"""Synthetic patients, shaped like the pipeline's input: sparse pairs, undated restatements and some wrong dates."""

from collections import defaultdict

import numpy as np
import pytest

from clinseq.fst.problem import Problem


def make_patient(seed, notes=7, new=11, restated=12, noise=1.0):
    """A problem, each item's true event, and each event's true time. `noise` 0 makes every score and date right."""
    rng = np.random.default_rng(seed)
    times, lengths, kinds, rows = [], [], [], []
    today = 700_000
    for note in range(notes):
        today += int(rng.choice([0, 1, 2, 30]))
        known = len(times)
        for _ in range(new):
            history = rng.random() < (0.5 if note == 0 else 0.08)
            times.append(today - (int(rng.integers(100, 4000)) if history else int(rng.integers(2))) + rng.random())
            lengths.append(rng.choice([0, np.inf, 3 * rng.random()], p=[0.4, 0.45, 0.15]))
            kinds.append(int(rng.integers(max(2, new * notes * 2 // 3))))
        pool = np.unique(np.r_[: min(known, 20), max(0, known - 40) : known])
        for event in [*rng.permutation(pool)[:restated], *range(known, len(times))]:
            dated = rng.random() < (0.35 if event < known else 0.95 if times[event] > today - 50 else 0.5)
            wrong = rng.random() < 0.06 * noise
            day = np.floor(times[event]) + wrong * int(rng.integers(1, 4))
            if dated or not noise:
                seen = day + times[event] % 1 + 0.15 * noise * rng.normal()
                rows.append((note, event, day, day, rng.uniform(0.3, 0.7) if wrong else rng.uniform(0.5, 1), seen))
            else:
                rows.append((note, event, -np.inf, today, 0.2, min(times[event], today) - 3 * rng.exponential()))
    note, event, low, high, trust, seen = np.array(rows).T
    event, times = event.astype(int), np.array(times)
    length = np.array(lengths)[event]
    corefer, order = _score(rng, note, event, np.array(kinds)[event], times[event], low, high, noise)
    problem = Problem(
        note=note,
        rank=np.column_stack([seen, seen + length]),
        earliest=np.column_stack([low, np.where(np.isfinite(length), low, -np.inf)]),
        latest=np.column_stack([high, high + np.ceil(length)]),
        trust=trust,
        corefer_pairs=list(corefer),
        corefer=list(corefer.values()),
        order_pairs=list(order),
        order=list(order.values()),
    )
    return problem, event, times


def _score(rng, note, event, kind, time, low, high, noise):
    corefer, order, of_kind = {}, {}, defaultdict(list)
    for item in range(len(note)):
        similar = [other for other in of_kind[kind[item]] if note[other] < note[item]]
        for other in dict.fromkeys(similar[:3] + similar[-9:]):
            logit = (3 if event[other] == event[item] else -3) + 1.8 * noise * rng.normal()
            corefer[other, item] = 1 / (1 + np.exp(-logit))
        of_kind[kind[item]].append(item)
        near = np.arange(max(0, item - 100), item)
        near = near[(note[near] < note[item]) & (low[near] <= high[item]) & (low[item] <= high[near])]
        for other in near[np.argsort(np.isinf(low[near]) + rng.random(len(near)))[:6]]:
            before = 1 / (1 + np.exp(-1.5 * np.sign(time[item] - time[other]) - 1.3 * noise * rng.normal()))
            order[2 * other, 2 * item] = (0.9 * before, 0.1, 0.9 * (1 - before))
    return corefer, order


@pytest.fixture(scope="session")
def patient():
    return make_patient
