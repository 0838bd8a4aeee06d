"""Dates a note from whole dates that no field names: the entries of a printout, or a lone date at its top or foot."""

import re
from datetime import date
from typing import cast

from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.times.date_order import Dates
from clinseq.pipeline.times.headers import is_of_another_occasion
from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.placing import whole_day
from clinseq.pipeline.times.tense import AMONG_PLANS, NEITHER, lean_of

_CLOCK = re.compile(r"[ \t,|-]{1,12}\d\d?:\d\d")
_ENTRY_WORDS = re.compile(r"[ \t:|-]{1,12}[A-Za-z]")
_EDGE_LINES = 3
_LINE_WIDTH = 100


def dated_entries(dates: Dates, order: DateOrder) -> dict[int, date]:
    """By offset, the dates that open a line of words or stand before a clock time, but for those still to come."""
    stamps = (whole_day(field.written, order) for field in dates.fields if field.name == "clerical")
    printed = max(filter(None, stamps), default=date.max)
    entries = {}
    for phrase in dates.phrases:
        lead, rest = _line_around(dates.text, phrase)
        opens_entry = _CLOCK.match(rest) or _ENTRY_WORDS.match(rest)
        if opens_entry and not lead.strip() and not is_of_another_occasion(rest[:30]):
            day = _day(phrase, order)
            if day and day <= printed:
                entries[phrase.start] = day
    return entries


def lone_date(dates: Dates, order: DateOrder) -> tuple[int, date] | None:
    """The offset and day of the only date in the first and last lines, unless its words tell of something else."""
    lines = [line.span() for line in re.finditer(r"\S.*", dates.text)]
    edges = lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]
    never = {field.start for field in dates.fields if field.name in ("birth", "clerical")}
    found = [
        phrase
        for phrase in dates.phrases
        if phrase.start not in never
        and any(start <= phrase.start < min(end, start + _LINE_WIDTH) for start, end in edges)
    ]
    if len({_day(phrase, order) for phrase in found}) != 1:
        return None
    phrase = found[0]
    lead, rest = _line_around(dates.text, phrase)
    ends_sentence = lead.strip() and rest.startswith(".")
    if ends_sentence or is_of_another_occasion(lead) or lean_of(dates.text, phrase, None) not in (NEITHER, AMONG_PLANS):
        return None
    day = _day(phrase, order)
    return (phrase.start, day) if day else None


def _day(phrase: Phrase, order: DateOrder) -> date | None:
    return whole_day(cast(CalendarDate, phrase.meaning), order)


def _line_around(text: str, phrase: Phrase) -> tuple[str, str]:
    lead = text[max(phrase.start - _LINE_WIDTH, 0) : phrase.start].rpartition("\n")[2]
    return lead, text[phrase.end : phrase.end + _LINE_WIDTH].partition("\n")[0]
