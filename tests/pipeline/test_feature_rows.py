import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.feature_rows import RowFinder, names_in, sum_rows, written

NAMES = st.lists(st.sampled_from(["a", "b", "\0", "é", "≥", "\ud800", "12345678"]), min_size=1, max_size=5).map("".join)


def test_names_are_written_a_line_each():
    assert written(["no", "pain"], "near=") == "near=no\nnear=pain\n"
    assert names_in(written(["no", "pain"]) + written([], "far=")) == ["no", "pain"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(NAMES, unique=True), st.lists(st.lists(NAMES)))
def test_sums_are_those_of_a_dict(known, examples):
    index = {name: row for row, name in enumerate(known, 1)}
    weights = np.arange(len(index) + 1, dtype=np.float32)[:, None] ** 2
    examples = [*examples, known]
    expected = [[sum(index.get(name, 0) ** 2 for name in names)] for names in examples]
    assert sum_rows(weights, RowFinder(index), list(map(written, examples))).tolist() == expected


def test_a_name_of_two_lines_displaces_no_other():
    weights = np.arange(3, dtype=np.float32)[:, None]
    assert sum_rows(weights, RowFinder({"a\nb": 1, "c": 2}), ["a\n", "c\n"]).tolist() == [[0], [2]]


def test_no_examples_give_no_sums():
    assert sum_rows(np.zeros((2, 3), np.float32), RowFinder({"a": 1}), []).shape == (0, 3)
