"""The paper's transducer on two sequences at a time: the shortest path through N₁∘M∘N₂."""

import numpy as np
import pynini

from clinseq.fst.evidence import Evidence
from clinseq.fst.grid import Grid, Relations, Steps, price_steps, read_path
from clinseq.fst.machines import best_path, chain, machine, quantise
from clinseq.fst.sequences import Merge, Sequence, merge_newest_first
from clinseq.fst.settings import GridWeights, Settings
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    relations = Relations(evidence, settings.pairwise, settings)

    def step(left: Sequence, right: Sequence) -> Merge:
        return transduce(log_steps(relations.grid(left, right), settings.pairwise, settings))[0]

    return merge_newest_first(evidence, settings.pairwise, settings, step)


def log_steps(grid: Grid, weights: GridWeights, settings: Settings) -> Steps:
    """Each relation gains its log probability, floored so that contradictory scores still leave a path."""
    floor = np.exp(-settings.evidence.logit_cap)
    same, before, simultaneous, after = np.log(
        np.maximum([grid.same, grid.before, grid.simultaneous, grid.after], floor)
    )
    merging = np.where(grid.mergeable, same + weights.match, -np.inf)
    return price_steps(weights.gap * before, weights.gap * simultaneous, weights.gap * after, merging)


def pair_transducer(steps: Steps) -> pynini.Fst:
    """M: arcs a:ε, ε:x and a:x. Its states are the grid's cells, so that an ε arc can carry the price of its order."""
    rows, columns = steps.both.shape
    state = np.arange((rows + 1) * (columns + 1)).reshape(rows + 1, columns + 1)
    source = np.concatenate([state[:-1].ravel(), state[:, :-1].ravel(), state[:-1, :-1].ravel()])
    counts = steps.left.size, steps.right.size, steps.both.size
    cost = -np.concatenate([steps.left.ravel(), steps.right.ravel(), steps.both.ravel()])
    by_source = source.argsort(kind="stable")
    source, left, right = source[by_source], *np.repeat([[1, 0, 1], [0, 1, 1]], counts, 1)[:, by_source]
    row, column = np.divmod(source, columns + 1)
    target = source + left * (columns + 1) + right
    return machine(source, target, left * (row + 1), right * (column + 1), quantise(cost[by_source]), state.size - 1)


def compose(steps: Steps) -> pynini.Fst:
    left, right = (chain(np.arange(1, length + 1)) for length in steps.both.shape)
    return pynini.compose(pynini.compose(left, pair_transducer(steps), connect=False), right, connect=False)


def transduce(steps: Steps) -> tuple[Merge, float]:
    """The best merge and its cost."""
    left, right, cost = best_path(compose(steps))
    return read_path(left > 0, right > 0, steps.merges), cost
