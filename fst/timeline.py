"""From a method's draft to an alignment. All methods share this step, so all honour the reviewer and the bounds."""

from dataclasses import dataclass

import numpy as np

from clinseq.fst.bounds import event_bounds, home_gaps, legal_gaps, legalise, likely_day, positions
from clinseq.fst.evidence import Evidence, sigmoid
from clinseq.fst.merging import honour_reviewer, merge_margin
from clinseq.fst.polish import Graph, first_nodes, order_graph, place_confidence, polish
from clinseq.fst.problem import Alignment, Dating, Floats, Ints
from clinseq.fst.settings import Settings


@dataclass(frozen=True, eq=False)
class Draft:
    """Each item's event, by any number, and the place of its start and stop on any one scale.

    Without `stop`, the stops are placed here by the order evidence; with `polish_starts`, the starts follow it too.
    """

    event: Ints
    start: Floats
    stop: Floats | None = None
    polish_starts: bool = False


def finish(draft: Draft, evidence: Evidence, settings: Settings, dating: Dating | None = None) -> Alignment:
    problem = evidence.problem
    _, founder, event = np.unique(honour_reviewer(evidence, draft.event), return_index=True, return_inverse=True)
    count = len(founder)
    low, high = dating(event) if dating else event_bounds(problem, event)
    # The nodes to order are all starts, then the stops of events that some note says lasted.
    lasting_items = np.flatnonzero(evidence.lasting)
    lasting, first_stop = np.unique(event[lasting_items], return_index=True)
    stop_node = np.full(count, -1)
    instants = event[problem.rank[:, 0] == problem.rank[:, 1]]
    stop_node[instants] = instants
    stop_node[lasting] = count + np.arange(len(lasting))
    start_of = np.concatenate([np.full(count, -1), lasting])
    earliest, latest = np.concatenate([low[:, 0], low[lasting, 1]]), np.concatenate([high[:, 0], high[lasting, 1]])
    node = np.column_stack([event, stop_node[event]]).ravel()
    graph = order_graph(evidence, node, earliest, latest, settings.evidence)

    start_place = draft.start[founder]
    starts = legalise(start_place.argsort(kind="stable"), low[:, 0], high[:, 0])
    if draft.polish_starts:
        starts = polish(starts, first_nodes(graph, count), settings.evidence)
    if draft.stop is None:
        order = polish(_insert_stops(starts, lasting, graph, None), graph, settings.evidence, start_of)
    else:
        gap = np.sort(start_place).searchsorted(draft.stop[lasting_items[first_stop]], "right")
        order = _insert_stops(starts, lasting, graph, gap)
    rank = _ranks(order, graph, start_of, settings.evidence.separation)
    starts = order[order < count]
    return Alignment(
        event=positions(starts)[event],
        start_rank=rank[starts],
        stop_rank=np.where(stop_node < 0, np.inf, rank[stop_node])[starts],
        merge_confidence=sigmoid(merge_margin(evidence, event, settings.profile)),
        place_confidence=place_confidence(order, rank, graph)[starts],
    )


def _insert_stops(starts: Ints, lasting: Ints, graph: Graph, gap: Ints | None) -> Ints:
    """Put each stop in the legal gap after its start that is nearest to `gap`, or to what its dates suggest."""
    count = len(starts)
    earliest, latest = graph.earliest[starts], graph.latest[starts]
    day = likely_day(graph.earliest, graph.latest)
    first, last = legal_gaps(earliest, latest, graph.earliest[count:], graph.latest[count:])
    wanted = home_gaps(earliest, latest, day[starts], day[count:]) if gap is None else gap
    position = positions(starts)
    slot = np.concatenate([2 * position + 1, 2 * wanted.clip(np.maximum(first, position[lasting] + 1), last)])
    return legalise(np.lexsort((day, slot)), graph.earliest, graph.latest, np.arange(len(slot)) >= count)


def _ranks(order: Ints, graph: Graph, start_of: Ints, separation: float) -> Ints:
    """Neighbours share a rank unless bounds, a lean, or their likely days separate any two of them.

    A score that says simultaneous overrules the likely days. A stop never shares the rank of its own start.
    """
    position = positions(order)
    here, there = position[graph.source], position[graph.target]
    ordered = np.abs(graph.lean) > separation + graph.tie
    # For each place, the last one before it that it must follow, and the last that it is simultaneous with.
    barrier = np.where(start_of < 0, -1, position[start_of])[order]
    np.maximum.at(barrier, here[ordered & (there < here)], there[ordered & (there < here)])
    partner = np.full(len(order), -1)
    tied = (graph.tie > 0) & ~ordered & (there < here)
    np.maximum.at(partner, here[tied], there[tied])
    earliest, latest = graph.earliest[order], graph.latest[order]
    columns = (barrier, partner, earliest, latest, likely_day(earliest, latest))
    opens = np.zeros(len(order), np.int64)
    first, rank_day, rank_latest = -1, 0.0, 0.0
    for place, (follows, tied_to, low, high, day) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
        if follows >= first or low > rank_latest or (day != rank_day and tied_to < first):
            first, rank_day, rank_latest, opens[place] = place, day, high, 1
        rank_latest = min(rank_latest, high)
    rank: Ints = opens.cumsum() - 1
    return rank[position]
