from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq import query
from clinseq.pipeline.corrections.actions import Quote, Reject
from clinseq.pipeline.corrections.files import store_corrections
from clinseq.pipeline.query.windows import Days, goes_on_in, starts_in, window_of
from clinseq.pipeline.records import Conflict, Point, PossiblySame, Stop
from clinseq.pipeline.store import write_timeline

HALF_YEAR = {"as_of": "2022-02-21", "within": "180d"}


def ended(day):
    return Stop(day, day, day, status="ended")


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2021-08-25", "yes"),
        ("2021-08-24", "no"),
        ("2022-02-21", "yes"),
        ("2022-02-22", "no"),
        ("2021-09", "yes"),
        ("2021-08", "possible"),
        ("2021", "possible"),
        (Point("2021-09", "2021-08-15", "2021-10-15"), "possible"),
        (Point(latest="2021-12-01"), "possible"),
        (Point(latest="2021-08-24"), "no"),
        (Point(), "possible"),
        (Point("2021-09", confidence=0.46), "possible"),
    ],
)
def test_the_window_tests_the_start(patient, ask, start, expected):
    patient.event("Had an [MI].", start)
    assert ask("MI", **HALF_YEAR) == expected


@pytest.mark.parametrize(
    ("start", "stop", "expected"),
    [
        ("2015", Stop(earliest="2021-12-01", status="ongoing"), "yes"),
        ("2015", Stop(earliest="2020-12-01", status="ongoing"), "possible"),
        ("2015", Stop(), "possible"),
        ("2021-10", Stop(), "yes"),
        ("2015", ended("2021-08-25"), "yes"),
        ("2015", ended("2021-08-24"), "no"),
        ("2015", Stop(None, "2015-01-01", "2021-12-01", status="ended"), "possible"),
        ("2022-03", Stop(earliest="2022-06-01", status="ongoing"), "no"),
        (None, Stop(earliest="2022-06-01", status="ongoing"), "possible"),
    ],
)
def test_active(patient, ask, start, stop, expected):
    patient.event("Takes [warfarin].", start, stop=stop)
    assert ask("warfarin", active=True, **HALF_YEAR) == expected


def test_a_planned_stop_does_not_vouch_for_the_days_before_it(patient, ask):
    patient.event("[Ticagrelor] for a year.", "2022-05-20", stop=ended("2023-05-20"))
    answers = [ask("ticagrelor", active=True, as_of=day) for day in ("2022-06-01", "2023-01-01", "2023-06-01")]
    assert answers == ["yes", "possible", "no"]


def test_window_lengths():
    day = date(2024, 3, 31)
    firsts = [window_of(day, length, False).first for length in ("0d", "2w", "1m", "1 year", None)]
    assert firsts == ["2024-03-31", "2024-03-17", "2024-02-29", "2023-03-31", "0001-01-01"]
    assert window_of(day, None, True) == Days("2024-03-31", "2024-03-31")


RANGES = st.lists(st.integers(0, 8), min_size=2, max_size=2).map(sorted)


@settings(derandomize=True, deadline=None)
@given(RANGES, RANGES, RANGES)
def test_a_certain_outcome_holds_for_every_date_within_the_bounds(start, stop, window):
    def days(pair):
        return [(date(2020, 1, 1) + timedelta(number)).isoformat() for number in pair]

    starts, stops = range(start[0], start[1] + 1), range(stop[0], stop[1] + 1)
    begins = {window[0] <= day <= window[1] for day in starts}
    assert starts_in(Days(*days(start)), Days(*days(window))) == (begins.pop() if len(begins) == 1 else None)
    outcome = goes_on_in(Days(*days(start)), Stop(None, *days(stop), status="ended"), Days(*days(window)))
    truths = {first <= window[1] and last >= window[0] for first in starts for last in stops if first <= last}
    assert outcome is None or truths <= {outcome}


@pytest.mark.parametrize(("other_date", "expected"), [("2019", "possible"), ("2021-12", "yes")])
def test_dates_in_conflict_must_all_lie_in_the_window(patient, ask, other_date, expected):
    other = patient.mention("An [MI] back then.", start=other_date)
    patient.event("Had an [MI].", "2021-10", also=[other], conflicts=(Conflict("date", ("m1",)),))
    assert ask("MI", **HALF_YEAR) == expected
    assert (ask("MI"), ask("MI", at_least=2)) == ("yes", "possible")


def test_an_event_dated_by_its_note_may_be_an_old_one_retold(patient, ask):
    patient.event("Had an [MI].", "2015")
    patient.event("[MI].", Point("2021-10-01", basis="note_date"), possibly_same=(PossiblySame("e1", 0.4),))
    assert ask("MI", **HALF_YEAR) == "possible"


@pytest.mark.parametrize(
    "doubt", [{"modality": "hedged"}, {"confidence": 0.6}, {"conflicts": (Conflict("polarity", ()),)}]
)
def test_a_doubted_event_is_possible(patient, ask, doubt):
    patient.event("[Pneumonia].", **doubt)
    assert ask("pneumonia") == "possible"


def test_a_certain_event_of_a_suspected_kind(patient, ask):
    patient.event("Had an [MI].", also=[patient.mention("Possibly a [STEMI].", modality="hedged")])
    assert (ask("MI"), ask("STEMI")) == ("yes", "possible")


def test_sides_in_conflict(patient, ask):
    patient.event("Right [knee replacement].", conflicts=(Conflict("side", ()),))
    assert ask("left knee replacement") == ask("right knee replacement") == "possible"


@pytest.mark.parametrize(
    ("day", "expected"), [("2022-06-03", "no"), ("2022-05-30", "possible"), ("2023-06-03", "possible")]
)
def test_a_suspicion_is_ruled_out_by_a_denial_soon_after(patient, ask, day, expected):
    patient.event("Possible [pulmonary embolism].", modality="hedged")
    patient.mention("No [pulmonary embolism].", day, excluded="negated")
    assert ask("pulmonary embolism") == expected


def test_a_denial_says_nothing_of_later_years(patient, ask):
    patient.mention("No [MI].", "2015-01-01", excluded="negated")
    assert (ask("MI"), ask("MI", **HALF_YEAR)) == ("no", "not_documented")


def test_a_rejected_denial_denies_nothing(patient):
    patient.mention("No [MI].", excluded="negated")
    folder = patient.write()
    store_corrections(folder, [Reject("ann", (Quote("2022-06-01.txt", 3, 5, "MI"),))])
    write_timeline(folder, [])
    assert [(each.answer, each.reason) for each in query(folder, "MI")] == [
        ("not_documented", "only rejected by a reviewer")
    ]


def test_counting(patient, ask):
    for start in ("2021-01-05", "2021-09-01", "2021-12-01"):
        patient.event("[Admitted].", start)
    assert [ask("admission", at_least=count) for count in (3, 4)] == ["yes", "no"]
    assert [ask("admission", at_least=count, **HALF_YEAR) for count in (2, 3)] == ["yes", "no"]


@pytest.mark.parametrize(("confidence", "expected"), [(0.9, "yes"), (0.6, "possible")])
def test_firm_dates_far_apart_outweigh_a_likeness(patient, ask, confidence, expected):
    spring, autumn = (Point(day, day, day, "stated", confidence=confidence) for day in ("2021-03-01", "2021-10-01"))
    patient.event("[Admitted].", spring, possibly_same=(PossiblySame("e2", 0.3),))
    patient.event("[Admitted].", autumn)
    assert ask("admission", at_least=2) == expected


def test_events_that_may_be_one_count_once(patient, ask):
    patient.event("[Admitted].", "2021-09-01", possibly_same=(PossiblySame("e2", 0.3),))
    patient.event("[Admitted].", "2021-10-01")
    assert ask("admission", at_least=2) == "possible"
    patient.event("[Admitted].", "2021-12-01")
    assert [ask("admission", at_least=count) for count in (2, 3)] == ["yes", "possible"]


@pytest.mark.parametrize(
    ("term", "first", "second", "expected"),
    [
        ("admission", ("[Admitted].", "2021-09-01"), ("[ICU stay].", "2021-09-03"), "possible"),
        ("admission", ("[Admitted].", "2021-09-01"), ("[ICU stay].", "2021-09-12"), "yes"),
        ("MI", ("[MI].", "2021-09-01"), ("Old [MI].", None), "possible"),
        ("diabetes", ("[Diabetes].", "2015"), ("[Type 2 diabetes].", "2022"), "possible"),
        ("knee replacement", ("Left [TKA].", None), ("Right [TKA].", None), "yes"),
        ("antibiotic", ("[Ceftriaxone].", "2021-09-01"), ("[Azithromycin].", "2021-09-01"), "yes"),
    ],
)
def test_two_events_must_be_shown_to_differ(patient, ask, term, first, second, expected):
    patient.event(*first, stop=ended("2021-09-09"))
    patient.event(*second)
    assert ask(term, at_least=2) == expected


@pytest.mark.parametrize(
    ("start", "day", "before", "after"),
    [
        ("2020", "2022-06-01", "yes", "no"),
        ("2021-03", "2022-06-01", "possible", "possible"),
        (None, "2022-06-01", "possible", "possible"),
        (None, "2021-01-01", "yes", "no"),
        ("2021-03-14", "2022-06-01", "yes", "no"),
        ("2021-03-14", "2022-07-01", "possible", "possible"),
    ],
)
def test_order(patient, ask, start, day, before, after):
    patient.event("A [stroke].", start, day)
    patient.event("[CABG].", "2021-03-14")
    assert (ask("stroke", before="CABG"), ask("stroke", after="CABG")) == (before, after)


def test_order_needs_another_event_that_is_certain(patient, ask):
    patient.event("A [stroke].", "2020")
    assert (ask("stroke", before="CABG"), ask("stroke", before="stroke")) == ("not_documented", "no")
    patient.event("Possible [MI].", "2021", modality="hedged")
    assert ask("stroke", before="MI") == "possible"
