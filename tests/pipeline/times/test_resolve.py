import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.records import Patient, Sentence, SourceNote, Span
from clinseq.pipeline.times.note_dates import date_notes
from clinseq.pipeline.times.phrases import PATTERNS, find_phrases
from clinseq.pipeline.times.resolve import resolve_times


def resolved(*notes, order="mdy", birth="1960-04-01", copied_from=None):
    sources = tuple(SourceNote(str(number), text, day) for number, (day, text) in enumerate(notes))
    dated = date_notes(Patient("p", sources, birth), order)
    sentences = [
        Sentence(note.id, *found.span(), "none", [], [], copied_from if note.id == "1" else None)
        for note in dated.notes
        for found in re.finditer(r"[^.]+", note.text)
    ]
    operations = [
        Span(note.id, *each.span()) for note in dated.notes for each in re.finditer("ectomy|drain", note.text)
    ]
    return resolve_times(dated, {note.id: find_phrases(note.text) for note in dated.notes}, sentences, operations)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Fever began three days ago, cough x 5 days.", ["2021-03-14", "P5D"]),
        ("Syncope on Monday; will see her on Friday.", ["2021-03-15", "2021-03-19"]),
        ("Echo on 12/28. Hernia repair in November.", ["2020-12-28", "2020-11"]),
        ("MRI is scheduled for 6/2.", ["2021-06-02"]),
        ("It will be discussed on March 19.", ["2021-03-19"]),
        ("CABG 2015, hernia '98.", ["2015", "1998"]),
        ("Febrile March 3-5, 2019. Smoked 2015-2018.", ["2019-03-03", "2019-03-05", "2015", "2018"]),
        ("Shingles last month, cataract two years ago.", ["2021-02", "2019"]),
        (
            "Stroke on June 2, 2019. Four days later a fit, and the next day another.",
            ["2019-06-02", "2019-06-06", "2019-06-07"],
        ),
        ("Fell on the thirtieth of june nineteen ninety eight and in may twenty oh five.", ["1998-06-30", "2005-05"]),
        ("Sore since the fourth of march.", ["2021-03-04"]),
        ("You will recall her stay in January.", ["2021-01"]),
        ("The course ended as planned in December. The drug had to be stopped in July.", ["2020-12", "2020-07"]),
        ("It will have to be stopped in July.", ["2021-07"]),
        ("A lump in 2016, excised that June. Well by Christmas of that year.", ["2016", "2016-06", "2016-12"]),
        ("A fall in 2016. Pain that summer, and a scan in May of that year.", ["2016", "2016", "2016-05"]),
        ("Hurt on October 21, 2018, with a stay from November 3 to 6.", ["2018-10-21", "2018-11-03", "2018-11-06"]),
        ("Hurt on December 21, 2018. Home on January 4.", ["2018-12-21", "2019-01-04"]),
        ("Hurt on December 21, 2018.\n\nSeen on January 4.", ["2018-12-21", "2021-01-04"]),
        ("Hurt on February 3, 2018. She works. She walks. Seen on March 4.", ["2018-02-03", "2021-03-04"]),
        ("Hurt in June 2018. Seen on March 4.", ["2018-06", "2021-03-04"]),
        ("Hurt in February 2018, and again in March last year.", ["2018-02", "2020-03"]),
        ("An amylase of over 2000. CK peaked around 1950. Mixed in 2000 ml, then 2000-2500 ml.", []),
        ("Amylase was high in 2000. In 2019 L knee pain.", ["2000", "2019"]),
        ("Log\n1830 Settled\n2010 Awake", []),
        ("Problems\n2004 Eczema\n2010 Asthma", ["2004", "2010"]),
        (
            "Fell on Labor Day, on Thanksgiving and the day after Thanksgiving.",
            ["2020-09-07", "2020-11-26", "2020-11-27"],
        ),
        ("Fell a week ago, and 3 weeks ago.", ["2021-03", "2021-02"]),
        ("Two days later he fell.", [None]),
        ("Colectomy on 3/4/2021. A drain on 3/6/2021. Ileus on POD 3.", ["2021-03-04", "2021-03-06", "2021-03-07"]),
        ("Mumps at age 12, asthma as a child.", ["1972", None]),
        ("Fell last summer and at Thanksgiving.", ["2020", "2020-11"]),
        ("Echo a week ago today, transplant a year ago today.", ["2021-03-10", "2020-03-17"]),
        ("Started today, to finish on 24 March.", ["2021-03-17", "2021-03-24"]),
        ("Started prednisolone, last dose 3/22.", ["2021-03-22"]),
        ("Consented for repair on Friday. For theatre on Saturday.", ["2021-03-19", "2021-03-20"]),
        ("We plan covered stent in July.", ["2021-07"]),
        ("Well. " * 120 + "Scans in July. Booster in the summer.", ["2021-07", "2021"]),
        ("Was hospitalized through 6/17.", ["2020-06-17"]),
        ("Addendum 3/19: called her.", ["2021-03-19"]),
        ("She had a biopsy on Wednesday.", ["2021-03-10"]),
        ("Ill on Monday of last week, last Fri and Thursday the 4th.", ["2021-03-08", "2021-03-12", "2021-03-04"]),
        ("Home on February 26 of last year. Ill on the Fourth of July in 2018.", ["2020-02-26", "2018-07-04"]),
        ("A lump in November 2011, a fit the following May.", ["2011-11", "2012-05"]),
        ("Stent in July 2019, after a scan the month before.", ["2019-07", "2019-06"]),
        ("History\n1. Feb 2019: melanoma\n2. Apr 2019: relapse in May\n3. Gout", ["2019-02", "2019-04", "2019-05"]),
        ("History\n2003 Diabetes\n2/18 AKI\n8/19 Amputation", ["2003", "2018-02", "2019-08"]),
        ("History\n2006 L knee scope, CVA 2019 per patient", ["2006", "2019"]),
        ("Washout 1/10, then fixation 1/15.", ["2021-01-10", "2021-01-15"]),
        ("GCS on waking was 8/15. Activity index 11/24. Born at 29 2/7.", []),
        ("Tonsillectomy age 9, migraine since she was 16.", ["1969", "1976"]),
        ("A drain on 3/2/2021. Colectomy on 3/4/2021. Ileus on POD 3.", ["2021-03-02", "2021-03-04", "2021-03-07"]),
        ("Colectomy on 3/4/2021. Ileus on day 3.", ["2021-03-04", "2021-03-07"]),
        ("In from 28 December to 3 January 2021.", ["2020-12-28", "2021-01-03"]),
        ("In 12/28 - 1/3/21.", ["2020-12-28", "2021-01-03"]),
        ("Colectomy on 3/4/2021. Fever on day 0.", ["2021-03-04", "2021-03-04"]),
        ("Take it twice daily at 8 pm for 3/52.", ["PT12H", "T20:00", "P3W"]),
    ],
)
def test_values(text, values):
    assert [time.value for time in resolved(("2021-03-17", text))] == values


def test_each_entry_of_a_printout_counts_from_its_own_day():
    text = "02-Feb-2021 Fell yesterday.\n14-Mar-2021 Walked yesterday."
    assert [time.value for time in resolved((None, text))] == ["2021-02-02", "2021-02-01", "2021-03-14", "2021-03-13"]


@pytest.mark.parametrize(
    ("text", "value"), [("Headache 2/7", "P2D"), ("Headache on 2/7", "2023-07-02"), ("Admitted 2/7", "2023-07-02")]
)
def test_sevenths_after_a_complaint_are_days(text, value):
    assert [time.value for time in resolved(("2023-08-01", text), order="dmy")] == [value]


@pytest.mark.parametrize(
    ("story", "value"),
    [
        ("A stent in June 2019. Now chest pain. Scoped the next morning.", "2021-03-11"),
        ("A stent on June 3, 2019.\n\nScoped the same day.", "2021-03-10"),
        ("Bled on 3/14, as in June 2019. Scoped the next morning.", "2021-03-15"),
        ("- Fed on 3/14\n- Drip down the same day", "2021-03-14"),
        ("Home on 3/3. Back a week later. Scoped the same day.", "2021-03"),
        ("A stent in June 2019 and home the next morning.", "2019-06"),
    ],
)
def test_the_next_morning_in_a_summary(story, value):
    assert resolved((None, f"Admitted: 03/10/2021\nDischarged: 03/18/2021\n\n{story}"))[-1].value == value


def test_a_stay():
    text = "Admission date: 03/10/2021\nDischarge date: 03/18/2021\n\nIll two days before admission. Scoped on HD 3."
    assert [(time.value, time.role, time.basis) for time in resolved((None, text))] == [
        ("2021-03-10", "admitted", "stated"),
        ("2021-03-18", "discharged", "stated"),
        ("2021-03-08", None, "computed"),
        ("2021-03-12", None, "computed"),
    ]


def test_an_earlier_count_of_days_dates_the_operation():
    assert resolved(("2021-03-17", "POD 3, well."), ("2021-03-20", "Fever on POD 5."))[-1].value == "2021-03-19"


@pytest.mark.parametrize(
    ("story", "value"),
    [
        ("Came in for resection. Ileus on POD 3.", "2021-03-13"),
        ("Colectomy on 2/20/2021. Ileus on POD 3.", "2021-02-23"),
        ("Readmitted after an ileus on POD 3.", "2021-02-23"),
    ],
)
def test_a_summary_counts_from_the_admission_unless_it_tells_of_an_earlier_operation(story, value):
    summary = f"Admitted: 03/10/2021\nDischarged: 03/18/2021\n\n{story}"
    assert resolved(("2021-02-20", "Operative report"), (None, summary))[-1].value == value


def test_a_day_that_is_over_counts_from_the_operation_before():
    notes = ("2021-03-10", "Operative report"), ("2021-03-17", "Operative report\n\nShe had a fever on POD 4.")
    assert resolved(*notes)[-1].value == "2021-03-14"


def test_an_older_operation_in_a_history_is_not_handed_on():
    second = "Operative report\n\nShe had an appendectomy on 1/20/2021."
    notes = ("2021-01-20", "Operative report"), ("2021-03-10", second), ("2021-03-17", "Fever on POD 2.")
    assert resolved(*notes)[-1].value == "2021-03-12"


def test_copied_words_keep_their_first_day():
    notes = ("2021-03-17", "Fell yesterday."), ("2021-03-20", "Fell yesterday.")
    assert [time.value for time in resolved(*notes, copied_from=Span("0", 0, 14))] == ["2021-03-16", "2021-03-16"]


def test_day_first_shorthand():
    times = resolved(("2021-03-17", "Cough 5/7. Seen on 4/12. Stent Nov 19."), order="dmy")
    assert [time.value for time in times] == ["P5D", "2020-12-04", "2019-11"]


def test_an_age_without_a_birth_date_counts_from_the_present_age():
    (time,) = resolved(("2021-03-17", "A 40-year-old with mumps at age 12."), birth=None)
    assert (time.value, time.earliest, time.latest) == ("1993", "1992-03-18", "1994-03-16")


def test_an_undated_note_keeps_only_stated_dates():
    assert [time.value for time in resolved((None, "Nausea since yesterday. Hernia in 2004."))] == [None, "2004"]


EXAMPLES = [re.sub(r"[\[\]]", "", pattern.example) for pattern in PATTERNS]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dates().map(str), st.lists(st.sampled_from(EXAMPLES), max_size=8), st.sampled_from(["mdy", "dmy"]))
def test_a_value_lies_within_its_bounds(day, examples, order):
    for time in resolved(("20" + day[2:], ", ".join(examples)), order=order):
        if time.type == "DATE" and time.value:
            size = len(time.value)
            assert time.earliest <= time.latest
            assert time.earliest[:size] <= time.value <= time.latest[:size]
