"""The paper's four relations between the symbols of two sequences, and paths through their grid.

A path runs from cell (0, 0) to (n, m). At (i, j) it takes left symbol i, right symbol j, or both at once.
"""

from dataclasses import dataclass

import numpy as np

from clinseq.fst.evidence import Evidence, Links, both_ways, sigmoid
from clinseq.fst.problem import Flags, Floats, Ints
from clinseq.fst.sequences import Merge, Sequence
from clinseq.fst.settings import GridWeights, Settings


@dataclass(frozen=True, eq=False)
class Grid:
    """[left, right] probabilities that sum to 1: a = x, a < x, a ~ x and a > x."""

    same: Floats
    before: Floats
    simultaneous: Floats
    after: Floats

    @property
    def mergeable(self) -> Flags:
        return self.same > 0.5


@dataclass(frozen=True, eq=False)
class Steps:
    """What each step out of a cell gains. `merges` says whether taking both symbols makes them one."""

    left: Floats  # [n, m + 1]
    right: Floats  # [n + 1, m]
    both: Floats  # [n, m]
    merges: Flags  # [n, m]


def price_steps(before: Floats, simultaneous: Floats, after: Floats, merging: Floats) -> Steps:
    """Steps from the gain of each relation. When one sequence is spent, the rest come after its last symbol."""
    left, right = np.hstack([before, after[:, -1:]]), np.vstack([after, before[-1:]])
    # A simultaneous pair places two symbols, so it counts twice.
    return Steps(left, right, np.maximum(2 * simultaneous, merging), merging >= 2 * simultaneous)


def read_path(takes_left: Flags, takes_right: Flags, merges: Flags) -> Merge:
    gap = (takes_left.cumsum() - takes_left)[takes_right]
    both = takes_left[takes_right]
    same = both & merges[np.minimum(gap, len(merges) - 1), np.arange(len(gap))]
    return Merge(gap + both, np.where(same, gap, -1))


class Relations:
    """Makes grids from one patient's scores. A symbol's score is the mean over its scored endpoints."""

    def __init__(self, evidence: Evidence, weights: GridWeights, settings: Settings) -> None:
        self.evidence, self.weights, self.temporal = evidence, weights, settings.scores == "ct"
        before, simultaneous, after = evidence.order.T
        self.order = [
            both_ways(len(evidence.day), evidence.order_pairs, forward, backward)
            for forward, backward in ((after, before), (simultaneous, simultaneous), (before, after))
        ]
        # Coreference is between items: it links start with start, and stop with stop.
        links = evidence.corefer
        once = links.source < links.target
        starts = 2 * np.column_stack([links.source[once], links.target[once]])
        logit = np.tile(links.value[once], 2)
        self.corefer = both_ways(len(evidence.day), np.concatenate([starts, starts + 1]), logit, logit)
        self._symbol = np.full(len(evidence.day), -1)

    def grid(self, left: Sequence, right: Sequence) -> Grid:
        """`right` is one note's sequence."""
        shape = len(left.lead), len(right.lead)
        self._symbol[left.endpoints] = left.symbol
        same = np.zeros(shape)
        cells, logit = self._mean(self.corefer, right.lead)
        same.ravel()[cells] = sigmoid(logit + self.weights.join_bias)
        order = self._by_dates(left.lead, right.lead) if self.temporal else np.full((3, *shape), 1 / 3)
        for relation, links in zip(order, self.order, strict=True):
            cells, probability = self._mean(links, right.lead)
            relation.ravel()[cells] = probability
        self._symbol[left.endpoints] = -1
        return Grid(same, *(order * (1 - same)))

    def _mean(self, links: Links, right: Ints) -> tuple[Ints, Floats]:
        row, link = links.rows(right)
        symbol = self._symbol[links.target[link]]
        scored = symbol >= 0
        cells, cell, count = np.unique((symbol * len(right) + row)[scored], return_inverse=True, return_counts=True)
        return cells, np.bincount(cell, links.value[link[scored]]) / count

    def _by_dates(self, left: Ints, right: Ints) -> Floats:
        earliest, latest = self.evidence.problem.earliest.ravel(), self.evidence.problem.latest.ravel()
        disjoint = (latest[left, None] < earliest[right]) | (earliest[left, None] > latest[right])
        direction = np.sign(self.evidence.day[right] - self.evidence.day[left, None])
        lean = direction * np.where(disjoint, 1, self.weights.date_lean)
        rest = (1 - np.abs(lean)) / 3
        return np.stack([rest + np.maximum(lean, 0), rest, rest + np.maximum(-lean, 0)])
