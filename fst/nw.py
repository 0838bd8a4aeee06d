"""Needleman-Wunsch: the best global alignment of two sequences at a time.

The paper's null symbols are the places between events. A step scores its relation's probability P, less the gap
penalty 1 - P, and the recurrence takes the best of the relations.
"""

import numpy as np

from clinseq.fst.evidence import Evidence
from clinseq.fst.grid import Grid, Relations, Steps, price_steps, read_path
from clinseq.fst.machines import quantise
from clinseq.fst.problem import Flags, Floats
from clinseq.fst.sequences import Merge, Sequence, merge_newest_first
from clinseq.fst.settings import GridWeights, Settings
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    relations = Relations(evidence, settings.nw, settings)

    def step(left: Sequence, right: Sequence) -> Merge:
        grid = relations.grid(left, right)
        return align_globally(linear_steps(grid, grid.mergeable, settings.nw))

    return merge_newest_first(evidence, settings.nw, settings, step)


def linear_steps(grid: Grid, mergeable: Flags, weights: GridWeights) -> Steps:
    before, simultaneous, after = (weights.gap * (2 * p - 1) for p in (grid.before, grid.simultaneous, grid.after))
    merging = np.where(mergeable, (2 * weights.gap + weights.match) * grid.same, -np.inf)
    return price_steps(*(quantise(gain) for gain in (before, simultaneous, after, merging)))


def align_globally(steps: Steps) -> Merge:
    score = fill(steps, -np.inf)
    takes_left, takes_right, _, _ = trace(score, steps, *steps.both.shape, local=False)
    return read_path(takes_left, takes_right, steps.merges)


def fill(steps: Steps, floor: float) -> Floats:
    """The best score of a path to each cell. With a floor of 0, a path may begin anywhere."""
    rows, columns = steps.both.shape
    score = np.full((rows + 1, columns + 1), floor)
    score[0, 0] = 0
    # Runs of left steps within a column are differences of these sums, so a column needs no loop.
    run = np.vstack([np.zeros(columns + 1), steps.left.cumsum(0)])
    for j in range(columns + 1):
        column = score[:, j]
        if j:
            np.maximum(column, score[:, j - 1] + steps.right[:, j - 1], out=column)
            np.maximum(column[1:], score[:-1, j - 1] + steps.both[:, j - 1], out=column[1:])
        column[:] = np.maximum.accumulate(column - run[:, j]) + run[:, j]
    return score


def trace(score: Floats, steps: Steps, i: int, j: int, *, local: bool) -> tuple[Flags, Flags, int, int]:
    """The steps of the best path to (i, j), and the cell where it begins. Gains are quantised, so sums are exact."""
    path = []
    while (i or j) and not (local and score[i, j] == 0):
        if i and j and score[i, j] == score[i - 1, j - 1] + steps.both[i - 1, j - 1]:
            step = True, True
        elif i and score[i, j] == score[i - 1, j] + steps.left[i - 1, j]:
            step = True, False  # on a tie the left sequence, which is the newer, comes last
        else:
            step = False, True
        path.append(step)
        i, j = i - step[0], j - step[1]
    takes_left, takes_right = np.array(path[::-1], bool).reshape(-1, 2).T
    return takes_left, takes_right, i, j
