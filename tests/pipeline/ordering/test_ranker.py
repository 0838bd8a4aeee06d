from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.ordering.ranker import rank_note
from clinseq.pipeline.records import Item, Point, Stop
from clinseq.pipeline.times.calendar import point_of


def ranked(starts, leans):
    items = [Item(str(row), (str(row),), start, Stop()) for row, start in enumerate(starts)]
    sequence = rank_note("note", items, range(len(items)), leans, [False] * len(items))
    return [int(item.id) for item in sequence.items]


def test_faint_leans_do_not_outvote_a_sure_neighbour():
    faint = dict.fromkeys(range(2, 8), 0.6)
    assert ranked([Point()] * 8, {0: {1: 0.9} | dict.fromkeys(faint, 0.1), 1: faint}) == list(range(8))


def test_a_lean_never_contradicts_the_dates():
    assert ranked([point_of("2020-01-05"), point_of("2021")], {1: {0: 1.0}}) == [0, 1]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(1, 9).flatmap(lambda count: st.permutations(range(count))))
def test_leans_that_agree_give_their_order(order):
    leans = {row: dict.fromkeys(order[place + 1 :], 0.8) for place, row in enumerate(order)}
    assert ranked([Point()] * len(order), leans) == order
