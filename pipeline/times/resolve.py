"""Gives each time expression its value, from the note's date, the stay, the operation and the dates before it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from clinseq.pipeline.records import Point, Sentence, Span, TimeExpression
from clinseq.pipeline.times import narrative, placing
from clinseq.pipeline.times.anchors import (
    Anchors,
    anchors_of,
    birth_by_age,
    day,
    left_behind,
    operation_sentences,
    with_operation,
)
from clinseq.pipeline.times.calendar import between, iso_duration, move
from clinseq.pipeline.times.carried import Passage, carried_passages
from clinseq.pipeline.times.counting import (
    ADMISSION_STORY,
    REACH_BACK,
    NoteReading,
    anchor_point,
    numbered_day,
    weekday_seen,
)
from clinseq.pipeline.times.meanings import (
    Age,
    CalendarDate,
    CalendarUnit,
    Clock,
    Dated,
    Frequency,
    Holiday,
    Length,
    Meaning,
    Offset,
    Phrase,
    Season,
    Weekday,
    Years,
)
from clinseq.pipeline.times.note_dates import DatedNotes
from clinseq.pipeline.times.tense import FORWARD, NEITHER, lean_of
from clinseq.pipeline.times.words import any_of, word_list

_COMPLAINT = re.compile(rf"\b{any_of(word_list('complaints'))} \Z")


def resolve_times(
    dated: DatedNotes, phrases: Mapping[str, list[Phrase]], sentences: Sequence[Sentence], operations: Sequence[Span]
) -> list[TimeExpression]:
    """One expression for each phrase, in the order of notes and offsets. `operations` are mentions of procedures."""
    by_note: dict[str, list[Sentence]] = {}
    for each in sentences:
        by_note.setdefault(each.note, []).append(each)
    operated = operation_sentences(by_note, operations)
    times: list[TimeExpression] = []
    left_by: dict[str, Anchors] = {}
    earlier = Anchors()
    for note in dated.notes:
        placed = list(_in_sentences(phrases.get(note.id, []), by_note.get(note.id, [])))
        own = [phrase for phrase, sentence in placed if not (sentence and sentence.copied_from)]
        order = dated.own_orders.get(note.id, dated.date_order)
        opening = anchors_of(note, own, earlier)
        reading = NoteReading(note, order, day(dated.birth_date), opening)
        roles = dated.roles.get(note.id, {})
        entries = dated.entries.get(note.id, {})
        passages = carried_passages(note.text, phrases.get(note.id, []), order, opening)
        for phrase, sentence in placed:
            if phrase.start in entries:
                reading.anchors = replace(reading.anchors, today=entries[phrase.start])
            anchors = _seen_from(sentence, reading, left_by)
            if passages and not (sentence and sentence.copied_from):
                anchors = _as_carried(phrase, passages, anchors)
            time = _resolve(phrase, sentence, reading, anchors, roles.get(phrase.start))
            times.append(time)
            if time.type == "DATE" and time.role is None and _moves_story(time):
                reading.last = time
                if time.earliest and time.earliest == time.latest:
                    reading.last_day = time
                if sentence and (note.id, sentence.start) in operated:
                    words = note.text[
                        max(sentence.start, phrase.start - REACH_BACK) : min(sentence.end, phrase.end + REACH_BACK)
                    ]
                    reading.anchors = with_operation(reading.anchors, phrase, time.value, words)
                    if not reading.anchors.minor and str(reading.anchors.operation) == time.value:
                        reading.told_operation = reading.anchors.operation
        left_by[note.id] = earlier = left_behind(opening, reading.anchors)
    return times


def _moves_story(time: TimeExpression) -> bool:
    return time.pattern != "before_admission" and (time.pattern != "overnight" or time.value is not None)


def _in_sentences(phrases: list[Phrase], sentences: list[Sentence]) -> Iterator[tuple[Phrase, Sentence | None]]:
    starts = [sentence.start for sentence in sentences]
    for phrase in phrases:
        place = bisect_right(starts, phrase.start) - 1
        yield phrase, sentences[place] if place >= 0 and phrase.start < sentences[place].end else None


def _seen_from(sentence: Sentence | None, reading: NoteReading, left_by: Mapping[str, Anchors]) -> Anchors:
    """Copied words speak from the note where they first stood, and a summary's history from the day of admission."""
    anchors = reading.anchors
    if sentence is None:
        return anchors
    if sentence.copied_from:
        return left_by.get(sentence.copied_from.note, anchors)
    if reading.note.kind == "discharge" and sentence.section in ADMISSION_STORY and anchors.admission:
        return replace(anchors, story_day=anchors.admission)
    return anchors


def _as_carried(phrase: Phrase, passages: Sequence[Passage], anchors: Anchors) -> Anchors:
    """If nothing tells when a carried passage was written, its "yesterday" has no value, but its "3/14" has."""
    place = bisect_right(passages, phrase.start, key=lambda passage: passage.start)
    if not place or phrase.start >= passages[place - 1].end:
        return anchors
    written, meaning = passages[place - 1].written, phrase.meaning
    from_note = isinstance(meaning, Offset | CalendarUnit) and meaning.anchor == "note"
    if written or from_note or isinstance(meaning, Weekday):
        return replace(anchors, today=written, story_day=None)
    return anchors


def _resolve(
    phrase: Phrase, sentence: Sentence | None, reading: NoteReading, anchors: Anchors, role: str | None
) -> TimeExpression:
    note = reading.note
    meaning = phrase.meaning if role else _in_local_usage(phrase, reading, anchors.today)
    where = note.id, phrase.start, phrase.end, note.text[phrase.start : phrase.end]
    if isinstance(meaning, Length):
        return TimeExpression(*where, "DURATION", iso_duration(meaning), basis="stated", pattern=phrase.pattern)
    if isinstance(meaning, Frequency):
        return TimeExpression(*where, "SET", meaning.period, basis="stated", pattern=phrase.pattern)
    if isinstance(meaning, Clock):
        return TimeExpression(*where, "TIME", meaning.value, basis="stated", pattern=phrase.pattern)
    point = _place(meaning, phrase, sentence, reading, anchors, role) or Point()
    return TimeExpression(*where, "DATE", point.date, point.earliest, point.latest, point.basis, phrase.pattern, role)


def _in_local_usage(phrase: Phrase, reading: NoteReading, today: date | None) -> Meaning:
    """Where the day comes first, 5/7 is five days unless a word or the season dates it; 3/18 and Mar 18 are months."""
    written = phrase.meaning
    if not isinstance(written, CalendarDate):
        return written
    first, second = written.month or 0, written.day or 0
    if reading.order != "dmy":
        is_month = phrase.pattern == "numeric_month_day" and narrative.is_month_in_history(
            reading.note.text, phrase, written, reading.last, today
        )
        return CalendarDate(second, first) if is_month else written
    if phrase.pattern == "month_day" and today and written.year is None:
        is_day = reading.note.text.endswith((" on ", "\non ", "On "), 0, phrase.start)
        is_year = 0 <= today.year % 100 - second <= 8 and reading.note.text[phrase.end - 1].isdigit() and not is_day
        return (
            CalendarDate(second, first) if is_year and (second + 2000, first) < (today.year, today.month) else written
        )
    if phrase.pattern != "numeric_month_day":
        return written
    if second > 12:
        return CalendarDate(second, first)
    lead = reading.note.text[max(phrase.start - 20, 0) : phrase.start].lower()
    if second in (7, 12) and written.year is None and not re.search(r"\b(?:on|since|from|until)\s$", lead):
        in_season = today is not None and (today.month - second) % 12 <= (first > 12 or today.day <= 14)
        complaint = second == 7 and _COMPLAINT.search(lead)
        if (complaint or not in_season) and (second == 12 or first <= 14 or first % 7 == 0):
            return Length(first, first, "D" if second == 7 else "M")
    return written


def _place(
    meaning: Dated, phrase: Phrase, sentence: Sentence | None, reading: NoteReading, anchors: Anchors, role: str | None
) -> Point | None:
    today = anchors.today
    match meaning:
        case CalendarDate(year=int()):
            return placing.place_date(meaning, reading.order, today, 0, ahead=0 if role == "birth" else 10)
        case Offset(length=Length(unit="D"), sign=1) if (
            meaning.anchor == "operation" or phrase.pattern == "numbered_day"
        ):
            return numbered_day(meaning, phrase, sentence, reading, anchors)
        case Offset() if phrase.pattern == "overnight" and reading.note.kind == "discharge":
            # Some night of the stay, and seldom its last.
            return None
        case Offset():
            anchor = anchor_point(meaning.anchor, meaning.sign < 0, phrase, reading, anchors)
            return move(anchor, meaning.length, meaning.sign, meaning.exact) if anchor else None
        case CalendarUnit():
            anchor = anchor_point(meaning.anchor, meaning.steps < 0, phrase, reading, anchors)
            return placing.place_unit(meaning, anchor) if anchor else None
        case Age():
            born = (reading.birth, reading.birth) if reading.birth else birth_by_age(reading.note)
            return placing.place_age(meaning, born) if born else None
        case Years():
            return between(date(meaning.first, 1, 1), date(meaning.last, 12, 31), "stated")
    lean = 0 if role else lean_of(reading.note.text, phrase, sentence)
    year = narrative.told_year(reading.last) if narrative.points_back(reading.note.text, phrase) else None
    if isinstance(meaning, CalendarDate | Season) and (
        following := narrative.following(reading.note.text, phrase, meaning, reading.last)
    ):
        return following
    if year and not isinstance(meaning, Weekday) and meaning.year is None and not meaning.direction:
        meaning = replace(meaning, year=year)
    match meaning:
        case CalendarDate(year=None, part="that year"):
            return None
        case CalendarDate(month=None) if (last := reading.last) and phrase.start - last.end <= REACH_BACK:
            return placing.place_date(meaning, reading.order, day(last.earliest), FORWARD, ahead=10)
        case CalendarDate():
            usual = placing.place_date(meaning, reading.order, today, lean, ahead=10)
            return usual if role or lean > NEITHER else _in_story(meaning, phrase, reading, today) or usual
        case Weekday():
            return weekday_seen(meaning, phrase, lean, reading, anchors)
        case Season():
            return placing.place_season(meaning, today, lean)
        case Holiday():
            return placing.place_holiday(meaning, today, lean)


def _in_story(written: CalendarDate, phrase: Phrase, reading: NoteReading, today: date | None) -> Point | None:
    if reading.last is None:
        return None
    point = narrative.continued(reading.note.text, phrase, written, reading.order, reading.last)
    return None if point and today and (point.earliest or "") > today.isoformat() else point
