"""An integer program on two sequences at a time: the relations of greatest total probability that are transitive.

For left symbol i and right symbol j there are two variables: i < j, and i ≤ j. Each sequence is in order already,
so the transitivity of all triples follows from that of neighbours: if i ≤ j, then i - 1 < j and i < j + 1.
"""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from clinseq.fst.evidence import Evidence
from clinseq.fst.grid import Grid, Relations
from clinseq.fst.sequences import Merge, Sequence, merge_newest_first
from clinseq.fst.settings import GridWeights, Settings
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    relations = Relations(evidence, settings.ilp, settings)

    def step(left: Sequence, right: Sequence) -> Merge:
        return solve(relations.grid(left, right), settings.ilp)

    return merge_newest_first(evidence, settings.ilp, settings, step)


def solve(grid: Grid, weights: GridWeights) -> Merge:
    before, after = weights.gap * grid.before, weights.gap * grid.after
    equal = np.where(grid.mergeable, weights.match * grid.same, weights.gap * grid.simultaneous)
    less, at_most = np.arange(2 * equal.size).reshape(2, *equal.shape)
    premise = np.concatenate([less.ravel(), at_most[1:].ravel(), at_most[:, :-1].ravel()])
    conclusion = np.concatenate([at_most.ravel(), less[:-1].ravel(), less[:, 1:].ravel()])
    row = np.tile(np.arange(len(premise)), 2)
    implications = coo_array((np.repeat([1.0, -1.0], len(premise)), (row, np.concatenate([premise, conclusion]))))
    # A pair gains `after`, and then these differences for each variable that is set.
    gain = np.concatenate([(before - equal).ravel(), (equal - after).ravel()])
    # Differences of two variables make a totally unimodular matrix: the relaxation's optimum is whole already.
    result = milp(-gain, bounds=Bounds(0, 1), constraints=LinearConstraint(implications.tocsr(), ub=0))
    if result.x is None:
        raise RuntimeError(f"the integer program was not solved: {result.message}")
    is_less, is_at_most = result.x[less] > 0.5, result.x[at_most] > 0.5
    same = is_at_most & ~is_less & grid.mergeable
    return Merge(is_at_most.sum(0), np.where(same.any(0), same.argmax(0), -1))
