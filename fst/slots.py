"""What each slot of the profile costs each item of a note."""

from dataclasses import dataclass

import numpy as np

from clinseq.fst.bounds import home_gaps, legal_gaps, likely_day
from clinseq.fst.evidence import Evidence, Links
from clinseq.fst.lattice import Choices
from clinseq.fst.machines import quantise
from clinseq.fst.merging import join_score
from clinseq.fst.problem import Flags, Floats, Ints
from clinseq.fst.settings import Settings


@dataclass(frozen=True, eq=False)
class Columns:
    """The profile as one note sees it, in order."""

    earliest: Floats
    latest: Floats
    closed: Flags  # the column already has an item of this note


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Links from a note's items (`row`) to the columns of items that are already placed."""

    row: Ints
    column: Ints
    value: Floats


@dataclass(frozen=True, eq=False)
class SlotCosts:
    """Rows are in the note's order, with ties sorted by their best slot. Each row's least cost is 0."""

    items: Ints
    slots: Ints  # only those where some cost changes, so the table does not grow with the profile
    cost: Floats  # [items, slots]; inf where the slot is forbidden
    best: Ints
    best_gap: Ints
    escape: Floats


def neighbours(links: Links, items: Ints, column: Ints, position: Ints) -> Neighbours:
    row, link = links.rows(items)
    owner = column[links.target[link]]
    placed = owner >= 0
    return Neighbours(row[placed], position[owner[placed]], links.value[link[placed]])


def slot_costs(
    evidence: Evidence, items: Ints, columns: Columns, corefer: Neighbours, leans: Neighbours, settings: Settings
) -> SlotCosts:
    problem, weights = evidence.problem, settings.profile
    day, column_day = evidence.day[2 * items], likely_day(columns.earliest, columns.latest)
    first, last = legal_gaps(columns.earliest, columns.latest, problem.earliest[items, 0], problem.latest[items, 0])
    home = np.minimum(np.maximum(home_gaps(columns.earliest, columns.latest, column_day, day), first), last)
    in_play = np.zeros(2 * len(column_day) + 1, bool)
    near = 2 * np.concatenate([corefer.column, leans.column])
    in_play[np.concatenate([near, near + 1, near + 2, 2 * home, 2 * first, 2 * last])] = True
    slots = np.flatnonzero(in_play)
    shape = len(items), len(slots)

    # A slot goes against the leans to come before a column on its left, and after one on its right.
    cell = leans.row * len(slots) + slots.searchsorted(2 * leans.column + 1)
    share = np.bincount(cell)[cell] ** -settings.evidence.damping
    lean = np.bincount(cell, leans.value * share * weights.order, shape[0] * shape[1]).reshape(shape)
    against = lean.cumsum(1) - np.maximum(lean, 0.0)
    legal = (slots >= 2 * first[:, None]) & (slots <= 2 * last[:, None]) & (slots & 1 == 0)
    cost = np.where(legal, against + weights.drift * np.log1p(np.abs(slots / 2 - home[:, None])), np.inf)
    gap = cost.argmin(1)
    rows = np.arange(len(items))
    least = cost[rows, gap]
    cost -= least[:, None]

    # Bounds forbid no join: the coreference scorer has seen the dates.
    cell = corefer.row * len(slots) + slots.searchsorted(2 * corefer.column + 1)
    score = join_score(np.bincount(cell, corefer.value)[cell], np.bincount(cell)[cell], weights)
    disorder = np.minimum(np.maximum(against.ravel()[cell] - least[corefer.row], 0), weights.join_order_cap)
    cost.ravel()[cell] = np.where(columns.closed[corefer.column], np.inf, disorder - score)

    best = cost.argmin(1)
    cost = quantise(cost - cost[rows, best][:, None])
    best = slots[best]
    redated = (best & 1 == 1) & (np.append(column_day, 0)[best >> 1] != day)
    escape = quantise(np.where(redated, weights.redated_escape, weights.escape))
    chain = np.lexsort((day, best, problem.rank[items, 0]))
    return SlotCosts(items[chain], slots, cost[chain], best[chain], slots[gap[chain]], escape[chain])


def sparsify(costs: SlotCosts, limit: int) -> Choices:
    """Drop what costs more than an escape, which loses nothing, and keep each item's `limit` cheapest slots."""
    kept = costs.cost <= costs.escape[:, None]
    if len(costs.slots) > limit:
        np.put_along_axis(kept, costs.cost.argsort(1, kind="stable")[:, limit:], False, 1)
    slot, item = np.nonzero(kept.T)
    return Choices(item, costs.slots[slot], costs.cost[item, slot], costs.escape)
