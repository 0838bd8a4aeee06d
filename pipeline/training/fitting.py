"""Fitting a Maxent model by stochastic gradient descent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clinseq.pipeline.maxent import Floats, Ints, Maxent


@dataclass(frozen=True)
class Choices:
    """Examples of choosing. An example has one row of features, or several if it chooses among rows.

    The scores of one example in columns of the same `head` compete in one softmax, and the likelihood is that of
    all its `right` ones together. So a head that is not labelled has every outcome right, and teaches nothing.
    """

    right: NDArray[np.bool_]
    heads: Sequence[int]
    names: Sequence[Sequence[str]] | None = None
    numbers: Floats | None = None
    rows_of_example: Ints | None = None


@dataclass(frozen=True)
class Schedule:
    units: int = 48
    epochs: int = 12
    batch: int = 128
    rate: float = 0.004
    decay: float = 0.02
    feature_dropout: float = 0.0
    unit_dropout: float = 0.2
    min_count: int = 2
    # Small data sets get more epochs, so that a hospital's first few patients are learned too.
    min_steps: int = 300


class Adam:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights
        self.mean = np.zeros_like(weights)
        self.square = np.zeros_like(weights)

    def step(self, gradient: Floats, rate: float, decay: float, rows: Ints | slice = slice(None)) -> None:
        self.mean[rows] = mean = 0.9 * self.mean[rows] + 0.1 * gradient
        self.square[rows] = square = 0.99 * self.square[rows] + 0.01 * gradient * gradient
        self.weights[rows] = (1 - rate * decay) * self.weights[rows] - rate * mean / (np.sqrt(square) + 1e-4)


def named_matrix(rows: Sequence[Sequence[str]], min_count: int) -> tuple[dict[str, int], sparse.csr_array]:
    counts = Counter(chain.from_iterable(rows))
    index = {name: row for row, name in enumerate(sorted(n for n, count in counts.items() if count >= min_count), 1)}
    known = [[index[name] for name in row if name in index] for row in rows]
    columns = np.fromiter(chain.from_iterable(known), np.int32)
    bounds = np.cumsum([0, *map(len, known)])
    shape = (len(rows), len(index) + 1)
    return index, sparse.csr_array((np.ones(len(columns), np.float32), columns, bounds), shape=shape)


def _loss_gradient(scores: Floats, groups: Ints, right: NDArray[np.bool_]) -> Floats:
    odds = np.exp(np.clip(scores, -40, 40).astype(np.float64))
    every = np.bincount(groups.ravel(), odds.ravel())[groups]
    of_right = np.bincount(groups.ravel(), (odds * right).ravel())[groups]
    return np.asarray(odds / every - odds * right / np.maximum(of_right, 1e-30), np.float32)


def fit(choices: Choices, schedule: Schedule, seed: int) -> Maxent:
    random = np.random.default_rng(seed)
    count, outcomes = choices.right.shape
    index, named = named_matrix(choices.names or [()] * count, schedule.min_count)
    numbers = np.zeros((count, 0), np.float32) if choices.numbers is None else choices.numbers
    sizes = np.ones(count, np.intp) if choices.rows_of_example is None else choices.rows_of_example
    firsts, heads = np.cumsum(sizes) - sizes, np.asarray(choices.heads)

    def initial(rows: int, columns: int, scale: float) -> Adam:
        return Adam((scale * random.standard_normal((rows, columns))).astype(np.float32))

    width = outcomes + schedule.units
    by_name, by_number = initial(len(index) + 1, width, 0.02), initial(numbers.shape[1], width, 0.08)
    bias, conjunctions = initial(1, width, 0), initial(schedule.units, outcomes, (schedule.units + 1) ** -0.5)
    by_name.weights[0] = 0

    batches = -(-len(sizes) // schedule.batch)
    epochs = max(schedule.epochs, -(-schedule.min_steps // batches))
    for step in range(epochs * batches):
        if step % batches == 0:
            shuffled = np.array_split(random.permutation(len(sizes)), batches)
        examples = shuffled[step % batches]
        example = np.repeat(np.arange(len(examples)), sizes[examples])
        rows = firsts[examples][example] + np.arange(len(example)) - np.searchsorted(example, example)
        used, part = thinned(named[rows], schedule.feature_dropout, random)

        total = part @ by_name.weights[used] + numbers[rows] @ by_number.weights + bias.weights
        gate = (total[:, outcomes:] > 0) * _dropout(random, (len(rows), schedule.units), schedule.unit_dropout)
        units = total[:, outcomes:] * gate
        scores = total[:, :outcomes] + units @ conjunctions.weights
        of_scores = _loss_gradient(scores, example[:, None] * (heads.max() + 1) + heads, choices.right[rows])
        of_total = np.hstack([of_scores, (of_scores @ conjunctions.weights.T) * gate])

        rate = schedule.rate * (1 - step / (epochs * batches))
        conjunctions.step(units.T @ of_scores, rate, schedule.decay)
        by_name.step(part.T @ of_total, rate, schedule.decay, used)
        by_number.step(numbers[rows].T @ of_total, rate, schedule.decay)
        bias.step(of_total.sum(axis=0, keepdims=True), rate, 0)
    return Maxent(index, by_name.weights, by_number.weights, bias.weights, conjunctions.weights)


def thinned(rows: sparse.csr_array, share: float, random: np.random.Generator) -> tuple[Ints, sparse.csr_array]:
    """The features that the rows use, and the rows over just those, with a share of their entries dropped."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    kept = _dropout(random, rows.data.shape, share)
    return used.astype(np.intp), sparse.csr_array((kept, columns, rows.indptr), shape=(rows.shape[0], len(used)))


def _dropout(random: np.random.Generator, shape: tuple[int, ...], share: float) -> Floats:
    return np.asarray((random.random(shape, np.float32) >= share) / np.float32(1 - share), np.float32)
