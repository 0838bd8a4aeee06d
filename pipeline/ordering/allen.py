"""Allen's thirteen relations between two events, from the ranks of their endpoints."""

from math import inf

from clinseq.pipeline.records import Event

# By how the starts compare and how the stops compare, for events that overlap.
_OVERLAPPING = {
    (-1, -1): "overlaps",
    (-1, 0): "finished_by",
    (-1, 1): "contains",
    (0, -1): "starts",
    (0, 0): "equals",
    (0, 1): "started_by",
    (1, -1): "during",
    (1, 0): "finishes",
    (1, 1): "overlapped_by",
}


def _compare(left: float, right: float) -> int:
    return (left > right) - (left < right)


def allen_relation(a: Event, b: Event) -> str:
    """How a stands to b. An unknown stop is +∞, so two events that both go on finish together."""
    a_stop, b_stop = (inf if event.stop_rank is None else event.stop_rank for event in (a, b))
    if a_stop < b.rank:
        return "before"
    if b_stop < a.rank:
        return "after"
    if a.rank < a_stop == b.rank < b_stop:
        return "meets"
    if b.rank < b_stop == a.rank < a_stop:
        return "met_by"
    return _OVERLAPPING[_compare(a.rank, b.rank), _compare(a_stop, b_stop)]
