"""Settles whether a patient's notes write the day or the month first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import cast

from msgspec import Struct

from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.times.headers import Field
from clinseq.pipeline.times.meanings import CalendarDate, Phrase
from clinseq.pipeline.times.placing import whole_day
from clinseq.pipeline.times.words import WEEKDAYS, word_list

_ORDERS: tuple[DateOrder, DateOrder] = ("mdy", "dmy")
_BRITISH, _AMERICAN = frozenset(word_list("british")), frozenset(word_list("american"))
_CUED_DAY = re.compile(r"\b(?:on|since|until) (\d\d?)/(\d\d?)(?![\d/])")


class Dates(Struct, frozen=True):
    """A note's text and whole dates. Two more may come from a table and from its file name."""

    text: str
    phrases: list[Phrase]
    fields: list[Field]
    in_table: CalendarDate | None
    in_name: CalendarDate | None

    def written(self) -> list[CalendarDate]:
        return [cast(CalendarDate, phrase.meaning) for phrase in self.phrases]


def shown_order(written: CalendarDate) -> DateOrder | None:
    if not written.numeric or not written.month or not written.day:
        return None
    return "dmy" if written.month > 12 else "mdy" if written.day > 12 else None


def only_order(dates: Iterable[CalendarDate]) -> DateOrder | None:
    """The order that these dates show, if they show just one."""
    shown = set(filter(None, map(shown_order, dates)))
    return shown.pop() if len(shown) == 1 else None


def _is_ambiguous(written: CalendarDate) -> bool:
    return written.numeric and written.month != written.day and shown_order(written) is None


def settle_order(notes: Sequence[Dates]) -> tuple[DateOrder, str | None]:
    """The order, and a warning if it is a guess that changes some date."""
    written = [each for note in notes for each in note.written()]
    yearless = [
        CalendarDate(None, int(first), int(second), numeric=True)
        for note in (() if only_order(written) else notes)
        for first, second in _CUED_DAY.findall(note.text)
        if 0 < int(first) <= 31 and 0 < int(second) <= 31 and min(int(first), int(second)) <= 12
    ]
    outside = [each for note in notes for each in (note.in_table, note.in_name) if each]
    tallies = (Counter(filter(None, map(shown_order, dates))) for dates in (written, yearless, outside))
    votes = next(filter(None, tallies), Counter[DateOrder]())
    matters = any(map(_is_ambiguous, written + yearless + outside))
    if not votes and matters:
        votes = Counter(_hints(notes, written + outside))
    if votes["mdy"] != votes["dmy"]:
        order = max(_ORDERS, key=votes.__getitem__)
        if len(votes) == 1 or not matters:
            return order, None
    else:
        order = _order_of_spelling(notes) if matters else "mdy"
    reading = "month first" if order == "mdy" else "day first"
    cause = (
        "write dates both day first and month first" if votes else "do not show whether the day or the month is first"
    )
    return order, f"the notes {cause}; read as {reading}, set --date-order to be sure" if matters else None


def _hints(notes: Sequence[Dates], written: list[CalendarDate]) -> Iterator[DateOrder]:
    """A vote for each sign that fits one reading alone."""
    spelled = {whole_day(each, "mdy") for each in written if not each.numeric}
    for note in notes:
        fits = [
            [whole_day(each, order) in spelled for order in _ORDERS] for each in note.written() if _is_ambiguous(each)
        ]
        for phrase in note.phrases:
            meaning = cast(CalendarDate, phrase.meaning)
            if _is_ambiguous(meaning) and (weekday := _weekday_beside(note.text, phrase)) is not None:
                days = (whole_day(meaning, order) for order in _ORDERS)
                fits.append([day is not None and day.weekday() == weekday for day in days])
        fits.append([_is_coherent(note, order) for order in _ORDERS])
        yield from (_ORDERS[fit.index(True)] for fit in fits if sum(fit) == 1)


def _weekday_beside(text: str, phrase: Phrase) -> int | None:
    words = re.findall(r"[a-z]+", text[max(phrase.start - 11, 0) : phrase.end + 12].lower())
    return next((WEEKDAYS[word] for word in words if word in WEEKDAYS), None)


def _is_coherent(note: Dates, order: DateOrder) -> bool:
    """Whether a stay is short and runs forward, and what is told in the past tense lies before the note."""
    days: dict[str, date] = {}
    for field in note.fields:
        if day := whole_day(field.written, order):
            days.setdefault(field.name, day)
    for first, second in (("admitted", "discharged"), ("collected", "reported")):
        if first in days and second in days and not 0 <= (days[second] - days[first]).days < 28:
            return False
    today = next(
        (days[name] for name in ("discharged", "reported", "visit", "note", "bare", "lesser") if name in days), None
    )
    for phrase in note.phrases if today else ():
        told = whole_day(cast(CalendarDate, phrase.meaning), order, today)
        clause = re.split(r"[.\n]", note.text[max(phrase.start - 60, 0) : phrase.start])[-1]
        if told and today and told > today and re.search(r"\b(?:had|underwent|since|began|was(?! \w+ for))\b", clause):
            return False
    return True


def _order_of_spelling(notes: Sequence[Dates]) -> DateOrder:
    words = {word for note in notes for word in re.findall(r"[a-z]+", note.text.lower())}
    return "dmy" if len(words & _BRITISH) > len(words & _AMERICAN) else "mdy"
