import re

import pytest

from clinseq.pipeline.records import Patient, Sentence, SourceNote, Span
from clinseq.pipeline.times.note_dates import date_notes
from clinseq.pipeline.times.phrases import find_phrases
from clinseq.pipeline.times.resolve import resolve_times

WARD = "Progress note\nAdmitted: 3/10/2021\nDate: 3/17/2021\n\n"
CLINIC = "Clinic note\nDate: 3/17/2021\n\n"
SUMMARY = "Discharge summary\nAdmitted: 3/8/2021   Discharged: 3/17/2021\n\n"


def value_of(words, *texts, order="mdy"):
    """The value of the last such words in the last note."""
    dated = date_notes(Patient("p", tuple(SourceNote(str(place), text) for place, text in enumerate(texts))), order)
    sentences = [
        Sentence(note.id, *found.span(), "none", [], [])
        for note in dated.notes
        for found in re.finditer(r"[^.\n]+", note.text)
    ]
    operations = [
        Span(note.id, *found.span())
        for note in dated.notes
        for found in re.finditer("CABG|ectomy|plasty|amputation|Extubated", note.text)
    ]
    times = resolve_times(dated, {note.id: find_phrases(note.text) for note in dated.notes}, sentences, operations)
    return [time.value for time in times if time.text == words][-1]


@pytest.mark.parametrize(
    ("text", "words", "value"),
    [
        (WARD + "Copied from 3/12:\nCultures sent yesterday.", "yesterday", "2021-03-11"),
        (WARD + "Copied from 3/12:\nStable.\nToday: drain out yesterday.", "yesterday", "2021-03-16"),
        (WARD + "Copied from 3/12: Stable.\n\nDrain out yesterday.", "yesterday", "2021-03-16"),
        (WARD + "Interval (carried from 3-12): Arrived yesterday.", "yesterday", "2021-03-11"),
        (WARD + "Pasted from Monday's entry: Fell yesterday.", "yesterday", "2021-03-14"),
        (WARD + "Tube out this morning. [copied from 3/13]", "this morning", "2021-03-13"),
        (WARD + "Fell yesterday. (above carried from admission note)", "yesterday", "2021-03-09"),
        (WARD + "Summary (carried forward): Brought in for a fall yesterday.", "yesterday", "2021-03-09"),
        (WARD + "Summary (carried forward): Drain placed yesterday.", "yesterday", None),
        (WARD + "Summary (carried forward): Drain placed on 3/12.", "3/12", "2021-03-12"),
        (WARD + "He was carried from the car yesterday.", "yesterday", "2021-03-16"),
        (CLINIC + 'The old summary says "first dose today".', "today", None),
        (CLINIC + 'She says "it is worse today".', "today", "2021-03-17"),
        (CLINIC + "Shingles on 1/9/2021, treated that Monday.", "Monday", "2021-01-11"),
        (CLINIC + "Stented on 1/4/2021. Imaged the following Monday.", "Monday", "2021-01-11"),
        (CLINIC + "Fell on 1/4/2021, unwell since the previous Thursday.", "Thursday", "2020-12-31"),
        (CLINIC + "She was in hospital last year and left on the Saturday.", "Saturday", None),
        (
            CLINIC + "Seen on 1/4/2021, treated two weeks later to the day.",
            "two weeks later to the day",
            "2021-01-18",
        ),
        (CLINIC + "I recommend surgery on Friday.", "Friday", "2021-03-19"),
        (CLINIC + "Seen in May 2019 and treated from June to November.", "November", "2019-11"),
        (SUMMARY + "He had bled since the Saturday.", "Saturday", "2021-03-06"),
        (SUMMARY + "The line could not be placed until Sunday.", "Sunday", "2021-03-14"),
        (SUMMARY + "He was low overnight and was treated the next morning.", "overnight", None),
        (SUMMARY + "He was low overnight and was treated the next morning.", "next morning", "2021-03-09"),
        (SUMMARY + "Tube out on hospital day 4.\n\nBy the following day he was well.", "following day", "2021-03-12"),
        (SUMMARY + "Angioplasty on 3/9. Toe amputation on 3/10. Walked on POD 3.", "POD 3", "2021-03-13"),
        ("Discharge summary\nDischarged: 3/17/2021  Length of stay: 8 days\n\nEcho on HD 3.", "HD 3", "2021-03-11"),
        (WARD + "POD 6 flap / POD 4 washout", "POD 4", "2021-03-17"),
        (WARD + "Day 5 after omental patch. Febrile on day 2.", "day 2", "2021-03-14"),
    ],
)
def test_anchor(text, words, value):
    assert value_of(words, text) == value


def test_summary_counts_from_the_first_operation_though_only_the_second_has_a_note():
    reoperation = "Operative note\nDate of surgery: 3/10/2021\n\nChest reopened."
    summary = SUMMARY + "CABG on 3/9.\nPOD 1: Bled. Extubated that evening.\nPOD 3: Drains out."
    assert value_of("POD 3", reoperation, summary) == "2021-03-12"


def test_a_later_story_does_not_count_from_an_old_operation():
    operation = "Operative note\nDate of surgery: 3/10/2020\n\nColectomy."
    assert value_of("POD 3", operation, CLINIC + "Hurt on 3/1/2021 and sutured. Scanned on POD 3.") is None


def test_on_makes_a_day_where_the_day_comes_first():
    assert value_of("March 15", "Clinic note\nDate: 17/3/2021\n\nI rang her on March 15.", order="dmy") == "2021-03-15"
