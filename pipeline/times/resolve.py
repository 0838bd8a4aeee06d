"""Gives each time expression its value, from the note's date, the stay, the operation and the dates before it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from clinseq.pipeline.records import DateOrder, Note, Point, Sentence, Span, TimeExpression
from clinseq.pipeline.times import narrative, placing
from clinseq.pipeline.times.anchors import (
    Anchors,
    anchors_of,
    birth_by_age,
    day,
    left_behind,
    operation_before,
    operation_sentences,
    with_operation,
)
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
    Meaning,
    Offset,
    Phrase,
    Season,
    Weekday,
    Years,
)
from clinseq.pipeline.times.note_dates import DatedNotes
from clinseq.pipeline.times.tense import BACK, FORWARD, NEITHER, lean_of
from clinseq.pipeline.times.words import any_of, word_list

# How many characters back "two days later" and "two days earlier" may find the date that they count from.
_REACH_FORWARD, _REACH_BACK = 800, 200
_COMPLAINT = re.compile(rf"\b{any_of(word_list('complaints'))} \Z")
_EARLIER_STAY = re.compile(r"\b(?:re-?admi|re-?present|went home|discharged home|rehab)", re.IGNORECASE)
_RECOVERY = timedelta(60)
_NEIGHBOURING_DAYS = ("next_day", "previous_day", "same_day")
_ADMISSION_STORY = ("complaint", "present_illness")


@dataclass
class _Reading:
    """What a reader knows on reaching a phrase."""

    note: Note
    order: DateOrder
    birth: date | None
    anchors: Anchors
    last: TimeExpression | None = None
    last_day: TimeExpression | None = None
    told_operation: date | None = None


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
        reading = _Reading(note, order, day(dated.birth_date), opening)
        roles = dated.roles.get(note.id, {})
        entries = dated.entries.get(note.id, {})
        for phrase, sentence in placed:
            if phrase.start in entries:
                reading.anchors = replace(reading.anchors, today=entries[phrase.start])
            time = _resolve(phrase, sentence, reading, _seen_from(sentence, reading, left_by), roles.get(phrase.start))
            times.append(time)
            if time.type == "DATE" and time.role is None and time.pattern != "before_admission":
                reading.last = time
                if time.earliest and time.earliest == time.latest:
                    reading.last_day = time
                if sentence and (note.id, sentence.start) in operated:
                    words = note.text[
                        max(sentence.start, phrase.start - _REACH_BACK) : min(sentence.end, phrase.end + _REACH_BACK)
                    ]
                    reading.anchors = with_operation(reading.anchors, phrase, time.value, words)
                    if not reading.anchors.minor and str(reading.anchors.operation) == time.value:
                        reading.told_operation = reading.anchors.operation
        left_by[note.id] = earlier = left_behind(opening, reading.anchors)
    return times


def _in_sentences(phrases: list[Phrase], sentences: list[Sentence]) -> Iterator[tuple[Phrase, Sentence | None]]:
    starts = [sentence.start for sentence in sentences]
    for phrase in phrases:
        place = bisect_right(starts, phrase.start) - 1
        yield phrase, sentences[place] if place >= 0 and phrase.start < sentences[place].end else None


def _seen_from(sentence: Sentence | None, reading: _Reading, left_by: Mapping[str, Anchors]) -> Anchors:
    """Copied words speak from the note where they first stood, and a summary's history from the day of admission."""
    anchors = reading.anchors
    if sentence is None:
        return anchors
    if sentence.copied_from:
        return left_by.get(sentence.copied_from.note, anchors)
    if reading.note.kind == "discharge" and sentence.section in _ADMISSION_STORY and anchors.admission:
        return replace(anchors, story_day=anchors.admission)
    return anchors


def _resolve(
    phrase: Phrase, sentence: Sentence | None, reading: _Reading, anchors: Anchors, role: str | None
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


def _in_local_usage(phrase: Phrase, reading: _Reading, today: date | None) -> Meaning:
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
        is_year = 0 <= today.year % 100 - second <= 8 and reading.note.text[phrase.end - 1].isdigit()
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
    meaning: Dated, phrase: Phrase, sentence: Sentence | None, reading: _Reading, anchors: Anchors, role: str | None
) -> Point | None:
    today = anchors.today
    match meaning:
        case CalendarDate(year=int()):
            return placing.place_date(meaning, reading.order, today, 0, ahead=0 if role == "birth" else 10)
        case Offset(length=Length(unit="D"), sign=1) if (
            meaning.anchor == "operation" or phrase.pattern == "numbered_day"
        ):
            return _numbered_day(meaning, phrase, sentence, reading, anchors)
        case Offset():
            anchor = _anchor(meaning.anchor, meaning.sign < 0, phrase, reading, anchors)
            return move(anchor, meaning.length, meaning.sign, meaning.exact) if anchor else None
        case CalendarUnit():
            anchor = _anchor(meaning.anchor, meaning.steps < 0, phrase, reading, anchors)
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
        case CalendarDate(month=None) if (last := reading.last) and phrase.start - last.end <= _REACH_BACK:
            return placing.place_date(meaning, reading.order, day(last.earliest), FORWARD, ahead=10)
        case CalendarDate():
            usual = placing.place_date(meaning, reading.order, today, lean, ahead=10)
            return usual if role or lean > NEITHER else _in_story(meaning, phrase, reading, today) or usual
        case Weekday():
            today = anchors.story_day or today
            return placing.place_weekday(meaning, today, lean) if today else None
        case Season():
            return placing.place_season(meaning, today, lean)
        case Holiday():
            return placing.place_holiday(meaning, today, lean)


def _numbered_day(
    offset: Offset, phrase: Phrase, sentence: Sentence | None, reading: _Reading, anchors: Anchors
) -> Point | None:
    """A day after an operation. A mere "on day 3" is one too if the stay had one, and else a day of the stay."""
    note = reading.note
    days, admission, start = offset.length.least, anchors.admission, anchors.operation
    if offset.anchor == "admission":
        since = admission or (anchors.today and anchors.today - _RECOVERY)
        if start and since and start >= since and not anchors.minor:
            offset = replace(offset, length=Length(days + 1, days + 1, "D"))
        else:
            start = admission
    elif note.kind == "discharge" and admission and (start is None or (admission - start).days > days):
        # The operation of the stay has no date, so it is what the patient came in for.
        lead = note.text[max(phrase.start - _REACH_FORWARD, 0) : phrase.start]
        told = start == reading.told_operation or (sentence and sentence.section in _ADMISSION_STORY)
        if not (start and told and admission - start <= _RECOVERY) and not _EARLIER_STAY.search(lead):
            start = admission
    elif lean_of(note.text, phrase, sentence) == BACK:
        start = operation_before(anchors, days)
    return move(point_of(start.isoformat()), offset.length, 1) if start else None


def _in_story(written: CalendarDate, phrase: Phrase, reading: _Reading, today: date | None) -> Point | None:
    if reading.last is None:
        return None
    point = narrative.continued(reading.note.text, phrase, written, reading.order, reading.last)
    return None if point and today and (point.earliest or "") > today.isoformat() else point


def _last_in_stay(phrase: Phrase, reading: _Reading) -> TimeExpression | None:
    """In a summary, "the next morning" follows a date of its own sentence or a day of its own paragraph."""
    text, last, last_day = reading.note.text, reading.last, reading.last_day
    if phrase.pattern not in _NEIGHBOURING_DAYS or (last and narrative.in_one_sentence(text, last, phrase)):
        return last
    # "A week later" is no one day, but is a step of the story all the same.
    if last and last.pattern in ("later", "ago") and (last.latest or "") >= str(reading.anchors.admission):
        last_day = last
    return last_day if last_day and narrative.in_one_paragraph(text, last_day, phrase) else None


def _anchor(anchor: Anchor, looks_back: bool, phrase: Phrase, reading: _Reading, anchors: Anchors) -> Point | None:
    """With no date before it, "earlier" counts from the visit, and "later" from an admission or from nothing."""
    summary = reading.note.kind == "discharge"
    match anchor:
        case "last_date":
            last = _last_in_stay(phrase, reading) if summary and anchors.admission else reading.last
            since = reading.note.text[max(last.end if last else 0, phrase.start - _REACH_BACK) : phrase.start]
            from_admission = summary and anchors.admission and "admitted" in since.lower()
            if (
                last
                and not from_admission
                and phrase.start - last.end <= (_REACH_BACK if looks_back else _REACH_FORWARD)
            ):
                return Point(last.value, last.earliest, last.latest)
            found = anchors.admission if summary else anchors.today if looks_back else None
        case "note":
            found = anchors.story_day or anchors.today
        case "admission":
            found = anchors.admission or (anchors.today if looks_back and not summary else None)
        case "discharge":
            found = anchors.discharge
        case "operation":
            found = anchors.operation
        case "birth":
            found = reading.birth
    return point_of(found.isoformat()) if found else None
