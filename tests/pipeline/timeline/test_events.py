import pytest

from clinseq.pipeline.timeline.bindings import Bindings


def about(timeline, words):
    return [event for event in timeline if any(words in passage.text.lower() for passage in event.mentions)]


def conflicts(event):
    return [(conflict.about, sorted(name.split(":")[0] for name in conflict.mentions)) for conflict in event.conflicts]


def test_notes_that_disagree_on_a_date(stages):
    notes = [("a", "2021-01-10", "Appendectomy in 2009."), ("b", "2021-05-10", "Appendectomy in 2010.")]
    [event] = about(stages(notes)[2], "appendectomy")
    assert conflicts(event) == [("date", ["a", "b"])]


def test_a_more_exact_date_is_taken_and_is_no_conflict(stages):
    notes = [("a", "2021-01-10", "Appendectomy in 2009."), ("b", "2021-05-10", "Appendectomy on 2009-04-17.")]
    [event] = about(stages(notes)[2], "appendectomy")
    assert (event.start.date, event.conflicts) == ("2009-04-17", ())


def test_one_event_with_two_sides(stages):
    notes = [("a", "2021-01-10", "Left nephrectomy in 2009."), ("b", "2021-05-10", "Right nephrectomy in 2009.")]
    both = tuple(mention.id for mention in stages(notes)[0].mentions if "nephrectomy" in mention.text)
    [event] = about(stages(notes, bindings=Bindings(together=(both,)))[2], "nephrectomy")
    assert conflicts(event) == [("side", ["a", "b"])]


def test_a_note_that_denies_what_another_states(stages):
    notes = [("a", "2021-01-10", "He had a stroke in 2015."), ("b", "2021-05-10", "No history of stroke.")]
    [event] = about(stages(notes)[2], "stroke")
    assert conflicts(event) == [("polarity", ["a", "b"])]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [("She has a fever today.", "No fever today.", "fever"), ("No history of stroke.", "Stroke today.", "stroke")],
)
def test_a_change_over_time_is_no_conflict(stages, first, second, words):
    [event] = about(stages([("a", "2021-01-10", first), ("b", "2021-05-10", second)])[2], words)
    assert event.conflicts == ()


def test_copied_text_keeps_its_first_date(stages):
    text = "She underwent an appendectomy yesterday and is recovering well on the ward."
    [event] = about(stages([(f"n{day}", f"2021-03-{day}", text) for day in (11, 12, 13)])[2], "appendectomy")
    assert [passage.copied for passage in event.mentions] == [False, True, True]
    assert (event.start.date, event.conflicts) == ("2021-03-10", ())


def test_copies_add_no_weight_to_a_date(stages):
    copied = "She tells me that she had an appendectomy in 2009 while living abroad."
    independent = [("n7", "2021-07-15", "Appendectomy in 2010."), ("n8", "2021-08-15", "Had an appendectomy in 2010.")]

    def start(times):
        notes = [(f"n{month}", f"2021-0{month}-15", copied) for month in range(1, times + 1)]
        [event] = about(stages(notes + independent)[2], "appendectomy")
        return event.start

    once, five_times = start(1), start(5)
    assert (five_times.date, five_times.evidence) == (once.date, once.evidence)
    assert five_times.confidence == pytest.approx(once.confidence, abs=0.02)


def test_drugs_started_together_share_a_rank(stages):
    _, scored, timeline = stages([("a", "2021-03-14", "Started aspirin and atorvastatin today.")])
    first, second = (endpoint.rank for endpoint in scored.sequences[0].endpoints if endpoint.edge == "start")
    assert first == second
    assert [event.rank for event in timeline] == [timeline[0].rank] * 2


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("She had a left knee replacement in 2018.", "left knee replacement"),
        ("S/P LEFT KNEE REPLACEMENT IN 2018.", "left knee replacement"),
        ("She has right shoulder pain.", "right shoulder pain"),
        ("PMH: HTN.", "hypertension"),
    ],
)
def test_labels(stages, text, label):
    assert [event.label for event in stages([("a", "2021-03-14", text)])[2]] == [label]
