"""Finds the day that a weekday, a numbered day or "two days later" counts from, as a note is read."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from msgspec.structs import replace

from clinseq.pipeline.records import DateOrder, Note, Point, Sentence, TimeExpression
from clinseq.pipeline.times import narrative, placing
from clinseq.pipeline.times.anchors import (
    Anchors,
    day,
    is_second_count,
    operation_before,
)
from clinseq.pipeline.times.calendar import move, point_of
from clinseq.pipeline.times.meanings import (
    Anchor,
    Length,
    Offset,
    Phrase,
    Weekday,
)
from clinseq.pipeline.times.tense import BACK, NEITHER, lean_of

# How many characters back "two days later" and "two days earlier" may find the date that they count from.
_REACH_FORWARD, REACH_BACK = 800, 200
_EARLIER_STAY = re.compile(r"\b(?:re-?admi|re-?present|went home|discharged home|rehab)", re.IGNORECASE)
_RECOVERY = timedelta(60)
_NEIGHBOURING_DAYS = ("next_day", "previous_day", "same_day")
# These name the present or count from the operation, so the story has not left it.
_NO_LEAP = ("today", "yesterday", "after_event", "amount_postop")
_RETELLING = ("letter", "clinic", "consult")
ADMISSION_STORY = ("complaint", "present_illness")


@dataclass
class NoteReading:
    """What a reader knows on reaching a phrase."""

    note: Note
    order: DateOrder
    birth: date | None
    anchors: Anchors
    last: TimeExpression | None = None
    last_day: TimeExpression | None = None
    told_operation: date | None = None


def weekday_seen(weekday: Weekday, phrase: Phrase, lean: int, reading: NoteReading, anchors: Anchors) -> Point | None:
    """Words such as "that Monday" and "on the Friday" belong to the story being told, which may be long over."""
    note, last, today = reading.note, reading.last, anchors.story_day or anchors.today
    step = narrative.weekday_step(note.text, phrase)
    if step and not weekday.direction and weekday.weeks is None:
        told = last if last and narrative.in_one_paragraph(note.text, last, phrase) else None
        since = day(told.earliest) if told and told.earliest == told.latest else None
        if note.kind == "discharge" and (step == "before" or since is None):
            since = anchors.admission
        if since and (since != anchors.today or step != "from"):
            point = narrative.weekday_in_story(weekday, step, since)
            if lean > NEITHER or step == "after" or anchors.today is None or str(point.date) <= str(anchors.today):
                return point
        elif since is None and lean <= NEITHER and (step == "after" or note.kind in _RETELLING):
            return None
    return placing.place_weekday(weekday, today, lean) if today else None


def numbered_day(
    offset: Offset, phrase: Phrase, sentence: Sentence | None, reading: NoteReading, anchors: Anchors
) -> Point | None:
    """A day after an operation. A mere "on day 3" is one too if the stay had one, and else a day of the stay."""
    note = reading.note
    days, admission, start = offset.length.least, anchors.admission, anchors.operation
    if anchors.today and note.kind != "discharge" and is_second_count(note.text, phrase, reading.last, anchors.today):
        return point_of(anchors.today.isoformat())
    if offset.anchor == "admission":
        since = admission or (anchors.today and anchors.today - _RECOVERY)
        if start and since and start >= since and not anchors.minor:
            offset = replace(offset, length=Length(days + 1, days + 1, "D"))
        else:
            start = admission
    elif note.kind == "discharge" and admission and (start is None or (admission - start).days > days):
        # The operation of the stay has no date, so it is what the patient came in for.
        lead = note.text[max(phrase.start - _REACH_FORWARD, 0) : phrase.start]
        told = start == reading.told_operation or (sentence and sentence.section in ADMISSION_STORY)
        if not (start and told and admission - start <= _RECOVERY) and not _EARLIER_STAY.search(lead):
            start = admission
    elif lean_of(note.text, phrase, sentence) == BACK:
        start = operation_before(anchors, days)
    if start and offset.anchor == "operation" and note.kind != "discharge" and _tells_later(start, phrase, reading):
        return None
    return move(point_of(start.isoformat()), offset.length, 1) if start else None


def _tells_later(operation: date, phrase: Phrase, reading: NoteReading) -> bool:
    """Whether the paragraph has moved on to a time long after this operation, and so counts from another."""
    last = reading.last
    if last is None or last.pattern in _NO_LEAP or not isinstance(phrase.meaning, Offset):
        return False
    told = day(last.earliest)
    is_later = told is not None and (told - operation).days > phrase.meaning.length.most + _RECOVERY.days
    return is_later and narrative.in_one_paragraph(reading.note.text, last, phrase)


def _last_in_stay(phrase: Phrase, reading: NoteReading) -> TimeExpression | None:
    """In a summary, "the next morning" follows a date of its own sentence or a day of its own paragraph."""
    text, last, last_day = reading.note.text, reading.last, reading.last_day
    if phrase.pattern not in _NEIGHBOURING_DAYS or (last and narrative.in_one_sentence(text, last, phrase)):
        return last
    # "A week later" is no one day, but is a step of the story all the same.
    if last and last.pattern in ("later", "ago") and (last.latest or "") >= str(reading.anchors.admission):
        last_day = last
    if last_day and last_day.pattern == "hospital_day" and phrase.start - last_day.end <= REACH_BACK:
        return last_day
    return last_day if last_day and narrative.in_one_paragraph(text, last_day, phrase) else None


def anchor_point(
    anchor: Anchor, looks_back: bool, phrase: Phrase, reading: NoteReading, anchors: Anchors
) -> Point | None:
    """With no date before it, "earlier" counts from the visit, and "later" from an admission or from nothing."""
    summary = reading.note.kind == "discharge"
    match anchor:
        case "last_date":
            last = _last_in_stay(phrase, reading) if summary and anchors.admission else reading.last
            since = reading.note.text[max(last.end if last else 0, phrase.start - REACH_BACK) : phrase.start]
            from_admission = summary and anchors.admission and "admitted" in since.lower()
            if (
                last
                and not from_admission
                and phrase.start - last.end <= (REACH_BACK if looks_back else _REACH_FORWARD)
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
