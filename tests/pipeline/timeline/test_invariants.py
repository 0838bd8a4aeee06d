"""What holds of every timeline, whatever the weights."""

from collections import Counter
from datetime import date
from itertools import permutations
from typing import get_args

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from clinseq.fst.settings import Method

SENTENCES = [
    "She had a myocardial infarction {}.",
    "Left knee replacement {}.",
    "Right knee replacement was done {}.",
    "Started warfarin {}.",
    "Warfarin was stopped {}.",
    "Admitted {} with pneumonia, treated with ceftriaxone for 5 days.",
    "The pneumonia resolved {}.",
    "CT of the chest {} showed a lung nodule.",
    "Fever began {}, followed by cough and then syncope.",
    "Took prednisone from March 2020 until it was stopped {}.",
    "PMH: hypertension, diabetes, heart attack {}.",
    "Denies fever. Her mother had a stroke {}.",
    "Colonoscopy is planned. Possible gout {}.",
]
DAYS = st.dates(date(2019, 1, 1), date(2021, 12, 31))
TIMES = st.one_of(
    st.sampled_from(["", "today", "yesterday", "3 days ago", "last year", "two weeks later", "in March", "years ago"]),
    st.builds(date.strftime, DAYS, st.sampled_from(["on %Y-%m-%d", "in %B %Y", "in %Y", "before %B %Y"])),
)
TEXTS = st.lists(st.builds(str.format, st.sampled_from(SENTENCES), TIMES), min_size=2, max_size=4).map(" ".join)
NOTE_DAYS = st.one_of(DAYS.map(str), DAYS.map(str), st.sampled_from(["2021-06-01", None]))
PATIENTS = st.lists(st.tuples(NOTE_DAYS, TEXTS), min_size=1, max_size=4).map(
    lambda notes: [(f"n{number}", day, text) for number, (day, text) in enumerate(notes)]
)
# Shrinking would run the whole pipeline hundreds of times, and the patients are small already.
QUICK = settings(derandomize=True, deadline=None, max_examples=20, phases=[Phase.generate])


def surely_before(a, b):
    return a.latest is not None and b.earliest is not None and a.latest < b.earliest


def assert_order_follows_bounds(ranked):
    for (rank, point), (other_rank, other) in permutations(ranked, 2):
        assert not surely_before(point, other) or rank < other_rank


@pytest.mark.parametrize("method", get_args(Method))
@QUICK
@given(notes=PATIENTS)
def test_a_timeline_is_consistent(stages, method, notes):
    extraction, _, timeline = stages(notes, method)
    assert [event.rank for event in timeline] == sorted(event.rank for event in timeline)
    stopped = [event for event in timeline if event.stop_rank is not None]
    assert_order_follows_bounds([(e.rank, e.start) for e in timeline] + [(e.stop_rank, e.stop) for e in stopped])
    assert all(event.rank <= event.stop_rank for event in stopped)
    for event in timeline:
        assert not surely_before(event.stop, event.start)
        assert not surely_before(event.start, event.start)
        assert not surely_before(event.stop, event.stop)
    kept = Counter(mention.id for mention in extraction.mentions if not mention.excluded)
    assert Counter(passage.id for event in timeline for passage in event.mentions) == kept
    doubts = {(event.id, other.event, other.probability) for event in timeline for other in event.possibly_same}
    assert doubts == {(b, a, probability) for a, b, probability in doubts if a != b}
    assert stages(notes[::-1], method)[2] == timeline


@settings(QUICK, max_examples=60)
@given(notes=PATIENTS)
def test_a_notes_order_never_contradicts_its_dates(stages, notes):
    for sequence in stages(notes)[1].sequences:
        items = {item.id: item for item in sequence.items}
        ranks = {(endpoint.item, endpoint.edge): endpoint.rank for endpoint in sequence.endpoints}
        assert_order_follows_bounds([(rank, getattr(items[item], edge)) for (item, edge), rank in ranks.items()])
        assert all(ranks[item, "start"] <= ranks.get((item, "stop"), ranks[item, "start"]) for item in items)
