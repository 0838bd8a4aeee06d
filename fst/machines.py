"""Weighted transducers from arrays, in the tropical semiring. Label 0 is ε and state 0 is the start."""

import struct

import numpy as np
import pynini
from numpy.typing import ArrayLike

from clinseq.fst.problem import Floats, Ints

# OpenFST's header: magic number, the two type names, version, flags, properties (expanded and mutable), start state.
_HEADER = struct.pack("<ii6si8siiQq", 2125659606, 6, b"vector", 8, b"standard", 2, 0, 3, 0)
_NOT_FINAL = np.float32(np.inf).view(np.int32)


def machine(source: Ints, target: Ints, ilabel: Ints, olabel: Ints, cost: ArrayLike, final: int) -> pynini.Fst:
    """A transducer with these arcs, which must be sorted by source. The last state, `final`, is its only final one.

    It is written in OpenFST's binary format, which is some forty times as fast as `add_arc`: for each state
    three words (final weight, 64-bit count of arcs), then four for each of its arcs.
    """
    states, arcs = final + 1, len(source)
    count = np.bincount(source, minlength=states)
    words = np.zeros(3 * states + 4 * arcs, "<i4")
    state_at = 3 * np.arange(states) + 4 * (count.cumsum() - count)
    words[state_at[:-1]] = _NOT_FINAL
    words[state_at + 1] = count
    arc_at = 3 * source + np.arange(3, 4 * arcs + 3, 4)
    words[arc_at] = ilabel
    words[arc_at + 1] = olabel
    words.view("<f4")[arc_at + 2] = cost
    words[arc_at + 3] = target
    return pynini.Fst.read_from_string(_HEADER + struct.pack("<qq", states, arcs) + words.tobytes())


def chain(labels: Ints) -> pynini.Fst:
    """The acceptor of one sequence."""
    state = np.arange(len(labels))
    return machine(state, state + 1, labels, labels, 0, len(labels))


def quantise(cost: Floats) -> Floats:
    """Round to 1/256, so that float32 sums are exact and equal paths tie exactly."""
    return np.rint(cost * 256) / 256


def best_path(lattice: pynini.Fst) -> tuple[Ints, Ints, float]:
    """The input and output labels, ε among them, and the cost of the cheapest path."""
    path = pynini.shortestpath(lattice).paths()
    if path.done():
        raise RuntimeError("the lattice has no path")
    return np.array(path.ilabels(), np.int64), np.array(path.olabels(), np.int64), float(path.weight())
