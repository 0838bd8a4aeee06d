"""Dates a note whose header gives only a day and a month, as daily ward notes often do."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.times.date_order import Dates
from clinseq.pipeline.times.headers import read_fields
from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.phrases import find_phrases
from clinseq.pipeline.times.placing import whole_day

_HEAD = 400
_NEAR_DAYS = 45


def yearless_date(dates: Dates, order: DateOrder, other_notes: Sequence[list[date]]) -> tuple[int, date] | None:
    """The offset of the header's date, and its day. `other_notes` are sorted days of other notes, tried list by list.

    The year is one that the header names, else the only one that puts the note near its own or the other notes' dates.
    """
    head = re.split(r"\n\s*\n", dates.text[:_HEAD].rstrip())[0]
    written = [(phrase, phrase.meaning) for phrase in find_phrases(head) if isinstance(phrase.meaning, CalendarDate)]
    days: list[Phrase] = [phrase for phrase, each in written if each.day and each.month]
    fields = (field for field in read_fields(head, days) if field.name in ("visit", "note", "bare", "lesser"))
    field = next((field for field in fields if field.written.year is None and not field.prose), None)
    if field is None:
        return None
    years = [each.year for _, each in written if each.year and each.month is None]
    if years and (stated := whole_day(replace(field.written, year=years[0]), order)):
        return field.start, stated
    own = sorted(filter(None, (whole_day(each.written, order) for each in dates.fields if each.name != "birth")))
    for known in (own, *other_notes):
        span = range(known[0].year - 1, known[-1].year + 2) if known else range(0)
        candidates = filter(None, (whole_day(replace(field.written, year=year), order) for year in span))
        distances = sorted((_distance(day, known), day) for day in candidates)
        near = [(distance, day) for distance, day in distances if distance <= _NEAR_DAYS]
        if len(near) == 1 or (near and near[1][0] > 3 * near[0][0] + 3):
            return field.start, near[0][1]
    return None


def _distance(day: date, known: Sequence[date]) -> int:
    place = bisect_left(known, day)
    return min(abs((other - day).days) for other in known[max(place - 1, 0) : place + 1])
