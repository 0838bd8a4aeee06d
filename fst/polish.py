"""Order evidence between the endpoints of whole events, and the local search that follows it."""

from dataclasses import dataclass

import numpy as np

from clinseq.fst.bounds import legal_gaps, legalise, likely_day, positions
from clinseq.fst.evidence import Evidence, run_starts, sigmoid
from clinseq.fst.problem import Flags, Floats, Ints
from clinseq.fst.settings import EvidenceWeights

# A smaller gain is rounding error.
_LEAST_GAIN = 1e-6


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes with bounds, and edges in both directions between those that the bounds do not already order."""

    earliest: Floats
    latest: Floats
    source: Ints
    target: Ints
    lean: Floats  # positive if the source comes first
    tie: Floats


def order_graph(evidence: Evidence, node: Ints, earliest: Floats, latest: Floats, weights: EvidenceWeights) -> Graph:
    """Pool the leans of endpoints by their `node`; an endpoint whose node is -1 is left out."""
    first, second = node[evidence.lean_pairs].T
    overlap = (earliest[first] <= latest[second]) & (earliest[second] <= latest[first])
    kept = np.flatnonzero((first >= 0) & (second >= 0) & (first != second) & overlap)
    first, second = first[kept], second[kept]
    # An item was ordered by its own dates, so it says less about an event that turned out to lie elsewhere.
    belief = np.where(evidence.day == likely_day(earliest, latest)[node], 1.0, weights.redated)
    weight = belief[evidence.lean_pairs[kept, 0]] * belief[evidence.lean_pairs[kept, 1]]
    count = len(earliest)
    pairs, pair = np.unique(np.minimum(first, second) * count + np.maximum(first, second), return_inverse=True)
    scale = np.bincount(pair, weight).clip(1) ** -weights.damping
    lean = np.bincount(pair, evidence.lean[kept] * weight * np.sign(second - first)) * scale
    tie = np.bincount(pair, evidence.tie[kept] * weight) * scale
    low, high = np.divmod(pairs, count)
    source, target = np.concatenate([low, high]), np.concatenate([high, low])
    return Graph(earliest, latest, source, target, np.concatenate([lean, -lean]), np.concatenate([tie, tie]))


def first_nodes(graph: Graph, count: int) -> Graph:
    """The graph among the first `count` nodes."""
    kept = (graph.source < count) & (graph.target < count)
    edges = graph.source[kept], graph.target[kept], graph.lean[kept], graph.tie[kept]
    return Graph(graph.earliest[:count], graph.latest[:count], *edges)


def polish(order: Ints, graph: Graph, weights: EvidenceWeights, start_of: Ints | None = None) -> Ints:
    """Move nodes of a legal order to the legal gaps that agree best with the evidence, until none gains.

    With `start_of` (a stop's start; -1 for a start), only stops move, and never before their starts.
    A round makes all moves at once, but for those that cross a better move of a neighbour.
    """
    count = len(order)
    partners = np.bincount(graph.source[graph.tie > 0], minlength=count)
    for _ in range(weights.polish_rounds):
        position = positions(order)
        edge, gap, gain, legal = _moves(order, position, graph)
        node = graph.source[edge]
        distance = np.abs(position[graph.target[edge]] - position[node])
        # A node with k simultaneous partners is as near to them as it can be when within k places.
        tie = weights.tie * graph.tie[edge]
        gain += tie - np.bincount(node, tie * (distance <= partners[node]), count)[node]
        gain -= weights.inertia * np.log1p(distance)
        if start_of is not None:
            legal &= (start_of[node] >= 0) & (gap > position[start_of[node]])
        good = np.flatnonzero(legal & (gain > _LEAST_GAIN))
        if not len(good):
            break
        good = good[(-gain[good]).argsort(kind="stable")]
        movers, best = np.unique(node[good], return_index=True)
        priority, goal = np.full(count, len(good)), position.astype(float)
        priority[movers], goal[movers] = best, gap[good[best]] - 0.5
        left, right = np.minimum(goal, position), np.maximum(goal, position)
        source, target = graph.source, graph.target
        crossed = (priority[target] < priority[source]) & (left[source] <= right[target])
        waiting = source[crossed & (left[target] <= right[source])]
        goal[waiting] = position[waiting]
        order = legalise(order[goal[order].argsort(kind="stable")], graph.earliest, graph.latest, goal != position)
    return order


def place_confidence(order: Ints, rank: Ints, graph: Graph) -> Floats:
    """For each node, the sigmoid of what its best legal move off its rank would cost; 1 if it has no such move."""
    position, count = positions(order), len(order)
    edge, _, gain, legal = _moves(order, position, graph)
    legal &= rank[graph.source[edge]] != rank[graph.target[edge]]
    best = np.full(count, -np.inf)
    np.maximum.at(best, graph.source[edge[legal]], gain[legal])
    # The next node on either side can be passed too, though no edge may lead to it.
    first, last = legal_gaps(graph.earliest[order], graph.latest[order], graph.earliest, graph.latest)
    here, there = position[graph.source], position[graph.target]
    for gap in (rank[order].searchsorted(rank) - 1, rank[order].searchsorted(rank, "right") + 1):
        step = np.bincount(graph.source, graph.lean * (1.0 * (there < here) - (there < gap[graph.source])), count)
        best = np.where((first <= gap) & (gap <= last), np.maximum(best, step), best)
    # A lean is tanh(logit / 2), so a small one is worth twice as much in logits.
    return sigmoid(-2 * best)


def _moves(order: Ints, position: Ints, graph: Graph) -> tuple[Ints, Ints, Floats, Flags]:
    """For each edge, the move of its source to just past its target: edge, gap, lean gained, and if it is legal."""
    edge = (graph.source * len(order) + position[graph.target]).argsort()
    node, there, lean = graph.source[edge], position[graph.target[edge]], graph.lean[edge]
    rightwards = there > position[node]
    # But for a constant, a gap costs the sum of the node's leans towards all that stands before the gap.
    total = lean.cumsum()
    first_edge = np.flatnonzero(run_starts(node))
    present = np.bincount(node, lean * ~rightwards, len(order)).astype(float)
    present[node[first_edge]] += (total - lean)[first_edge]
    gap = there + rightwards
    first, last = legal_gaps(graph.earliest[order], graph.latest[order], graph.earliest, graph.latest)
    return edge, gap, present[node] - total + lean * ~rightwards, (first[node] <= gap) & (gap <= last[node])
