"""Finds the time expressions of a text."""

import re
from functools import cache

from clinseq.pipeline.times.age_patterns import AGES
from clinseq.pipeline.times.date_patterns import PARTIAL_DATES, WHOLE_DATES
from clinseq.pipeline.times.length_patterns import LENGTHS
from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.named_day_patterns import NAMED_DAYS
from clinseq.pipeline.times.relative_patterns import RELATIVES
from clinseq.pipeline.times.scanner import Table, compile_table, scan

__all__ = ["PATTERNS", "Phrase", "find_phrases", "find_whole_dates", "with_header_ranges"]

# Lengths come before partial dates, so that "for 3/12" is three months and "at 2015" a quarter past eight.
PATTERNS = (*WHOLE_DATES, *RELATIVES, *AGES, *LENGTHS, *PARTIAL_DATES, *NAMED_DAYS)
# Every whole date holds one of these.
_YEAR_LIKE = re.compile(
    r"\d(?:\d{3}|[-/.]\d\d?[-/.]\d|[-/. ]?[a-z]{3,9}[-/. ]?\d\d|[a-z]{0,2},? '\d)| '\d\d|twenty|nineteen|two thousand"
)
_RANGE = re.compile(r"\s\d\d?(?:/\d\d?|[a-z]{2})?(?: [A-Za-z]{3,9})? ?(?:[-–]|to) ?(?:\d\d?[ ,/a-z]|[A-Z][a-z]+ \d)")
_HEAD = 400


@cache
def _table(whole_dates_only: bool) -> Table:
    return compile_table(WHOLE_DATES if whole_dates_only else PATTERNS)


def find_phrases(text: str) -> list[Phrase]:
    """Every time expression, in order. No two overlap."""
    return scan(text, _table(False))


def find_whole_dates(text: str) -> list[Phrase]:
    """Only the dates that have a day, a month and a year."""
    return scan(text, _table(True), _YEAR_LIKE)


def with_header_ranges(text: str, dates: list[Phrase]) -> list[Phrase]:
    """The whole dates, and those near the top that share a month or a year with another: "March 10-14, 2021"."""
    head = text[:_HEAD].rpartition("\n")[0]
    if not _RANGE.search(head):
        return dates
    in_head = [
        phrase
        for phrase in find_phrases(head)
        if isinstance(written := phrase.meaning, CalendarDate) and written.year and written.month and written.day
    ]
    return in_head + [phrase for phrase in dates if phrase.start >= (in_head[-1].end if in_head else 0)]
