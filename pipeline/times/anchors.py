"""The days of admission, discharge and operation that a note counts from."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.records import Note, Sentence, Span, TimeExpression
from clinseq.pipeline.times.meanings import Offset, Phrase
from clinseq.pipeline.times.words import any_of, word_list

_INPATIENT = ("progress", "consult", "nursing", "operative", "discharge", "radiology")
# A stay that no note has spoken of for this long is taken to be over.
_LONGEST_SILENCE = timedelta(30)
# A procedure this near an operation is part of its course, and starts no new count of days.
_COURSE = timedelta(14)
_REMEMBERED_OPERATIONS = 8
_DAY_COUNTS = {
    "hospital_day": "admission",
    "day_of_stay": "admission",
    "postoperative_day": "operation",
    "day_postoperative": "operation",
    "day_since_procedure": "operation",
    "transplant_day": "operation",
}
_TELLS_ANOTHER_DAY = re.compile(r"\b(?:on|by|until|since|from|through|for|[a-z]{2,}ed|out|off)[ (]+\Z")
_BESIDE = re.compile(r"[^.\n]{1,80}[,/;] ")
_SURGERY = re.compile(rf"(?<!angio){any_of(word_list('surgical'))}\b")
_LENGTH_OF_STAY = re.compile(r"\b(?:Length of [Ss]tay|LENGTH OF STAY|LOS): *(\d{1,3}) (?i:days|nights)")
_HEADER = 600
_PRESENT_AGE = re.compile(
    r"(?<![\d.])(?<!h[ei][rs] )(\d\d?)[ -]?(?i:years?[ -]old|y/?o\b|y\.o\.)(?! (?:son|daughter|child|grand))"
    r"|(?<!\S)(\d\d)[MF]\b(?! (?:cath|[Ff]oley|sheath))|\bAge:? (\d\d?)\b(?! ?(?:mo|w|d))"
)


class Anchors(Struct, frozen=True):
    """`recorded` are the latest operations that an operative note, a header or a daily count vouches for.

    `story_day` is the day that "yesterday" counts from, where that is not the note's. `minor`: the operation is only
    some procedure, and gives way to real surgery.
    """

    today: date | None = None
    admission: date | None = None
    discharge: date | None = None
    operation: date | None = None
    recorded: tuple[date, ...] = ()
    story_day: date | None = None
    minor: bool = False


def day(iso: str | None) -> date | None:
    return date.fromisoformat(iso) if iso else None


def anchors_of(note: Note, phrases: Sequence[Phrase], earlier: Anchors) -> Anchors:
    """`earlier` are the anchors that the notes before this one left."""
    today = day(note.date)
    admission, discharge = day(note.admitted), day(note.discharged)
    if today is None:
        return Anchors(None, admission, discharge, day(note.performed))
    counted = _counted_back(note, phrases, today)
    recent = earlier.today is not None and today - earlier.today <= _LONGEST_SILENCE
    same_stay = recent and (earlier.discharge is None or earlier.discharge >= today)
    admission = admission or counted.get("admission")
    if admission is None and note.kind == "discharge" and (stay := _LENGTH_OF_STAY.search(note.text, 0, _HEADER)):
        admission = (discharge or today) - timedelta(int(stay[1]))
    if admission is None and note.kind in ("hp", "ed"):
        admission = today
    elif admission is None and (same_stay or (recent and note.kind not in _INPATIENT)):
        admission = earlier.admission
    if discharge is None and note.kind == "discharge":
        discharge = today
    elif discharge is None and admission in (None, earlier.admission):
        discharge = earlier.discharge if recent else None
    operation = day(note.performed) if note.kind not in ("radiology", "pathology") else None
    operation = operation or (today if note.kind == "operative" else counted.get("operation"))
    recorded = earlier.recorded
    if operation and operation not in recorded:
        recorded = (*recorded, operation)[-_REMEMBERED_OPERATIONS:]
    if operation is None and note.kind == "discharge" and admission:
        # A summary tells the stay from its beginning.
        operation = min((each for each in recorded if each >= admission), default=None)
    minor = operation is None and earlier.minor
    return Anchors(today, admission, discharge, operation or earlier.operation, recorded, minor=minor)


def left_behind(opening: Anchors, closing: Anchors) -> Anchors:
    """What a note hands on. Its history may name an older operation, but later notes count from the newest."""
    went_back = opening.operation and closing.operation and closing.operation < opening.operation
    return opening if went_back and opening.operation in opening.recorded else replace(closing, today=opening.today)


def operation_before(anchors: Anchors, days: float) -> date | None:
    """The operation whose day of this number is over. One told in the past tense cannot count from today's."""
    if anchors.operation is None or anchors.today is None or (anchors.today - anchors.operation).days >= days:
        return anchors.operation
    today = anchors.today
    return max((each for each in anchors.recorded if (today - each).days >= days), default=anchors.operation)


def _counted_back(note: Note, phrases: Sequence[Phrase], today: date) -> dict[str, date]:
    """A daily note that says "POD 3" of itself, and not "on POD 3", gives the day of the operation."""
    days: dict[str, date] = {}
    for phrase in phrases if note.kind not in ("discharge", "letter") else ():
        if phrase.pattern in _DAY_COUNTS and isinstance(phrase.meaning, Offset):
            lead = note.text[max(phrase.start - 16, 0) : phrase.start].lower()
            if not _TELLS_ANOTHER_DAY.search(lead):
                days.setdefault(_DAY_COUNTS[phrase.pattern], today - timedelta(phrase.meaning.length.least))
    return days


def is_second_count(text: str, phrase: Phrase, last: TimeExpression | None, today: date | None) -> bool:
    """In "POD 6 flap / POD 4 washout", each operation has its own count, and both are today."""
    if last is None or last.pattern != phrase.pattern or last.value != str(today):
        return False
    return _BESIDE.fullmatch(text, last.end, phrase.start) is not None and text[phrase.end : phrase.end + 1] == " "


def with_operation(anchors: Anchors, phrase: Phrase, value: str | None, sentence: str) -> Anchors:
    """The anchors after a sentence that names a procedure and this date."""
    found = day(value) if value and len(value) == len("2021-03-14") else None
    counts_from = phrase.meaning.anchor if isinstance(phrase.meaning, Offset) else None
    if found is None or counts_from in ("operation", "discharge") or (anchors.today and found > anchors.today):
        return anchors
    known, admission = anchors.operation, anchors.admission
    minor = found not in anchors.recorded and not _SURGERY.search(sentence.lower())
    if known and not anchors.minor and phrase.pattern == "same_day" and timedelta(0) < found - known <= _COURSE:
        # "Extubated that evening" tells of no new operation, even on the day of one.
        return anchors
    if known is None or found in anchors.recorded or (anchors.minor and not minor and found >= known):
        is_new = True
    elif admission and (known >= admission) != (found >= admission):
        is_new = found >= admission
    elif admission and admission <= found < known and anchors.discharge == anchors.today:
        # A summary counts from the stay's first surgery, though only the reoperation may have left a note.
        is_new = not minor
    else:
        is_new = counts_from != "note" and abs(found - known) > _COURSE
    return replace(anchors, operation=found, minor=minor) if is_new else anchors


def birth_by_age(note: Note) -> tuple[date, date] | None:
    """Bounds of the day of birth, from the first age that the note gives."""
    today, age = day(note.date), _PRESENT_AGE.search(note.text, 0, 1500)
    if today is None or age is None:
        return None
    latest = today - relativedelta(years=int(age[1] or age[2] or age[3]))
    return latest - relativedelta(years=1, days=-1), latest


def operation_sentences(sentences: Mapping[str, list[Sentence]], operations: Sequence[Span]) -> set[tuple[str, int]]:
    """The note and start of each sentence that names an operation."""
    starts: dict[str, list[int]] = {}
    for operation in sorted(operations, key=lambda span: span.start):
        starts.setdefault(operation.note, []).append(operation.start)
    return {
        (note, sentence.start)
        for note, own in starts.items()
        for sentence in sentences.get(note, ())
        if bisect_left(own, sentence.start) < bisect_left(own, sentence.end)
    }
