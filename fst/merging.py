"""How well items fit their events, and a reviewer's word on which belong together."""

from collections import defaultdict

import numpy as np

from clinseq.fst.evidence import Evidence
from clinseq.fst.problem import Floats, Ints, components
from clinseq.fst.settings import ProfileWeights


def join_score(logit_sum: Floats, pairs: Ints, weights: ProfileWeights) -> Floats:
    """What an item gains by joining a column. Only scored pairs count, so absent ones drown nothing."""
    score: Floats = (logit_sum / pairs + weights.join_bias) * pairs**weights.size_power
    return score


def merge_margin(evidence: Evidence, event: Ints, weights: ProfileWeights) -> Floats:
    """How much better each item scores where it is than in its next-best event, or alone; inf if it has no choice."""
    links, count = evidence.corefer, int(event.max()) + 1
    cells, cell, pairs = np.unique(links.source * count + event[links.target], return_inverse=True, return_counts=True)
    score = join_score(np.bincount(cell, links.value).astype(float), pairs, weights)
    item, candidate = np.divmod(cells, count)
    own = candidate == event[item]
    present = np.zeros(len(event))
    present[item[own]] = score[own]
    rival = np.where(np.bincount(event)[event] > 1, 0.0, -np.inf)
    np.maximum.at(rival, item[~own], score[~own])
    return present - rival


def honour_reviewer(evidence: Evidence, event: Ints) -> Ints:
    """Unite the events that `together` links, then split those that hold items that must be apart.

    Two items of one note count as apart, unless `together` itself ties them. Events may be left with no item.
    """
    problem = evidence.problem
    if not len(problem.together) and not len(problem.apart):
        return event
    fresh = int(event.max()) + 1
    event = components(fresh, event[problem.together])[event]
    unit = components(len(event), problem.together)
    enemies = defaultdict(set)
    for a, b in problem.apart.tolist():
        enemies[a].add(b)
        enemies[b].add(a)
    bound = np.zeros(len(event), bool)
    bound[problem.together] = bound[problem.apart] = True
    for touched in np.unique(event[bound]):
        members = np.flatnonzero(event == touched)
        units = defaultdict(list)
        # The reviewer's items found the parts; the others then choose among them.
        for item in members[(~bound[members]).argsort(kind="stable")].tolist():
            units[unit[item]].append(item)
        for part in _partition(evidence, list(units.values()), enemies)[1:]:
            event[part], fresh = fresh, fresh + 1
    return event


def _partition(evidence: Evidence, units: list[list[int]], enemies: dict[int, set[int]]) -> list[list[int]]:
    """Put each unit in the part that it is most like, of those that may take it."""
    links = evidence.corefer
    parts: list[list[int]] = []
    part_of = np.full(len(evidence.problem.note), -1)
    parts_of_note: dict[int, set[int]] = defaultdict(set)
    for items in units:
        notes = evidence.problem.note[items].tolist()
        barred = {int(part_of[enemy]) for item in items for enemy in enemies[item]}
        barred.update(*(parts_of_note[note] for note in notes))
        _, link = links.rows(np.array(items))
        likeness = np.bincount(part_of[links.target[link]] + 1, links.value[link], len(parts) + 1)[1:]
        allowed = [part for part in range(len(parts)) if part not in barred]
        chosen = allowed[likeness[allowed].argmax()] if allowed else len(parts)
        if not allowed:
            parts.append([])
        parts[chosen] += items
        part_of[items] = chosen
        for note in notes:
            parts_of_note[note].add(chosen)
    return parts
