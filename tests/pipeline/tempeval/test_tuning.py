from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.events.tagger import to_spans
from clinseq.pipeline.tempeval.chain import hmm_chain, hmm_features
from clinseq.pipeline.tempeval.fitness import Encoded, batches, decode, encode, mean_f1, tally
from clinseq.pipeline.tempeval.hmm import Hmm, count_hmm
from clinseq.pipeline.tempeval.scoring import pooled, span_counts
from clinseq.pipeline.tempeval.tasks import SPAN_LABELS, examples
from clinseq.pipeline.tempeval.tuning import Search, climb, evolve

SMALL = Search(members=20, generations=10, passes=1)


@pytest.fixture(scope="module")
def taught(patients):
    return examples(patients[:1])


def labels_of(task, taught):
    return SPAN_LABELS if task == "spans" else tuple(sorted({name for each in taught[task] for name in each.labels}))


def fitness(hmm, some):
    tables = hmm.vector.reshape(-1, len(hmm.labels), 1)
    return mean_f1(tally(hmm, tables, batches([encode(hmm, example) for example in some])))[0]


def test_counted_probabilities_sum_to_one(taught):
    table = np.exp(count_hmm(taught["spans"], SPAN_LABELS).vector.reshape(-1, 3))
    assert table[:4].sum(axis=1) == pytest.approx([1] * 4)
    assert table[4:].sum(axis=0) == pytest.approx([1] * 3, abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(st.integers(4, 7), min_size=1, max_size=4), min_size=1, max_size=4), st.integers(0, 999))
def test_a_batch_gives_every_member_its_best_path(sentences, seed):
    tables = np.random.default_rng(seed).normal(size=(8, 3, 3)).astype(np.float32)
    [batch] = batches(
        [Encoded(np.array(rows), np.zeros(len(rows), int), np.zeros(len(rows), bool)) for rows in sentences]
    )

    def score(path, rows, table):
        moves = sum(table[1 + source, target] for source, target in pairwise(path))
        return table[0, path[0]] + moves + sum(table[row, state] for row, state in zip(rows, path, strict=True))

    for member in range(3):
        states, table = iter(decode(tables, batch)[:, member].tolist()), tables[..., member]
        for rows in sorted(sentences, key=len, reverse=True):
            best = max(score(path, rows, table) for path in product(range(3), repeat=len(rows)))
            assert score([next(states) for _ in rows], rows, table) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("noise", [0, 1, 4])
def test_fitness_is_the_span_f1_of_the_tagger(taught, noise):
    some = taught["spans"]
    counted = count_hmm(some, SPAN_LABELS)
    shift = np.random.default_rng(0).normal(0, noise, len(counted.vector)).astype(np.float32)
    hmm = Hmm(SPAN_LABELS, counted.symbols, counted.vector + shift)
    chain = hmm_chain(hmm)
    decoded = chain.decode([hmm_features(example.tokens, chain) for example in some])
    counts = pooled(span_counts(to_spans(a.labels), to_spans(b)) for a, b in zip(some, decoded, strict=True))
    assert fitness(hmm, some) == pytest.approx(counts.f1)


@pytest.mark.parametrize(("tune", "task"), list(product([evolve, climb], ["spans", "modality"])))
def test_tuners_raise_f1_and_follow_their_seed(taught, tune, task):
    some = taught[task][:50]
    hmm = count_hmm(some, labels_of(task, {task: some}))
    tuned = tune(hmm, some, SMALL, 1)
    assert fitness(tuned, some) > fitness(hmm, some)
    assert tuned.vector.tobytes() == tune(hmm, some, SMALL, 1).vector.tobytes()
    assert tuned.vector.tobytes() != tune(hmm, some, SMALL, 2).vector.tobytes()
