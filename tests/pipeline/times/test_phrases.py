import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinseq.pipeline.times.date_patterns import WHOLE_DATES
from clinseq.pipeline.times.phrases import PATTERNS, find_phrases, find_whole_dates


def found(text):
    return [text[phrase.start : phrase.end] for phrase in find_phrases(text)]


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.name)
def test_each_pattern_finds_its_example(pattern):
    text = re.sub(r"[\[\]]", "", pattern.example)
    words = re.sub(r".*\[|\].*", "", pattern.example)
    assert (pattern.name, words) in [(each.pattern, text[each.start : each.end]) for each in find_phrases(text)]


@pytest.mark.parametrize("pattern", WHOLE_DATES, ids=lambda pattern: pattern.name)
def test_the_quick_search_finds_whole_dates(pattern):
    text = "Nothing of note happened in these first few words. " + re.sub(r"[\[\]]", "", pattern.example)
    assert find_whole_dates(text) == find_phrases(text) != []


@pytest.mark.parametrize(
    "text",
    [
        "pain 7/10, strength 4/5, BP 128/80",
        "Percocet 5/325, take 1/2 tab",
        "2/10 nodes were positive",
        "3/6 systolic murmur",
        "VA R 6/24 L 6/18",
        "metformin 2000 mg, BNP 1950",
        "Call 555-2019",
        "T 98.1 HR 84",
        "a 58-year-old man at 32 weeks gestation",
        "He had a fall and may need rehab.",
        "epinephrine 1:1000",
    ],
)
def test_what_is_no_time(text):
    assert found(text) == []


def test_offsets_survive_wide_characters():
    assert found("İİ cough x5d, 2015–2018, 3\xa0weeks ago") == ["5d", "2015", "2018", "3\xa0weeks ago"]


PIECES = ["3", "12", "2015", "/", "-", "'", " ", " ", "\n", "March", "days", "ago", "on", "the", "POD", ":", "."]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_phrases_never_overlap(text):
    edges = [edge for phrase in find_phrases(text) for edge in (phrase.start, phrase.end)]
    assert all(first <= second for first, second in pairwise([0, *edges, len(text)]))
