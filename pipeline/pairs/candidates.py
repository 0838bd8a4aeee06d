"""The few pairs worth scoring. Each row meets a bounded number of earlier rows, so the work is linear."""

from collections.abc import Iterator

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.pairs.traits import Traits, flag

_ROWS_AT_ONCE = 256
_RECENT = 320
_KEPT_OF_A_CONCEPT = 4
_MIN_LIKENESS = 0.4
_TYPES = 5
_ALIKE_IN_NOTE, _ALIKE_ACROSS_NOTES, _CONTEMPORARIES = 4, 9, 24


def _windows(count: int) -> Iterator[tuple[Ints, Ints]]:
    """Some rows, and the recent rows that they may meet."""
    for first in range(0, count, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, count)
        yield np.arange(first, last), np.arange(max(first - _RECENT, 0), last)


def _best(merit: Floats, rows: Ints, pool: Ints, most: int, at_least: float) -> Ints:
    """For each row in turn its best partners, best first, as (earlier, later)."""
    row, column = np.nonzero(merit >= at_least)
    order = np.lexsort((-merit[row, column], row))
    kept = order[np.arange(len(row)) - row.searchsorted(row) < most]
    return np.column_stack([pool[column[kept]], rows[row[kept]]])


def alike_pairs(traits: Traits) -> Ints:
    """Pairs that may be one event: alike in meaning, and recent or of the same concept. Sorted by the later."""
    numbering: dict[str, int] = {}
    names = [sorted(bags.concepts) for bags in traits.bags]
    concepts = np.array([[numbering.setdefault(each[end], len(numbering)) for end in (0, -1)] for each in names])
    types, vague, start = traits.flags[:, :_TYPES], flag(traits, "vague"), traits.guesses[:, 0, 0]
    # By concept, and by concept and start, the latest rows that have left the window.
    far: dict[tuple[str, float], list[int]] = {}
    indexed = 0
    pairs = []
    for rows, pool in _windows(len(names)):
        for row in range(indexed, pool[0]):
            for key in {(name, day) for name in names[row] for day in (0, start[row])}:
                far[key] = [*far.get(key, [])[1 - _KEPT_OF_A_CONCEPT :], row]
        indexed = pool[0]
        if far:
            keys = {(name, day) for row in rows for name in names[row] for day in (0, start[row])}
            pool = np.union1d(pool, np.array([row for key in keys for row in far.get(key, ())], np.intp))
        ours, theirs = concepts[rows].T[:, :, None], concepts[pool].T
        same = (ours[0] == theirs[0]) | (ours[1] == theirs[1]) | (ours[0] == theirs[1]) | (ours[1] == theirs[0])
        distance = rows[:, None] - pool
        likeness = traits.name[rows] @ traits.name[pool].T + 0.3 * same
        likeness += (types[rows] @ types[pool].T) * (0.2 + 0.2 * np.maximum(vague[rows, None], vague[pool]))
        likeness += 0.2 * ((start[rows, None] == start[pool]) & (start[pool] > 0)) + 0.5 / np.maximum(distance + 2, 3)
        same_note = traits.note[rows, None] == traits.note[pool]
        for allowed, most in ((same_note, _ALIKE_IN_NOTE), (~same_note, _ALIKE_ACROSS_NOTES)):
            pairs.append(_best(np.where(allowed & (distance > 0), likeness, -1), rows, pool, most, _MIN_LIKENESS))
    alike = np.concatenate(pairs)
    return alike[np.argsort(alike[:, 1], kind="stable")]


def contemporary_pairs(groups: Traits) -> Ints:
    """Events that their dates leave unordered, the dated and those first told close together above all."""
    earliest, latest = groups.start.T
    dated = np.isfinite(earliest)
    pairs = []
    for rows, pool in _windows(len(dated)):
        distance = rows[:, None] - pool
        open_pair = (earliest[rows, None] <= latest[pool]) & (earliest[pool] <= latest[rows, None]) & (distance > 0)
        merit = (dated[rows, None] & dated[pool]) + 1 / np.maximum(distance, 1)
        pairs.append(_best(np.where(open_pair, merit, -1), rows, pool, _CONTEMPORARIES, 0))
    return np.concatenate(pairs)
