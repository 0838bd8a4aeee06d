import numpy as np
import pytest

from clinseq.fst.draw import draw
from clinseq.fst.problem import Problem, TooLongError
from clinseq.fst.settings import Settings

DAYS = np.zeros((3, 2))
PROBLEM = Problem([0, 1, 1], [[0, 0], [0, 0], [1, 1]], DAYS, DAYS, [1, 1, 1], [[0, 1]], [0.9])


def bold_labels(text):
    return [line.split('"')[1].split(" / ")[0] for line in text.splitlines() if "penwidth" in line]


def test_the_profiles_machines_and_its_best_path():
    files = draw(PROBLEM, Settings(), ["attack", "MI", "stent"])
    assert sorted(files) == [f"0{note}-{name}.dot" for note in (1, 2) for name in ("M", "N", "P", "lattice")]
    assert '0 -> 1 [label="ε:escape MI / 1.00"];' in files["02-N.dot"]
    assert bold_labels(files["02-lattice.dot"]) == ["= attack:MI", "at the end:stent", "end:ε"]


def test_the_papers_machines_and_their_best_path():
    files = draw(PROBLEM, Settings("cascade"), ["attack", "MI", "stent"])
    assert sorted(files) == ["01-N.dot", "02-M.dot", "02-N.dot", "02-lattice.dot"]
    assert bold_labels(files["02-lattice.dot"]) == ["attack:MI", "ε:stent"]


def test_names_are_escaped():
    files = draw(PROBLEM, Settings("cascade"), ['5" cut\n\\N &lt;', "b", "c"])
    assert r'[label="5\" cut \\N &amp;lt;"]' in files["01-N.dot"]


def test_only_a_small_patient_is_drawn(patient):
    assert draw(Problem([], [], [], [], []), Settings(), []) == {}
    small, large = patient(0, notes=3)[0], patient(0, notes=20)[0]
    assert len(draw(small, Settings(), ["x"] * len(small.note))) == 12
    with pytest.raises(TooLongError, match="too large to draw"):
        draw(large, Settings(), ["x"] * len(large.note))
