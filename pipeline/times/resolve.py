"""Gives each time expression its value, from the note's date, the stay, the operation and the dates before it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from clinseq.pipeline.records import DateOrder, Note, Point, Sentence, Span, TimeExpression
from clinseq.pipeline.times import placing
from clinseq.pipeline.times.anchors import Anchors, anchors_of, day, operation_sentences
from clinseq.pipeline.times.calendar import between, iso_duration, move, point_of
from clinseq.pipeline.times.meanings import (
    Age,
    Anchor,
    CalendarDate,
    CalendarUnit,
    Clock,
    Dated,
    Frequency,
    Holiday,
    Length,
    Offset,
    Phrase,
    Season,
    Weekday,
    Years,
)
from clinseq.pipeline.times.note_dates import DatedNotes
from clinseq.pipeline.times.words import word_list

_LEANS = dict.fromkeys(word_list("forward"), 1) | dict.fromkeys(word_list("backward"), -1)
_WORDS = re.compile(r"[a-z/]+")
_CLAUSE_END = re.compile(r"[.;] |\n\s*[-*\d\n]")


@dataclass
class _View:
    """What a reader knows on reaching a phrase."""

    order: DateOrder
    birth: date | None
    today: date | None
    admission: date | None
    discharge: date | None
    operation: date | None
    last_date: Point | None = None


def resolve_times(
    dated: DatedNotes, phrases: Mapping[str, list[Phrase]], sentences: Sequence[Sentence], operations: Sequence[Span]
) -> list[TimeExpression]:
    """One expression for each phrase, in the order of notes and offsets. `operations` are mentions of procedures."""
    by_note: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        by_note.setdefault(sentence.note, []).append(sentence)
    operated = operation_sentences(by_note, operations)
    times: list[TimeExpression] = []
    views: dict[str, _View] = {}
    anchors = Anchors()
    for note in dated.notes:
        own = phrases.get(note.id, [])
        placed = list(_in_sentences(own, by_note.get(note.id, [])))
        anchors = anchors_of(note, [phrase for phrase, at in placed if not (at and at.copied_from)], anchors)
        view = _View(
            dated.date_order,
            day(dated.birth_date),
            anchors.today,
            anchors.admission,
            anchors.discharge,
            anchors.operation,
        )
        for phrase, at in placed:
            role = dated.roles.get(note.id, {}).get(phrase.start)
            origin = views.get(at.copied_from.note) if at and at.copied_from else None
            time = _resolve(note, phrase, replace(origin, last_date=view.last_date) if origin else view, role)
            times.append(time)
            if time.type == "DATE" and time.value and role is None and not isinstance(phrase.meaning, Age):
                view.last_date = Point(time.value, time.earliest, time.latest)
                if at and (note.id, at.start) in operated and _may_date_operation(phrase, time, view, anchors):
                    view.operation = day(time.value)
        views[note.id] = view
        anchors = Anchors(anchors.today, anchors.admission, anchors.discharge, view.operation)
    return times


def _in_sentences(phrases: list[Phrase], sentences: list[Sentence]) -> Iterator[tuple[Phrase, Sentence | None]]:
    starts = [sentence.start for sentence in sentences]
    for phrase in phrases:
        place = bisect_right(starts, phrase.start) - 1
        yield phrase, sentences[place] if place >= 0 and phrase.start < sentences[place].end else None


def _may_date_operation(phrase: Phrase, time: TimeExpression, view: _View, anchors: Anchors) -> bool:
    """A drain pulled on POD 2, or on a date after the operation that the notes already know, starts no new count."""
    found = day(time.value) if time.value and len(time.value) == 10 else None
    if found is None or (isinstance(phrase.meaning, Offset) and phrase.meaning.anchor in ("operation", "discharge")):
        return False
    if view.today and found > view.today:
        return False
    known = view.operation
    if known is None or view.admission and known < view.admission <= found:
        return True
    return (found - known).days > 14 or (anchors.operation != known and found < known and (known - found).days < 14)


def _resolve(note: Note, phrase: Phrase, view: _View, role: str | None) -> TimeExpression:
    meaning = phrase.meaning
    where = note.id, phrase.start, phrase.end, note.text[phrase.start : phrase.end]
    if isinstance(meaning, Length):
        return TimeExpression(*where, "DURATION", iso_duration(meaning), basis="stated", pattern=phrase.pattern)
    if isinstance(meaning, Frequency):
        return TimeExpression(*where, "SET", meaning.period, basis="stated", pattern=phrase.pattern)
    if isinstance(meaning, Clock):
        return TimeExpression(*where, "TIME", meaning.value, basis="stated", pattern=phrase.pattern)
    point = _place(meaning, view, note.text, phrase, role) or Point()
    return TimeExpression(*where, "DATE", point.date, point.earliest, point.latest, point.basis, phrase.pattern, role)


def _place(meaning: Dated, view: _View, text: str, phrase: Phrase, role: str | None) -> Point | None:
    match meaning:
        case CalendarDate():
            lean = _lean(text, phrase) if meaning.year is None else 0
            return placing.place_date(meaning, view.order, view.today, lean, ahead=0 if role == "birth" else 10)
        case Offset():
            anchor = _anchor(meaning.anchor, view)
            return move(anchor, meaning.length, meaning.sign) if anchor else None
        case CalendarUnit():
            anchor = _anchor(meaning.anchor, view)
            return placing.place_unit(meaning, anchor) if anchor else None
        case Weekday():
            return placing.place_weekday(meaning, view.today, _lean(text, phrase)) if view.today else None
        case Season():
            return placing.place_season(meaning, view.today, _lean(text, phrase))
        case Holiday():
            return placing.place_holiday(meaning, view.today, _lean(text, phrase))
        case Age():
            return placing.place_age(meaning, view.birth) if view.birth else None
        case Years():
            return between(date(meaning.first, 1, 1), date(meaning.last, 12, 31), "stated")


def _anchor(anchor: Anchor, view: _View) -> Point | None:
    if anchor == "last_date" and view.last_date:
        return view.last_date
    found = {
        "note": view.today,
        "admission": view.admission,
        "discharge": view.discharge,
        "operation": view.operation,
        "last_date": view.admission if view.discharge == view.today else view.today,
    }[anchor]
    return point_of(found.isoformat()) if found else None


def _lean(text: str, phrase: Phrase) -> int:
    """Where the nearest cue of the clause looks: forward (1), back (-1) or neither."""
    clause = _CLAUSE_END.split(text[max(phrase.start - 80, 0) : phrase.start].lower())[-1]
    return next((_LEANS[word] for word in reversed(_WORDS.findall(clause)) if word in _LEANS), 0)
