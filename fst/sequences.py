"""Sequences of endpoints, merged two at a time: what the paper's five methods have in common.

A *symbol* is one place of a sequence. It holds one endpoint of a note, or those that were found to be the same.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clinseq.fst.bounds import positions
from clinseq.fst.evidence import Evidence, run_starts
from clinseq.fst.problem import Floats, Ints, TooLongError, components
from clinseq.fst.settings import GridWeights, Settings
from clinseq.fst.timeline import Draft


@dataclass(frozen=True, eq=False)
class Sequence:
    endpoints: Ints
    symbol: Ints  # of each endpoint
    lead: Ints  # for each symbol, the endpoint whose dates are trusted most


@dataclass(frozen=True, eq=False)
class Merge:
    """For each symbol of the right sequence: how many left symbols precede it, and which it is the same as, or -1."""

    gap: Ints
    partner: Ints


def note_sequence(endpoints: Ints) -> Sequence:
    return Sequence(endpoints, np.arange(len(endpoints)), endpoints)


def note_endpoints(evidence: Evidence) -> list[Ints]:
    """Each note's endpoints in order, oldest note first. An instant, or an item with no known stop, has one.

    Links cannot cross, so ties are broken alike in every note: by the first item that each one probably restates.
    """
    problem, links = evidence.problem, evidence.corefer
    likely = np.flatnonzero((links.value > 0) & (links.target < links.source))
    likely = likely[np.lexsort((-links.value[likely], links.source[likely]))]
    likely = likely[run_starts(links.source[likely])]
    kin = components(len(problem.note), np.column_stack([links.source[likely], links.target[likely]]))
    endpoints = np.flatnonzero(np.column_stack([np.ones(len(kin), bool), evidence.lasting]))
    note = problem.note[endpoints >> 1]
    in_order = np.lexsort((kin[endpoints >> 1], problem.rank.ravel()[endpoints], note))
    return np.split(endpoints[in_order], np.flatnonzero(run_starts(note))[1:])


def check_length(cells: int, weights: GridWeights, settings: Settings) -> None:
    if cells > weights.max_cells:
        raise TooLongError(
            f"the record is too long for the method {settings.method}: up to {cells:,} pairs of endpoints, "
            f"and its limit is {weights.max_cells:,}; use the method profile"
        )


def merge_newest_first(
    evidence: Evidence, weights: GridWeights, settings: Settings, step: Callable[[Sequence, Sequence], Merge]
) -> Draft:
    """Merge each note into the merger of all newer ones, as `step` says."""
    notes = note_endpoints(evidence)[::-1]
    lengths = np.array([len(note) for note in notes])
    check_length(int(lengths @ (lengths.cumsum() - lengths)), weights, settings)
    merged = note_sequence(notes[0])
    for note in notes[1:]:
        merged = merge(evidence, merged, note, step(merged, note_sequence(note)))
    return to_draft(evidence, merged)


def merge(evidence: Evidence, left: Sequence, note: Ints, how: Merge) -> Sequence:
    count, new = len(left.lead), how.partner < 0
    order = np.concatenate([2 * np.arange(count) + 1, 2 * how.gap[new]]).argsort(kind="stable")
    symbol = np.where(new, count + new.cumsum() - 1, how.partner)
    lead = np.concatenate([left.lead, note[new]])
    prevails = _trust(evidence, note) > _trust(evidence, lead[symbol])
    lead[symbol[prevails]] = note[prevails]
    symbols = positions(order)[np.concatenate([left.symbol, symbol])]
    return Sequence(np.concatenate([left.endpoints, note]), symbols, lead[order])


def to_draft(evidence: Evidence, merged: Sequence) -> Draft:
    """Items whose starts share a symbol are one event."""
    place = np.zeros(len(evidence.day), np.int64)
    place[merged.endpoints] = merged.symbol
    return Draft(place[::2], place[::2].astype(float), place[1::2].astype(float))


def _trust(evidence: Evidence, endpoints: Ints) -> Floats:
    dated = np.isfinite(evidence.problem.earliest.ravel()[endpoints])
    trust: Floats = evidence.problem.trust[endpoints >> 1] + 2 * dated
    return trust
