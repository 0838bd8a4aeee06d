"""The order of starts and stops within a note."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from clinseq.fst.bounds import legalise, likely_day
from clinseq.pipeline.maxent import Ints
from clinseq.pipeline.records import Endpoint, Item, NoteSequence
from clinseq.pipeline.times.days import Days, bounds

# A longer note is ranked in blocks of neighbours by date, so that the work does not grow with its square.
_BLOCK = 100
# Neighbours share a rank if neither is this much likelier than the other to come first.
_TIE = 0.05
# The lean of a pair that was not scored, towards the order of likely days and then of first mention.
_UNSCORED = 0.6
_SWEEPS = 2

Leans = Mapping[int, Mapping[int, float]]


def rank_note(
    note: str, items: Sequence[Item], events: Sequence[int], leans: Leans, instants: Sequence[bool]
) -> NoteSequence:
    """`events` numbers each item's event; `leans[a][b]` is P(a starts before b) - P(a starts after b)."""
    earliest, latest = bounds(item.start for item in items).T
    by_day = np.lexsort((np.array(events), likely_day(earliest, latest)))
    ranks: list[list[int]] = []
    for first in range(0, len(items), _BLOCK):
        rows = by_day[first : first + _BLOCK]
        place = {events[row]: number for number, row in enumerate(rows.tolist())}
        lean = np.triu(np.where(latest[rows, None] < earliest[rows], 1, _UNSCORED), 1)
        lean -= lean.T
        for event, here in place.items():
            for other, value in leans.get(event, {}).items():
                if other in place:
                    lean[here, place[other]], lean[place[other], here] = value, -value
        order = legalise(_agreed_order(lean), earliest[rows], latest[rows])
        ranks += [rows[tied].tolist() for tied in _ties(order.tolist(), np.abs(lean).tolist())]
    low, high = earliest.tolist(), latest.tolist()
    shared = np.array([(max(low[row] for row in rows), min(high[row] for row in rows)) for rows in ranks])
    # Each block is in a legal order, but a vague date may reach across the cut between two.
    order = legalise(np.arange(len(ranks)), shared[:, 0], shared[:, 1])
    return _sequence(note, items, [ranks[number] for number in order], shared[order, 0], instants)


def _agreed_order(lean: Days) -> Ints:
    """Each row in turn moves to the place that agrees best with its leans.

    Sorting by the sum of the leans would let many faint ones carry an event past the neighbour that it surely follows.
    """
    order, towards = list(range(len(lean))), lean.T.tolist()
    restless = np.unique(np.nonzero(np.triu(lean < 0))).tolist()
    for row in restless * _SWEEPS:
        place = order.index(row)
        del order[place]
        agreement = list(accumulate(map(towards[row].__getitem__, order), initial=0.0))
        best = max(agreement)
        order.insert(place if agreement[place] == best else agreement.index(best), row)
    return np.array(order)


def _ties(order: list[int], strength: list[list[float]]) -> list[list[int]]:
    ranks: list[list[int]] = []
    for row in order:
        if ranks and all(strength[row][other] < _TIE for other in ranks[-1]):
            ranks[-1].append(row)
        else:
            ranks.append([row])
    return ranks


def _sequence(
    note: str, items: Sequence[Item], ranks: list[list[int]], earliest: Days, instants: Sequence[bool]
) -> NoteSequence:
    """A stop stands after every start that is not known to follow it."""
    stops = bounds(item.stop for item in items)[:, 1]
    gaps = np.maximum.accumulate(earliest).searchsorted(stops, "right").tolist()
    keys: list[tuple[tuple[int, float], int, bool]] = []
    for rank, rows in enumerate(ranks):
        for row in rows:
            keys.append(((2 * rank + 1, 0), row, False))
            if instants[row]:
                keys.append(((2 * rank + 1, 0), row, True))
            elif items[row].stop.status == "ended":
                keys.append(((2 * max(gaps[row], rank + 1), stops[row]), row, True))
    scale = {key: rank for rank, key in enumerate(sorted({key for key, _, _ in keys}), 1)}
    endpoints = [Endpoint(items[row].id, "stop" if stop else "start", scale[key]) for key, row, stop in sorted(keys)]
    return NoteSequence(note, tuple(items[row] for rows in ranks for row in rows), tuple(endpoints))
