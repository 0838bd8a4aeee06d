"""One note against the profile: the shortest path through P∘M∘N.

Slot 2i is the gap before column i, and slot 2i + 1 is that column. Labels are slots and items, plus one.
"""

from dataclasses import dataclass

import numpy as np
import pynini

from clinseq.fst.evidence import run_starts
from clinseq.fst.machines import best_path, machine
from clinseq.fst.problem import Floats, Ints


@dataclass(frozen=True, eq=False)
class Choices:
    """The slots open to a note's items, which are numbered in the note's order. Sorted by slot."""

    item: Ints
    slot: Ints
    cost: Floats
    escape: Floats  # for each item, the price of leaving the note's order


def profile_acceptor(choices: Choices) -> pynini.Fst:
    """P: a chain over the columns in play. A gap is a self-loop, since it takes any number of items."""
    columns = _columns(choices)
    arc = np.arange(2 * len(columns))
    label = 2 * columns.repeat(2) + (arc & 1) + 1
    return machine(arc >> 1, (arc + 1) >> 1, label, label, 0, len(columns))


def slot_transducer(choices: Choices) -> pynini.Fst:
    """M: one state, with slot:item/cost for each choice, and column:ε/0 for a column that the note leaves out."""
    columns = 2 * _columns(choices) + 1
    slot = np.concatenate([choices.slot, columns])
    free = np.zeros(len(columns), np.int64)
    by_slot = slot.argsort(kind="stable")
    item, cost = np.concatenate([choices.item + 1, free]), np.concatenate([choices.cost, free])
    state = np.zeros(len(slot), np.int64)
    return machine(state, state, slot[by_slot] + 1, item[by_slot], cost[by_slot], 0)


def note_transducer(choices: Choices) -> pynini.Fst:
    """N: a chain over the n items. Each step is item:item/0, or the escape ε:(n + item)/κ."""
    count = len(choices.escape)
    state = np.arange(count).repeat(2)
    ilabel, olabel, cost = state + 1, state + 1, np.zeros(2 * count)
    ilabel[::2] = 0
    olabel[::2] += count
    cost[::2] = choices.escape
    return machine(state, state + 1, ilabel, olabel, cost, count)


def compose(choices: Choices) -> pynini.Fst:
    slots = pynini.compose(profile_acceptor(choices), slot_transducer(choices), connect=False)
    # Every state reaches the end by escapes and skipped columns, so there is nothing to trim.
    return pynini.compose(slots, note_transducer(choices), compose_filter="trivial", connect=False)


def decode(choices: Choices) -> tuple[Ints, float]:
    """Each item's slot, or -1 if it escapes, and the cost of the path."""
    slots, items, cost = best_path(compose(choices))
    count = len(choices.escape)
    slot = np.full(count, -1)
    placed = (items > 0) & (items <= count)
    slot[items[placed] - 1] = slots[placed] - 1
    return slot, cost


def _columns(choices: Choices) -> Ints:
    """The columns that may be joined, and the one after each gap that may be taken."""
    columns = choices.slot >> 1
    return columns[run_starts(columns)]
