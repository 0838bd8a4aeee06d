"""The default method: the cascade runs note by note against the timeline so far, a profile of columns.

A column is an event, with at most one item of each note.
"""

from collections.abc import Iterator

import numpy as np

from clinseq.fst.bounds import event_bounds, legalise, positions
from clinseq.fst.evidence import Evidence, both_ways, run_starts
from clinseq.fst.lattice import decode
from clinseq.fst.merging import merge_margin
from clinseq.fst.problem import Ints
from clinseq.fst.settings import Settings
from clinseq.fst.slots import Columns, SlotCosts, neighbours, slot_costs, sparsify
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    profile = Profile(evidence, settings)
    notes = note_items(evidence)
    for items in notes:
        profile.add(items)
    for _ in range(settings.profile.refinements):
        # Only a note with an item that would rather be elsewhere is worth aligning again.
        restless = merge_margin(evidence, profile.column, settings.profile) < 0
        if not restless.any():
            break
        profile.renumber()
        for items in notes:
            if restless[items].any():
                profile.remove(items)
                profile.add(items)
    profile.renumber()
    return Draft(profile.column, profile.column.astype(float), polish_starts=True)


def note_items(evidence: Evidence) -> list[Ints]:
    """Each note's items in order of start, the oldest note first."""
    problem = evidence.problem
    return np.split(np.lexsort((problem.rank[:, 0], problem.note)), np.flatnonzero(run_starts(problem.note))[1:])


def choose_slots(costs: SlotCosts, limit: int) -> Ints:
    """Each item's slot. One that escapes takes its best, and of two in one column the dearer takes its best gap."""
    best = costs.best
    if (best[1:] >= best[:-1] + (best[:-1] & 1)).all():
        return best  # a path of cost 0, which none can beat
    decoded, _ = decode(sparsify(costs, limit))
    slot = np.where(decoded < 0, best, decoded)
    joins = np.flatnonzero(slot & 1)
    if not np.bincount(slot[joins], minlength=1).max() > 1:
        return slot
    paid, alone = (costs.cost[joins, costs.slots.searchsorted(choice[joins])] for choice in (slot, costs.best_gap))
    joins = joins[np.lexsort((paid - alone, slot[joins]))]
    losers = joins[~run_starts(slot[joins])]
    slot[losers] = costs.best_gap[losers]
    return slot


class Profile:
    """Columns keep their numbers while notes come and go; `order` lists those in use, and is always legal."""

    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self.evidence, self.settings = evidence, settings
        count = len(evidence.problem.note)
        starts = (evidence.lean_pairs[:, 0] | evidence.lean_pairs[:, 1]) & 1 == 0
        self.leans = both_ways(count, evidence.lean_pairs[starts] >> 1, evidence.lean[starts], -evidence.lean[starts])
        # Any dated item outranks an undated one.
        self.item_trust = evidence.problem.trust + 2 * np.isfinite(evidence.problem.earliest[:, 0])
        self.column = np.full(count, -1)
        self.order = np.empty(0, np.int64)
        self.numbered = 0
        # A pass opens at most one column for each item, and `renumber` numbers them afresh between passes.
        self.earliest, self.latest, self.trust = np.zeros((3, 2 * count))
        self.size, self.position = np.zeros((2, 2 * count), np.int64)

    def add(self, items: Ints) -> None:
        for costs in self.blocks(items):
            self.place(costs, choose_slots(costs, self.settings.profile.slots))

    def blocks(self, items: Ints) -> Iterator[SlotCosts]:
        """The costs of each block of a note. Each must be placed before the next is asked for."""
        for begin in range(0, len(items), self.settings.profile.block):
            block = items[begin : begin + self.settings.profile.block]
            self.position[self.order] = np.arange(len(self.order))
            closed = np.zeros(len(self.order), bool)
            closed[self.position[self.column[items[:begin]]]] = True
            columns = Columns(self.earliest[self.order], self.latest[self.order], closed)
            corefer = neighbours(self.evidence.corefer, block, self.column, self.position)
            leans = neighbours(self.leans, block, self.column, self.position)
            yield slot_costs(self.evidence, block, columns, corefer, leans, self.settings)

    def place(self, costs: SlotCosts, slot: Ints) -> None:
        problem, items, joins = self.evidence.problem, costs.items, slot & 1 == 1
        opened = self.numbered + np.arange(len(items) - np.count_nonzero(joins))
        self.numbered += len(opened)
        self.earliest[opened], self.latest[opened], self.trust[opened] = -np.inf, np.inf, -1
        column = np.empty_like(items)
        column[joins], column[~joins] = self.order[slot[joins] >> 1], opened
        self.column[items] = column
        self.size[column] += 1

        # Bounds are kept up item by item here, and worked out from all members in `renumber`.
        own_low, own_high, trust = problem.earliest[items, 0], problem.latest[items, 0], self.item_trust[items]
        old_low, old_high = self.earliest[column], self.latest[column]
        low, high = np.maximum(own_low, old_low), np.minimum(own_high, old_high)
        agrees, prevails = low <= high, trust > self.trust[column]
        self.earliest[column] = low = np.where(agrees, low, np.where(prevails, own_low, old_low))
        self.latest[column] = high = np.where(agrees, high, np.where(prevails, own_high, old_high))
        self.trust[column] = np.maximum(trust, self.trust[column])

        # A column that this item dates anew, and where the item could not have stood, goes to the item's best gap.
        changed = (low != old_low) | (high != old_high)
        beside = np.isfinite(costs.cost[np.arange(len(items)), costs.slots.searchsorted(slot & ~1)])
        leaves = joins & changed & ~beside
        moves = leaves | ~joins
        stays = np.ones(len(self.order), bool)
        stays[slot[leaves] >> 1] = False
        place = np.concatenate([2 * np.flatnonzero(stays) + 1, np.where(leaves, costs.best_gap, slot)[moves]])
        order = np.concatenate([self.order[stays], column[moves]])[place.argsort(kind="stable")]
        unsettled = np.zeros(self.numbered, bool)
        unsettled[column[changed | moves]] = True
        self.order = legalise(order, self.earliest, self.latest, unsettled)

    def remove(self, items: Ints) -> None:
        self.size[self.column[items]] -= 1
        self.column[items] = -1
        self.order = self.order[self.size[self.order] > 0]

    def renumber(self) -> None:
        """Bound the columns by all their items, and number them in their order."""
        count = len(self.order)
        self.position[self.order] = np.arange(count)
        column = self.position[self.column]
        earliest, latest = (bounds[:, 0] for bounds in event_bounds(self.evidence.problem, column))
        changed = (earliest != self.earliest[self.order]) | (latest != self.latest[self.order])
        order = legalise(np.arange(count), earliest, latest, changed)
        self.trust[:count] = self.trust[self.order[order]]
        self.earliest[:count], self.latest[:count] = earliest[order], latest[order]
        self.column, self.order, self.numbered = positions(order)[column], np.arange(count), count
        self.size = np.bincount(self.column, minlength=len(self.size))
