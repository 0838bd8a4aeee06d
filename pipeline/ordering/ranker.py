"""The order of starts and stops within each note."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from clinseq.fst.bounds import legalise, likely_day
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.pairs.traits import Days, Traits, bounds
from clinseq.pipeline.records import Endpoint, Item, NoteSequence

# A longer note is ranked in blocks of neighbours by date, so that its pairs do not grow with its square.
_BLOCK = 60
# Neighbours share a rank if neither is this much likelier than the other to come first.
_TIE = 0.1


def ranking_blocks(items: Traits) -> list[Ints]:
    """Rows that are ranked against each other, in the order of notes and dates."""
    order = np.lexsort((likely_day(*bounds(items.starts).T), items.note))
    notes = np.split(order, np.flatnonzero(np.diff(items.note[order])) + 1)
    return [np.sort(rows[first : first + _BLOCK]) for rows in notes for first in range(0, len(rows), _BLOCK)]


def open_pairs(items: Traits, blocks: list[Ints]) -> Ints:
    """The pairs within each block that dates leave unordered."""
    earliest, latest = bounds(items.starts).T
    pairs = np.concatenate([rows[np.column_stack(np.triu_indices(len(rows), 1))] for rows in blocks])
    a, b = pairs.T
    return np.asarray(pairs[(earliest[a] <= latest[b]) & (earliest[b] <= latest[a])])


def rank_notes(items: Traits, blocks: list[Ints], pairs: Ints, relations: Floats) -> Iterator[NoteSequence]:
    """A sequence for each note that has items. `relations` are those of `open_pairs`."""
    earliest, latest = bounds(items.starts).T
    block_of, place = np.empty(len(earliest), np.intp), np.empty(len(earliest), np.intp)
    for number, rows in enumerate(blocks):
        block_of[rows], place[rows] = number, np.arange(len(rows))
    cuts = np.searchsorted(block_of[pairs[:, 0]], np.arange(len(blocks) + 1))
    by_note: dict[int, list[list[int]]] = {}
    for rows, (first, last) in zip(blocks, pairwise(cuts), strict=True):
        lean = (latest[rows, None] < earliest[rows]).astype(np.float32)
        a, b = place[pairs[first:last]].T
        lean[a, b] = relations[first:last, 0] - relations[first:last, 2]
        lean -= lean.T
        order = legalise(np.argsort(-lean.sum(axis=1), kind="stable"), earliest[rows], latest[rows])
        by_note.setdefault(items.note[rows[0]], []).extend(rows[tied].tolist() for tied in _ties(order.tolist(), lean))
    stops = bounds(items.stops)
    for ranks in by_note.values():
        yield _sequence(items, _legal(ranks, earliest, latest), earliest, stops)


def _ties(order: list[int], lean: Floats) -> list[list[int]]:
    leans = np.abs(lean).tolist()
    ranks: list[list[int]] = []
    for row in order:
        if ranks and all(leans[row][other] < _TIE for other in ranks[-1]):
            ranks[-1].append(row)
        else:
            ranks.append([row])
    return ranks


def _legal(ranks: list[list[int]], earliest: Days, latest: Days) -> list[list[int]]:
    """Blocks are each in a legal order, but a vague date may reach across the cut between two."""
    low, high = np.array([(earliest[rows].max(), latest[rows].min()) for rows in ranks]).T
    return [ranks[number] for number in legalise(np.arange(len(ranks)), low, high)]


def _sequence(items: Traits, ranks: list[list[int]], earliest: Days, stops: Days) -> NoteSequence:
    """A stop stands after every start that is not known to follow it."""
    reached = np.maximum.accumulate([earliest[rows].max() for rows in ranks])
    keys: list[tuple[tuple[int, float], int, int]] = []
    for rank, rows in enumerate(ranks):
        for row in rows:
            start, stop = items.starts[row], items.stops[row]
            keys.append(((2 * rank + 1, 0), row, 0))
            if is_instant(items.groups[row][0].type, start.date, stop.date) and stop.status == "ended":
                keys.append(((2 * rank + 1, 0), row, 1))
            elif stop.status == "ended":
                gap = max(int(reached.searchsorted(stops[row, 1], "right")), rank + 1)
                keys.append(((2 * gap, stops[row, 1]), row, 1))
    scale = {key: rank for rank, key in enumerate(sorted({key for key, _, _ in keys}), 1)}
    listed = {
        row: Item(items.groups[row][0].id, tuple(m.id for m in items.groups[row]), items.starts[row], items.stops[row])
        for rows in ranks
        for row in rows
    }
    endpoints = [Endpoint(listed[row].id, "stop" if edge else "start", scale[key]) for key, row, edge in sorted(keys)]
    return NoteSequence(items.groups[ranks[0][0]][0].note, tuple(listed.values()), tuple(endpoints))


def is_instant(kind: str, start: str | None, stop: str | None) -> bool:
    return kind in ("test", "procedure") and start == stop
