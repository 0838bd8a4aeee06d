"""A problem's scores as the methods read them: sparse, in both directions, and indexed by their source."""

from dataclasses import dataclass

import numpy as np

from clinseq.fst.bounds import likely_day
from clinseq.fst.problem import Flags, Floats, Ints, Problem
from clinseq.fst.settings import Settings

# A note's ranks are read between endpoints this far apart: all pairs would be quadratic, and neighbours too weak.
_STRIDES = np.array([1, 2, 3, 5, 8, 13, 21])
# The logit of a reviewer's word. It outweighs the scored pairs that it is averaged with.
_BINDING = 1000.0


@dataclass(frozen=True, eq=False)
class Links:
    """Directed pairs with a value each, sorted by source. Those of source s begin at `offset[s]`."""

    source: Ints
    target: Ints
    value: Floats
    offset: Ints

    def rows(self, sources: Ints) -> tuple[Ints, Ints]:
        """For all links out of `sources`: the index into `sources`, and the index of the link."""
        first = self.offset[sources]
        count = self.offset[sources + 1] - first
        row = np.arange(len(sources)).repeat(count)
        return row, np.arange(len(row)) + (first - count.cumsum() + count)[row]


@dataclass(frozen=True, eq=False)
class Evidence:
    problem: Problem
    day: Floats  # [2n], the likely day of each endpoint
    lasting: Flags  # [n], whether the item has a known stop apart from its start
    corefer: Links  # items of different notes; logits
    order_pairs: Ints  # the scored endpoints, where an instant's stop is its start; none under scores `c`
    order: Floats
    lean_pairs: Ints  # endpoints that scores or a note's ranks speak of, each pair in one direction
    lean: Floats  # P(before) - P(after)
    tie: Floats  # how far P(simultaneous) exceeds both


def gather_evidence(problem: Problem, settings: Settings) -> Evidence:
    start, stop = problem.rank.T
    lasting = np.isfinite(stop) & (stop > start)
    endpoint = np.arange(2 * len(start))
    endpoint[1::2] -= stop == start
    used = slice(None if settings.scores == "ct" else 0)
    pairs, order = endpoint[problem.order_pairs[used]], problem.order[used]
    before, simultaneous, after = order.T
    lean = before - after
    # What starts after a stop also starts after that event's start.
    edge = pairs & 1
    implied = (edge[:, 0] - edge[:, 1]) * lean > 0
    ranked = _ranked_pairs(problem, lasting)
    leans = np.concatenate([lean, lean[implied], np.full(len(ranked), settings.evidence.note_order)])
    tie = np.zeros(len(leans))
    tie[: len(lean)] = np.maximum(simultaneous - np.maximum(before, after), 0)
    return Evidence(
        problem=problem,
        day=likely_day(problem.earliest.ravel(), problem.latest.ravel()),
        lasting=lasting,
        corefer=_corefer_links(problem, settings.evidence.logit_cap),
        order_pairs=pairs,
        order=order,
        lean_pairs=np.concatenate([pairs, pairs[implied] & ~1, ranked]),
        lean=leans,
        tie=tie,
    )


def both_ways(count: int, pairs: Ints, forward: Floats, backward: Floats) -> Links:
    source = np.concatenate([pairs[:, 0], pairs[:, 1]])
    by_source = source.argsort(kind="stable")
    source = source[by_source]
    target = np.concatenate([pairs[:, 1], pairs[:, 0]])[by_source]
    value = np.concatenate([forward, backward])[by_source]
    return Links(source, target, value, source.searchsorted(np.arange(count + 1)))


def run_starts(values: Ints) -> Flags:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def sigmoid(logit: Floats) -> Floats:
    probability: Floats = (1 + np.tanh(logit / 2)) / 2
    return probability


def _corefer_links(problem: Problem, cap: float) -> Links:
    with np.errstate(divide="ignore"):
        scored = (np.log(problem.corefer) - np.log1p(-problem.corefer)).clip(-cap, cap)
    pairs = np.concatenate([problem.corefer_pairs, problem.together, problem.apart])
    logit = np.concatenate([scored, np.full(len(problem.together), _BINDING), np.full(len(problem.apart), -_BINDING)])
    across = problem.note[pairs[:, 0]] != problem.note[pairs[:, 1]]
    return both_ways(len(problem.note), pairs[across], logit[across], logit[across])


def _ranked_pairs(problem: Problem, lasting: Flags) -> Ints:
    """Pairs of endpoints that one note ranks apart, the earlier first."""
    starts = 2 * np.arange(len(lasting))
    pairs = _strided_pairs(problem, starts)
    if not lasting.any():
        return pairs
    with_stops = _strided_pairs(problem, np.concatenate([starts, starts[lasting] + 1]))
    return np.concatenate([pairs, with_stops[(with_stops[:, 0] | with_stops[:, 1]) & 1 == 1]])


def _strided_pairs(problem: Problem, endpoints: Ints) -> Ints:
    endpoints = endpoints[np.lexsort((problem.rank.ravel()[endpoints], problem.note[endpoints >> 1]))]
    note, rank = problem.note[endpoints >> 1], problem.rank.ravel()[endpoints]
    here = np.arange(len(endpoints))
    level = (run_starts(note) | (np.diff(rank, prepend=0) != 0)).cumsum()
    # However long a tie is, each of its members is also held against the ranks on either side.
    above, below = level.searchsorted(level, "right"), level.searchsorted(level) - 1
    far_above, far_below = above - here > 3, here - below > 3
    first = np.concatenate([here.repeat(len(_STRIDES)), here[far_above], below[far_below]])
    second = np.concatenate([(here[:, None] + _STRIDES).ravel(), above[far_above], here[far_below]])
    inside = (first >= 0) & (second < len(here))
    first, second = first[inside], second[inside]
    apart = (note[first] == note[second]) & (level[first] != level[second])
    return np.column_stack([endpoints[first[apart]], endpoints[second[apart]]])
