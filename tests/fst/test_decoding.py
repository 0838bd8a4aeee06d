"""Each decoder against brute force."""

from itertools import pairwise, product

import numpy as np
import pynini
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.fst.grid import Grid, price_steps
from clinseq.fst.ilp import solve
from clinseq.fst.lattice import decode
from clinseq.fst.machines import machine, quantise
from clinseq.fst.nw import fill
from clinseq.fst.pairwise import transduce
from clinseq.fst.settings import IlpWeights
from clinseq.fst.slots import SlotCosts, sparsify

seeded = settings(derandomize=True, deadline=None, max_examples=60)
generators = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.integers(1, 4)


@seeded
@given(generators, sizes, st.integers(0, 12))
def test_the_fast_builder_makes_what_add_arc_makes(rng, states, arcs):
    source, target = np.sort(rng.integers(states, size=arcs)), rng.integers(states, size=arcs)
    ilabel, olabel, cost = rng.integers(5, size=arcs), rng.integers(5, size=arcs), quantise(rng.normal(size=arcs))
    plain = pynini.Fst()
    plain.add_states(states)
    plain.set_start(0)
    plain.set_final(states - 1)
    for arc in range(arcs):
        plain.add_arc(source[arc], pynini.Arc(ilabel[arc], olabel[arc], cost[arc], target[arc]))
    fast = machine(source, target, ilabel, olabel, cost, states - 1)
    assert fast.verify()
    assert pynini.equal(fast, plain)


@seeded
@given(generators, sizes, st.integers(0, 3))
def test_the_sparse_lattice_costs_what_the_best_of_all_assignments_costs(rng, items, columns):
    slots = np.arange(2 * columns + 1)
    cost = quantise(3 * rng.random((items, len(slots))))
    cost -= cost.min(1, keepdims=True)
    escape = quantise(2 * rng.random(items))

    def price(assignment):
        placed = [slot for slot in assignment if slot >= 0]
        if any(b < a or (a == b and a % 2) for a, b in pairwise(placed)):
            return np.inf
        return sum(escape[item] if slot < 0 else cost[item, slot] for item, slot in enumerate(assignment))

    best = cost.argmin(1)
    assignment, decoded = decode(sparsify(SlotCosts(np.arange(items), slots, cost, best, best, escape), len(slots)))
    assert price(assignment) == min(map(price, product([-1, *slots], repeat=items)))
    assert decoded == pytest.approx(price(assignment), abs=1e-4)


def grid_paths(rows, columns):
    """Every path to (rows, columns), as steps (row, column, takes left, takes right)."""
    if not rows and not columns:
        yield []
    for left, right in ((1, 0), (0, 1), (1, 1)):
        if left <= rows and right <= columns:
            for path in grid_paths(rows - left, columns - right):
                yield [*path, (rows - left, columns - right, left, right)]


@seeded
@given(generators, sizes, sizes)
def test_the_transducer_and_the_recurrence_find_the_best_path(rng, rows, columns):
    steps = price_steps(*quantise(rng.normal(size=(4, rows, columns))))
    gains = {(1, 0): steps.left, (0, 1): steps.right, (1, 1): steps.both}
    best = max(sum(gains[left, right][i, j] for i, j, left, right in path) for path in grid_paths(rows, columns))
    assert transduce(steps)[1] == pytest.approx(-best, abs=1e-4)
    assert fill(steps, -np.inf)[-1, -1] == best


@seeded
@given(generators, sizes, sizes)
def test_the_integer_program_finds_the_best_transitive_relations(rng, rows, columns):
    grid = Grid(*rng.dirichlet([0.5] * 4, (rows, columns)).transpose(2, 0, 1))
    equal = np.where(grid.mergeable, 2 * grid.same, grid.simultaneous)

    def gain(path):
        total = 0
        for i, j, left, right in path:
            if right:
                total += grid.before[:i, j].sum() + grid.after[i + left :, j].sum() + (equal[i, j] if left else 0)
        return total

    best = [step for step in max(grid_paths(rows, columns), key=gain) if step[3]]
    found = solve(grid, IlpWeights(match=2, gap=1))
    assert found.gap.tolist() == [i + left for i, _, left, _ in best]
    assert found.partner.tolist() == [i if left and grid.mergeable[i, j] else -1 for i, j, left, _ in best]
