"""Smith-Waterman: the best local alignment of two sequences, then the best of what is left, and so on.

Only a merge scores; any other step pays the gap penalty 1 - P. Separate local alignments may cross.
They say nothing of the symbols between them, which are interleaved by a global alignment.
"""

import numpy as np

from clinseq.fst.evidence import Evidence
from clinseq.fst.grid import Grid, Relations, price_steps
from clinseq.fst.machines import quantise
from clinseq.fst.nw import align_globally, fill, linear_steps, trace
from clinseq.fst.problem import Ints
from clinseq.fst.sequences import Merge, Sequence, merge_newest_first
from clinseq.fst.settings import GridWeights, Settings
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    relations = Relations(evidence, settings.sw, settings)

    def step(left: Sequence, right: Sequence) -> Merge:
        grid = relations.grid(left, right)
        partner = _local_partners(grid, settings.sw)
        linked = partner == np.arange(len(left.lead))[:, None]
        return Merge(align_globally(linear_steps(grid, linked, settings.sw)).gap, partner)

    return merge_newest_first(evidence, settings.sw, settings, step)


def _local_partners(grid: Grid, weights: GridWeights) -> Ints:
    before, simultaneous, after = (
        quantise(weights.gap * (p - 1)) for p in (grid.before, grid.simultaneous, grid.after)
    )
    merging = np.where(grid.mergeable, quantise(weights.match * grid.same), -np.inf)
    partner = np.full(merging.shape[1], -1)
    while merging.max() > 0:
        steps = price_steps(before, simultaneous, after, merging)
        score = fill(steps, 0.0)
        end = divmod(int(score.argmax()), score.shape[1])
        takes_left, takes_right, i, j = trace(score, steps, *end, local=True)
        both = takes_left & takes_right
        rows, columns = (i + takes_left.cumsum() - 1)[both], (j + takes_right.cumsum() - 1)[both]
        merged = steps.merges[rows, columns]
        partner[columns[merged]] = rows[merged]
        merging[rows[merged]] = merging[:, columns[merged]] = -np.inf
    return partner
