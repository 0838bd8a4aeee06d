"""Date bounds: an event's from its items', and the orders that they allow.

An order is *legal* if nothing in it stands before something whose latest day precedes its own earliest.
Gap g of an order lies before its g-th member.
"""

from bisect import bisect_right

import numpy as np

from clinseq.fst.problem import Flags, Floats, Ints, Problem

_LONG_AGO = -1e9


def likely_day(earliest: Floats, latest: Floats) -> Floats:
    """The middle of the bounds. What is bounded only from above is history, and comes before all that is dated."""
    low = np.maximum(earliest, _LONG_AGO)
    return np.where(np.isfinite(earliest) & np.isfinite(latest), (low + latest) / 2, low)


def event_bounds(problem: Problem, event: Ints) -> tuple[Floats, Floats]:
    """The earliest and latest days [events, 2] of each event's start and stop.

    They are those of its most trusted dated item, narrowed by each other item that agrees, in order of trust.
    An item whose stop is unknown says nothing of the stop. A stop gives way to a start that contradicts it.
    """
    count = int(event.max(initial=-1)) + 1
    endpoints = np.flatnonzero(np.isfinite(problem.rank))
    low, high = problem.earliest.ravel()[endpoints], problem.latest.ravel()[endpoints]
    owner = 2 * event[endpoints >> 1] + (endpoints & 1)
    by_trust = np.lexsort((high - low, -problem.trust[endpoints >> 1], np.isinf(low), owner))
    low, high, owner = low[by_trust], high[by_trust], owner[by_trust]
    earliest, latest = np.full(2 * count, -np.inf), np.full(2 * count, np.inf)
    while len(owner):
        first = np.flatnonzero(np.diff(owner, prepend=-1))
        earliest[owner[first]], latest[owner[first]] = low[first], high[first]
        low, high = np.maximum(low, earliest[owner]), np.minimum(high, latest[owner])
        narrows = (low <= high) & ((low > earliest[owner]) | (high < latest[owner]))
        low, high, owner = low[narrows], high[narrows], owner[narrows]
    earliest[1::2] = np.maximum(earliest[1::2], earliest[::2])
    latest[1::2] = np.where(latest[1::2] < earliest[1::2], latest[::2], latest[1::2])
    latest[::2] = np.minimum(latest[::2], latest[1::2])
    return earliest.reshape(-1, 2), latest.reshape(-1, 2)


def legal_gaps(earliest: Floats, latest: Floats, low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """The first and last gap of a legal order that something bounded by `low` and `high` may take."""
    return _suffix_minimum(latest).searchsorted(low), np.maximum.accumulate(earliest).searchsorted(high, "right")


def home_gaps(earliest: Floats, latest: Floats, likely: Floats, day: Floats) -> Ints:
    """The gap of a legal order that each `day` suggests: after all that is likely on that day or before."""
    # History that evidence has moved into the dated course takes the days of its neighbours.
    implied = np.minimum(np.maximum(likely, np.maximum.accumulate(earliest)), _suffix_minimum(latest))
    return _suffix_minimum(implied).searchsorted(day, "right")


def legalise(order: Ints, earliest: Floats, latest: Floats, moved: Flags | None = None) -> Ints:
    """`order` if it is legal; else the `moved` go to their nearest legal gaps among the rest, which must be legal.

    Without `moved`, the longest subsequence that runs in order of likely day stays.
    """
    low, high = earliest[order], latest[order]
    if (np.maximum.accumulate(low) <= high).all():
        return order
    stays = _longest_rising(likely_day(low, high)) if moved is None else ~moved[order]
    gap = stays.cumsum() - stays
    first, last = legal_gaps(low[stays], high[stays], low, high)
    order = order[np.where(stays, 2 * gap + 1, 2 * gap.clip(first, last)).argsort(kind="stable")]
    # The moved may still clash with each other. Sorting by any day within each one's bounds is legal.
    day = np.minimum(np.maximum.accumulate(earliest[order]), latest[order])
    legal: Ints = order[day.argsort(kind="stable")]
    return legal


def positions(order: Ints) -> Ints:
    """The inverse of a permutation."""
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    return position


def _suffix_minimum(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _longest_rising(values: Floats) -> Flags:
    tails: list[float] = []
    lengths = []
    for value in values.tolist():
        length = bisect_right(tails, value)
        tails[length : length + 1] = [value]
        lengths.append(length)
    chosen, wanted = np.zeros(len(values), bool), len(tails) - 1
    for index in reversed(range(len(values))):
        if lengths[index] == wanted:
            chosen[index], wanted = True, wanted - 1
    return chosen
