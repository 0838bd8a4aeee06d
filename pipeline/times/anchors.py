"""The days of admission, discharge and operation that a note counts from."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from msgspec import Struct

from clinseq.pipeline.records import Note, Sentence, Span
from clinseq.pipeline.times.meanings import Offset, Phrase

_INPATIENT = ("progress", "consult", "nursing", "operative", "discharge", "radiology", "other")
# A stay that no note has spoken of for this long is taken to be over.
_LONGEST_SILENCE = timedelta(30)
_DAY_COUNTS = {
    "hospital_day": "admission",
    "postoperative_day": "operation",
    "day_postoperative": "operation",
    "nth_postoperative_day": "operation",
}


class Anchors(Struct, frozen=True):
    today: date | None = None
    admission: date | None = None
    discharge: date | None = None
    operation: date | None = None


def day(iso: str | None) -> date | None:
    return date.fromisoformat(iso) if iso else None


def anchors_of(note: Note, phrases: Sequence[Phrase], earlier: Anchors) -> Anchors:
    """`earlier` are the anchors that the notes before this one left."""
    today = day(note.date)
    admission, discharge = day(note.admitted), day(note.discharged)
    if today is None:
        return Anchors(None, admission, discharge, day(note.performed))
    counted = _counted_back(note, phrases, today)
    goes_on = earlier.today is not None and today - earlier.today <= _LONGEST_SILENCE
    same_stay = goes_on and (earlier.discharge is None or earlier.discharge >= today)
    admission = admission or counted.get("admission")
    if admission is None and note.kind in ("hp", "ed"):
        admission = today
    elif admission is None and (same_stay or note.kind not in _INPATIENT):
        admission = earlier.admission
    if discharge is None and note.kind == "discharge":
        discharge = today
    elif discharge is None and admission == earlier.admission:
        discharge = earlier.discharge
    operation = day(note.performed) if note.kind not in ("radiology", "pathology") else None
    if note.kind == "operative":
        operation = operation or today
    return Anchors(today, admission, discharge, operation or counted.get("operation") or earlier.operation)


def _counted_back(note: Note, phrases: Sequence[Phrase], today: date) -> dict[str, date]:
    """A daily note that says "POD 3" of itself, and not "on POD 3", gives the day of the operation."""
    days: dict[str, date] = {}
    for phrase in phrases if note.kind != "discharge" else ():
        if phrase.pattern in _DAY_COUNTS and isinstance(phrase.meaning, Offset):
            lead = note.text[max(phrase.start - 12, 0) : phrase.start].lower().split()
            if not {"on", "by", "until", "since", "from", "through", "for"}.intersection(lead[-2:]):
                days.setdefault(_DAY_COUNTS[phrase.pattern], today - timedelta(phrase.meaning.length.least))
    return days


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
