import pytest
from threadpoolctl import threadpool_limits

from clinseq.pipeline.pairs.likeness import Name, meanings_and_names
from clinseq.pipeline.training.likeness import LikenessSchedule, fit_likeness
from clinseq.pipeline.vocabulary.terms import load_vocabulary


def problem(text):
    return Name(text, load_vocabulary().lookup(text, "problem").concept, "problem")


@pytest.fixture(scope="module")
def likeness():
    local_words = [[problem("zorbitis"), problem("quux flare")], [problem("blip disease"), problem("wibbles")]]
    with threadpool_limits(1):
        model = fit_likeness([local_words] * 10, load_vocabulary(), 0, LikenessSchedule())

    def between(one, other):
        a, b = meanings_and_names([problem(one), problem(other)], model, load_vocabulary())[1]
        return a @ b

    return between


def test_a_hospitals_own_names_for_one_event_are_learned(likeness):
    assert likeness("zorbitis", "quux flare") > likeness("zorbitis", "wibbles") + 0.2


def test_a_finding_lies_nearer_its_disease_than_a_disease_of_the_same_organ(likeness):
    assert likeness("pneumonia", "consolidation") > likeness("pneumonia", "pneumothorax") + 0.1
