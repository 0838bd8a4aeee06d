import numpy as np
import pytest

from clinseq.fst.bounds import event_bounds
from clinseq.fst.problem import Problem

INF, NAN = np.inf, np.nan
ZEROS = [[0, 0]] * 3
VALID = {"note": [0, 1, 2], "rank": ZEROS, "earliest": ZEROS, "latest": ZEROS, "trust": [1, 1, 1]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"corefer_pairs": [[0, 1]], "corefer": [NAN]}, "corefer holds NaN"),
        ({"order_pairs": [[0, 2]], "order": [[NAN, 0, 0]]}, "order holds NaN"),
        ({"trust": [1, NAN, 1]}, "trust holds NaN"),
        ({"corefer_pairs": [[0, 1]], "corefer": [1.5]}, "outside 0 to 1"),
        ({"corefer_pairs": [[0, 3]], "corefer": [1]}, "does not exist"),
        ({"corefer_pairs": [[0, 1]]}, "corefer has shape"),
        ({"note": [1, 0, 2]}, "grouped by note"),
        ({"rank": [[1, 0]] * 3}, "before its start"),
        ({"earliest": [[1, 1]] * 3}, "no day between"),
        ({"together": [[0, 1], [1, 2]], "apart": [[2, 0]]}, "both together and apart"),
    ],
)
def test_nonsense_is_refused(fields, message):
    with pytest.raises(ValueError, match=message):
        Problem(**VALID | fields)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ([(1, 31, 0.9), (5, 5, 0.5)], (5, 5)),
        ([(1, 31, 0.9), (5, 5, 0.5), (20, 20, 0.6)], (20, 20)),
        ([(1, 31, 0.9), (40, 40, 0.8)], (1, 31)),
        ([(-INF, 3, 1.0), (5, 5, 0.1)], (5, 5)),
        ([(-INF, 10, 0.2), (1, 31, 0.9)], (1, 10)),
        ([(-INF, 10, 0.9), (-INF, 7, 0.2)], (-INF, 7)),
    ],
)
def test_an_event_is_bounded_by_its_most_trusted_date_and_those_that_agree(members, expected):
    low, high, trust = np.array(members).T
    problem = Problem(np.arange(len(low)), [[0, INF]] * len(low), np.c_[low, low], np.c_[high, high], trust)
    earliest, latest = event_bounds(problem, np.zeros(len(low), int))
    assert (earliest[0, 0], latest[0, 0]) == expected
