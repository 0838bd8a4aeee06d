import numpy as np

from clinseq.pipeline.maxent import softmax
from clinseq.pipeline.training.fitting import Choices, Schedule, fit

SCHEDULE = Schedule(rate=0.02)
CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]
XOR = np.array([[a == b, a != b] for a, b in CORNERS])


def test_xor_is_learned_from_named_features():
    names = [[f"a={a}", f"b={b}"] for a, b in CORNERS]
    model = fit(Choices(np.tile(XOR, (8, 1)), [0, 0], names * 8), SCHEDULE, seed=0)
    assert softmax(model.scores(model.weigh(names)))[XOR].min() > 0.9


def test_xor_is_learned_from_numbers():
    numbers = np.array(CORNERS, np.float32)
    model = fit(Choices(np.tile(XOR, (8, 1)), [0, 0], numbers=np.tile(numbers, (8, 1))), SCHEDULE, seed=0)
    assert softmax(model.numeric_scores(numbers))[XOR].min() > 0.9


def test_probabilities_follow_the_counts_and_unlabelled_examples_teach_nothing():
    right = np.array([[True, False]] * 30 + [[False, True]] * 10 + [[True, True]] * 40)
    model = fit(Choices(right, [0, 0], [["same"]] * 80), SCHEDULE, seed=0)
    assert abs(softmax(model.scores(model.weigh([["same"]])))[0, 0] - 0.75) < 0.05


def test_an_example_may_choose_among_its_rows():
    names = [["far"], ["near"], ["near"], ["far"], ["far"]] * 4
    right = np.array([[row == ["near"]] for row in names])
    model = fit(Choices(right, [0], names, rows_of_example=np.array([2, 3] * 4)), SCHEDULE, seed=0)
    assert softmax(model.scores(model.weigh([["near"], ["far"]])).T)[0, 0] > 0.9
