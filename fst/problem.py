"""What every method is given and what it returns.

An *item* is one note's entry for an event. Its *endpoints* are numbered `2 * item` (start) and `2 * item + 1` (stop).
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# From each item's event to the earliest and latest days [events, 2] of each event's start and stop.
Dating = Callable[[Ints], tuple[Floats, Floats]]


class TooLongError(Exception):
    """The chosen method cannot take a record of this length."""


def _no_pairs() -> Ints:
    return np.empty((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Problem:
    """One patient's sequences and scores. Lists are taken for arrays; what makes no sense is a ValueError."""

    note: Ints  # [n], never falling; 0 is the oldest
    rank: Floats  # [n, 2] within the note; ties are simultaneous, and inf is an unknown stop
    earliest: Floats  # [n, 2] day numbers, or -inf
    latest: Floats  # [n, 2] day numbers, or inf
    trust: Floats  # [n], how far the item's dates are believed
    corefer_pairs: Ints = field(default_factory=_no_pairs)  # [k, 2] items
    corefer: Floats = field(default_factory=lambda: np.empty(0))  # [k]
    order_pairs: Ints = field(default_factory=_no_pairs)  # [m, 2] endpoints
    order: Floats = field(default_factory=lambda: np.empty((0, 3)))  # [m, 3] before, simultaneous, after
    together: Ints = field(default_factory=_no_pairs)  # items that must share an event
    apart: Ints = field(default_factory=_no_pairs)  # items that must not

    def __post_init__(self) -> None:
        n = len(self.note)
        self._shape("note", (n,), np.int64)
        for name in ("rank", "earliest", "latest"):
            self._shape(name, (n, 2), np.float64)
        for name, limit in (("corefer_pairs", n), ("order_pairs", 2 * n), ("together", n), ("apart", n)):
            pairs = self._shape(name, (len(getattr(self, name)), 2), np.int64)
            if ((pairs < 0) | (pairs >= limit)).any():
                raise ValueError(f"{name} names an item that does not exist")
        shapes = {"trust": (n,), "corefer": (len(self.corefer_pairs),), "order": (len(self.order_pairs), 3)}
        for name, shape in shapes.items():
            values = self._shape(name, shape, np.float64)
            if ((values < 0) | (values > 1)).any():
                raise ValueError(f"{name} holds a value outside 0 to 1")
        if (np.diff(self.note, prepend=0) < 0).any():
            raise ValueError("items must be grouped by note, oldest first")
        if not np.isfinite(self.rank[:, 0]).all() or (self.rank[:, 1] < self.rank[:, 0]).any():
            raise ValueError("every start needs a rank, and no stop may be ranked before its start")
        if ((self.earliest > self.latest) | (self.earliest == np.inf) | (self.latest == -np.inf)).any():
            raise ValueError("an endpoint's bounds leave no day between them")
        if len(self.apart):
            group = components(n, self.together)[self.apart]
            if (group[:, 0] == group[:, 1]).any():
                raise ValueError("two items must be both together and apart")

    def _shape(self, name: str, shape: tuple[int, ...], dtype: type[np.int64 | np.float64]) -> Ints | Floats:
        given = np.asarray(getattr(self, name))
        if np.isnan(given).any():
            raise ValueError(f"{name} holds NaN")
        if given.shape != shape and (given.size or shape[0]):
            raise ValueError(f"{name} has shape {given.shape}, not {shape}")
        array: Ints | Floats = given.astype(dtype, copy=False).reshape(shape)  # type: ignore[assignment]
        object.__setattr__(self, name, array)
        return array


@dataclass(frozen=True, eq=False)
class Alignment:
    """Events are numbered in order of start. Ranks count from 0, and equal ranks are simultaneous."""

    event: Ints  # [n]
    start_rank: Ints  # [events]
    stop_rank: Floats  # [events], on the same scale; inf if unknown
    merge_confidence: Floats  # [n], that the item is in the right event
    place_confidence: Floats  # [events], that the start is in the right place


def components(count: int, pairs: Ints) -> Ints:
    """For each of `count` nodes, the lowest node that `pairs` connect it with."""
    root = np.arange(count)
    while True:
        left, right = root[pairs].T
        if (left == right).all():
            return root
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while (root != root[root]).any():
            root = root[root]
