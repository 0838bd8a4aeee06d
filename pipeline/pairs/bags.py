"""Sets that two mentions can have in common, such as their concepts and the words around them.

All the bags of a mention are one set, in which each member starts with the mark of its bag. So one intersection
compares two mentions, and arrays count what it finds.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints

_MARKS = "ABCDEFGHIJKL"
CONCEPT, BROADER, PARENT, TEXT, WORD, HEAD, SIDE, SITE, NUMBER, NEARBY, COMPANION, ORIGIN = tuple(_MARKS)
_PAIRS_AT_ONCE = 512


class Bags(NamedTuple):
    """`concepts` and `broader` are also kept without marks, since they are compared with each other."""

    concepts: frozenset[str]
    broader: frozenset[str]
    marked: frozenset[str]


def united(bags: Iterable[Bags]) -> Bags:
    return Bags._make(map(frozenset.union, *bags))


def sizes(sets: Sequence[Collection[str]]) -> Floats:
    """[bags, sets]: how many members of each set have each mark."""
    marks = np.frombuffer("".join(map(itemgetter(0), chain.from_iterable(sets))).encode(), np.uint8) - ord(_MARKS[0])
    owner = np.arange(len(sets)).repeat(np.fromiter(map(len, sets), np.intp, len(sets)))
    counts = np.bincount(owner * len(_MARKS) + marks, minlength=len(sets) * len(_MARKS))
    return counts.reshape(-1, len(_MARKS)).T.astype(np.float32)


def shared(bags: Sequence[Bags], pairs: Ints) -> Floats:
    """[bags, pairs]: how many members each pair has in common."""
    marked = [each.marked for each in bags]
    counts = np.empty((len(_MARKS), len(pairs)), np.float32)
    for first in range(0, len(pairs), _PAIRS_AT_ONCE):
        part = slice(first, first + _PAIRS_AT_ONCE)
        counts[:, part] = sizes([marked[a] & marked[b] for a, b in zip(*pairs[part].T.tolist(), strict=True)])
    return counts


def is_wider(bags: Sequence[Bags], these: Ints, those: Ints) -> Floats:
    """For each pair, 1 if a concept of this one is among those broader than that one's."""
    concepts, broader = [each.concepts for each in bags], [each.broader for each in bags]
    apart = map(
        frozenset.isdisjoint, map(concepts.__getitem__, these.tolist()), map(broader.__getitem__, those.tolist())
    )
    return np.asarray(~np.fromiter(apart, bool, len(these)), np.float32)
