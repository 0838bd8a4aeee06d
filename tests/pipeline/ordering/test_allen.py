import pytest

from clinseq.pipeline.ordering.allen import allen_relation
from clinseq.pipeline.records import Event


def event(rank, stop_rank):
    return Event(id="e", label="", type="problem", concept="", rank=rank, stop_rank=stop_rank, mentions=())


@pytest.mark.parametrize(
    ("a", "b", "relation", "inverse"),
    [
        ((1, 2), (3, 4), "before", "after"),
        ((1, 2), (2, 3), "meets", "met_by"),
        ((1, 3), (2, 4), "overlaps", "overlapped_by"),
        ((1, 2), (1, 3), "starts", "started_by"),
        ((2, 3), (1, 4), "during", "contains"),
        ((2, 3), (1, 3), "finishes", "finished_by"),
        ((1, 2), (1, 2), "equals", "equals"),
        # Instants.
        ((1, 1), (1, 1), "equals", "equals"),
        ((1, 1), (1, 2), "starts", "started_by"),
        ((2, 2), (1, 2), "finishes", "finished_by"),
        # Unknown stops.
        ((2, 3), (1, None), "during", "contains"),
        ((2, None), (1, None), "finishes", "finished_by"),
        ((0, 0), (1, None), "before", "after"),
    ],
)
def test_all_thirteen_relations(a, b, relation, inverse):
    assert allen_relation(event(*a), event(*b)) == relation
    assert allen_relation(event(*b), event(*a)) == inverse
