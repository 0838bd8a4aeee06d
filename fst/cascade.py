"""The paper's method: the shortest path through N₁∘M₁₂∘N₂∘M₂₃∘…∘Nₙ, pruned to a beam after each note.

A note's acceptor has a path for each of a few orders of its ties; with one path, no step could affect the next.
Composition drops the middle tapes, so each hypothesis carries the links of its steps. Only adjacent notes link.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clinseq.fst.evidence import Evidence
from clinseq.fst.grid import Relations
from clinseq.fst.pairwise import log_steps, transduce
from clinseq.fst.problem import Ints
from clinseq.fst.sequences import Merge, Sequence, check_length, merge, note_endpoints, note_sequence, to_draft
from clinseq.fst.settings import Settings
from clinseq.fst.timeline import Draft


@dataclass(frozen=True, eq=False)
class _Hypothesis:
    cost: float
    path: Ints  # the note's endpoints
    how: Merge  # against the path of the note before
    parent: int  # in the beam of the note before


def propose(evidence: Evidence, settings: Settings) -> Draft:
    notes = note_endpoints(evidence)
    check_length(sum(len(older) * len(newer) for older, newer in pairwise(notes)), settings.cascade, settings)
    relations = Relations(evidence, settings.cascade, settings)
    nothing = Merge(np.empty(0, np.int64), np.empty(0, np.int64))
    beams = [[_Hypothesis(0, path, nothing, 0) for path in _paths(relations, notes, 0)[: settings.beam]]]
    for index in range(1, len(notes)):
        extended = [_extend(beams[-1], path, relations, settings) for path in _paths(relations, notes, index)]
        beams.append(sorted(extended, key=lambda hypothesis: hypothesis.cost)[: settings.beam])
    best = [beams.pop()[0]]
    while beams:
        best.append(beams.pop()[best[-1].parent])
    merged = note_sequence(best[-1].path)
    for older, newer in pairwise(reversed(best)):
        merged = _append(evidence, merged, newer, len(older.path))
    return to_draft(evidence, merged)


def _paths(relations: Relations, notes: list[Ints], index: int) -> list[Ints]:
    """The note's usual order, and its ties in the order of their partners in each adjacent note."""
    note = notes[index]
    rank = relations.evidence.problem.rank.ravel()[note]
    paths = [note]
    for other in notes[max(index - 1, 0) : index] + notes[index + 1 : index + 2]:
        grid = relations.grid(note_sequence(other), note_sequence(note))
        path = note[np.lexsort((np.where(grid.mergeable.any(0), grid.same.argmax(0), len(other)), rank))]
        if not any(np.array_equal(path, known) for known in paths):
            paths.append(path)
    return paths


def _extend(beam: list[_Hypothesis], path: Ints, relations: Relations, settings: Settings) -> _Hypothesis:
    options = []
    for parent, hypothesis in enumerate(beam):
        grid = relations.grid(note_sequence(hypothesis.path), note_sequence(path))
        how, cost = transduce(log_steps(grid, settings.cascade, settings))
        options.append(_Hypothesis(hypothesis.cost + cost, path, how, parent))
    return min(options, key=lambda option: option.cost)


def _append(evidence: Evidence, merged: Sequence, hypothesis: _Hypothesis, previous_length: int) -> Sequence:
    """The path orders a note only against the one before. Among the older notes' symbols, dates choose."""
    previous, how = merged.symbol[-previous_length:], hypothesis.how
    home = np.sort(evidence.day[merged.lead]).searchsorted(evidence.day[hypothesis.path], "right")
    fences = np.concatenate([[-1], previous, [len(merged.lead)]])
    gap = home.clip(fences[how.gap] + 1, fences[how.gap + 1])
    partner = np.where(how.partner < 0, -1, previous[how.partner])
    gap = np.maximum.accumulate(np.where(partner < 0, gap, partner + 1))
    return merge(evidence, merged, hypothesis.path, Merge(gap, partner))
