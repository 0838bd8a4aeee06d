"""The simple baseline: average-link clustering of the items, then a sort of the clusters."""

import heapq
from collections import defaultdict

import numpy as np

from clinseq.fst.bounds import event_bounds, likely_day, positions
from clinseq.fst.evidence import Evidence, both_ways
from clinseq.fst.polish import Graph, order_graph
from clinseq.fst.problem import Floats, Ints, components
from clinseq.fst.settings import Settings
from clinseq.fst.timeline import Draft


def propose(evidence: Evidence, settings: Settings) -> Draft:
    """Clusters are sorted by likely day, and each day's by the order evidence."""
    problem, weights = evidence.problem, settings.cluster
    founder, event = np.unique(_average_link(evidence, weights.join_bias), return_inverse=True)
    earliest, latest = (bounds[:, 0] for bounds in event_bounds(problem, event))
    node = np.full(2 * len(event), -1)
    node[::2] = event
    graph = order_graph(evidence, node, earliest, latest, settings.evidence)
    day = likely_day(earliest, latest)
    note = np.unique(problem.note, return_inverse=True)[1]
    order = _sort(graph, day, (weights.recency * note[founder]).astype(float), weights.lead)
    return Draft(event, positions(order)[event].astype(float))


def _sort(graph: Graph, day: Floats, lateness: Floats, lead: float) -> Ints:
    """A topological sort that survives cycles: next is the cluster with least evidence that another precedes it."""
    edges = (day[graph.source] == day[graph.target]) & (graph.lean > 0)
    pairs, lean = np.column_stack([graph.source[edges], graph.target[edges]]), graph.lean[edges]
    links = both_ways(len(day), pairs, lean, -lead * lean)
    # Each link holds what its source adds to its target's score for as long as the source is unplaced.
    score = lateness + np.bincount(links.target, links.value, len(day))
    heap = list(zip(day.tolist(), score.tolist(), range(len(day)), strict=True))
    heapq.heapify(heap)
    order: dict[int, None] = {}
    while heap:
        today, known_score, cluster = heapq.heappop(heap)
        if cluster not in order and known_score == score[cluster]:
            order[cluster] = None
            own = slice(links.offset[cluster], links.offset[cluster + 1])
            score[links.target[own]] -= links.value[own]
            for other in links.target[own].tolist():
                heapq.heappush(heap, (today, float(score[other]), other))
    return np.array(list(order))


def _average_link(evidence: Evidence, bias: float) -> Ints:
    """Merge the two clusters of highest mean logit, over their scored pairs, while it is positive.

    Clusters that share a note never merge. Returns the first item of each item's cluster.
    """
    links = evidence.corefer
    # Both directions of a link share one [sum of logits, count].
    between: dict[int, dict[int, list[float]]] = defaultdict(dict)
    for a, b, logit in zip(links.source.tolist(), links.target.tolist(), links.value.tolist(), strict=True):
        if a < b:
            between[b][a] = link = between[a].setdefault(b, [0.0, 0.0])
            link[:] = link[0] + logit + bias, link[1] + 1
    notes = [{note} for note in evidence.problem.note.tolist()]
    heap = [(-total / n, a, b) for a in between for b, (total, n) in between[a].items() if a < b and total > 0]
    heapq.heapify(heap)
    merges = []
    while heap:
        priority, a, b = heapq.heappop(heap)
        current = between[a].get(b)
        if current is None or priority != -current[0] / current[1] or not notes[a].isdisjoint(notes[b]):
            continue
        if len(between[a]) < len(between[b]):
            a, b = b, a
        merges.append((a, b))
        notes[a] |= notes[b]
        for other, (total, n) in between.pop(b).items():
            del between[other][b]
            if other != a:
                between[other][a] = link = between[a].setdefault(other, [0.0, 0.0])
                link[:] = link[0] + total, link[1] + n
                if link[0] > 0:
                    heapq.heappush(heap, (-link[0] / link[1], a, other))
    return components(len(notes), np.array(merges, np.int64).reshape(-1, 2))
