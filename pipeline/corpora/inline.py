"""The project's own corpus format: marks inside the notes, and a table of events. corpus/GUIDE.md defines it."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import permutations
from pathlib import Path
from typing import cast, get_args

import msgspec

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldNote, GoldPatient, GoldTime, Status
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_text
from clinseq.pipeline.records import DocTime, EventType, Modality, NoteKind

EVENTS_FILE = "events.tsv"
_COLUMNS = ["id", "type", "rank", "start", "stop", "label"]
_BRACES = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}|[{}]")
_DURATION = re.compile(r"P(?=.)([\d.X]+[YMWD])*(T([\d.X]+[HMS])+)?")
_DOC_TIMES: dict[str, DocTime] = {"past": "before", "ongoing": "before_overlap", "now": "overlap", "future": "after"}
# Where a mention has several of these, the first is its status.
_STATUSES: dict[str, Status] = {
    "other": "other_person",
    "allergy": "allergy",
    "generic": "generic",
    "if": "hypothetical",
    "neg": "negated",
    "plan": "planned",
    "routine": "routine",
    "hedged": "hedged",
}
_MODALITIES: dict[str, Modality] = {"generic": "generic", "if": "hypothetical", "hedged": "hedged"}


class _BrokenLabelError(Exception):
    pass


def read_inline(folder: Path) -> GoldPatient:
    """Raises an InputError that lists every fault of the patient, one a line."""
    faults: list[str] = []
    events = _read_events(folder / EVENTS_FILE, faults)
    notes: list[GoldNote] = []
    mentions: list[GoldMention] = []
    times: list[GoldTime] = []
    for path in sorted(folder.glob("*.note")):
        note, marks = _read_note(path, events, faults)
        notes.append(note)
        mentions += (mark for mark in marks if isinstance(mark, GoldMention))
        times += (mark for mark in marks if isinstance(mark, GoldTime))
    unmentioned = sorted(events.keys() - {mention.event for mention in mentions})
    faults += (f"{folder / EVENTS_FILE}: {name} has no mention" for name in unmentioned)
    faults += (f"{folder / EVENTS_FILE}: {fault}" for fault in _contradictions(list(events.values())))
    if faults:
        raise InputError("\n".join(faults))
    return GoldPatient(folder.name, notes, mentions, list(events.values()), times, dated=True)


def _date(value: str) -> str | None:
    if value == "-":
        return None
    try:
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", value):
            date.fromisoformat((value + "-01-01")[:10])
            return value
    except ValueError:
        pass
    raise _BrokenLabelError("a date must be a real YYYY, YYYY-MM or YYYY-MM-DD, or -")


def _earlier(first: str | None, second: str | None) -> bool:
    """Whether all of one partial date lies before all of another."""
    return first is not None and second is not None and first[: len(second)] < second[: len(first)]


def _read_events(path: Path, faults: list[str]) -> dict[str, GoldEvent]:
    events: dict[str, GoldEvent] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = [field.strip() for field in re.split(r"[|\t]", line)]
        if not any(fields) or [field.lower() for field in fields] == _COLUMNS:
            continue
        try:
            event = _event(fields)
            if events.setdefault(event.id, event) is not event:
                raise _BrokenLabelError(f"{event.id} is listed twice")
        except _BrokenLabelError as error:
            faults.append(f"{path}, line {number}: {error}")
    return events


def _event(fields: list[str]) -> GoldEvent:
    if len(fields) != len(_COLUMNS):
        raise _BrokenLabelError(f"expected the fields {', '.join(_COLUMNS)}")
    name, kind, rank, start, stop, label = fields
    if name in get_args(EventType) or len(name.split()) != 1:
        raise _BrokenLabelError("an id is one word, and not the name of a type")
    if kind not in get_args(EventType):
        raise _BrokenLabelError(f"the type must be one of {', '.join(get_args(EventType))}")
    if not re.fullmatch(r"-|[0-9]{1,9}", rank):
        raise _BrokenLabelError("the rank must be a whole number or -")
    event = GoldEvent(name, label, cast(EventType, kind), None if rank == "-" else int(rank), _date(start))
    if stop in ("ongoing", "ended", "-"):
        return msgspec.structs.replace(event, status="unknown" if stop == "-" else stop)
    return msgspec.structs.replace(event, stop=event.start if stop == "=" else _date(stop), status="ended")


def _contradictions(events: list[GoldEvent]) -> Iterator[str]:
    for event in events:
        if _earlier(event.stop, event.start):
            yield f"{event.id} stops before it starts"
        if event.start and event.rank is None:
            yield f"{event.id} has a date but no rank"
    for first, second in permutations(events, 2):
        ranked = first.rank is not None and second.rank is not None and first.rank >= second.rank
        if ranked and _earlier(first.start, second.start):
            yield f"{first.id} is dated before {second.id} but not ranked before it"


def _read_note(
    path: Path, events: dict[str, GoldEvent], faults: list[str]
) -> tuple[GoldNote, list[GoldMention | GoldTime]]:
    head, _, marked = read_text(path).partition("\n")
    name = f"{path.stem}.txt"
    pieces: list[str] = []
    marks: list[GoldMention | GoldTime] = []
    position = length = 0
    line = 2
    for mark in _BRACES.finditer(marked):
        words = mark[1] or ""
        start = length + mark.start() - position
        pieces += marked[position : mark.start()], words
        line += marked.count("\n", position, mark.end())
        position, length = mark.end(), start + len(words)
        try:
            if not words or words != words.strip() or not mark[2].strip():
                raise _BrokenLabelError("a mark is {words|labels}, with no space at the ends of its words")
            if mark[2].startswith("@"):
                marks.append(GoldTime(name, start, length, *_time(mark[2][1:])))
            else:
                marks.append(_mention(name, start, length, mark[2].split(), events))
        except _BrokenLabelError as error:
            faults.append(f"{path}, line {line}: {error}")
    text = "".join(pieces) + marked[position:]
    try:
        fields = head.split()
        if len(fields) != 3 or fields[0] != "@" or fields[1] not in get_args(NoteKind) or len(fields[2]) in (4, 7):
            raise _BrokenLabelError(f"expected '@ KIND YYYY-MM-DD', with a kind from {', '.join(get_args(NoteKind))}")
        return GoldNote(name, text, cast(NoteKind, fields[1]), _date(fields[2])), marks
    except _BrokenLabelError as error:
        faults.append(f"{path}, line 1: {error}")
        return GoldNote(name, text), marks


def _time(value: str) -> tuple[str, str | None]:
    if kind := {"set": "SET", "time": "TIME", "?": "DATE"}.get(value):
        return kind, None
    return ("DURATION", value) if _DURATION.fullmatch(value) else ("DATE", _date(value))


def _mention(note: str, start: int, end: int, labels: list[str], events: dict[str, GoldEvent]) -> GoldMention:
    head, *flags = labels
    if unknown := [flag for flag in flags if flag not in _DOC_TIMES and flag not in _STATUSES]:
        raise _BrokenLabelError(f"{len(unknown)} unknown label(s); known: {', '.join([*_DOC_TIMES, *_STATUSES])}")
    doc_times = [_DOC_TIMES[flag] for flag in flags if flag in _DOC_TIMES]
    statuses = [status for flag, status in _STATUSES.items() if flag in flags]
    status: Status = statuses[0] if statuses else "fact"
    if head in events:
        if status not in ("fact", "hedged") or len(doc_times) != 1 or doc_times == ["after"]:
            raise _BrokenLabelError(f"a mention of {head} takes one of past, ongoing, now, and at most hedged besides")
    elif head not in get_args(EventType):
        raise _BrokenLabelError(f"the first label is neither a type nor an event of {EVENTS_FILE}")
    elif status == "fact":
        raise _BrokenLabelError(f"a mention without an event needs one of {', '.join(_STATUSES)}")
    return GoldMention(
        note,
        start,
        end,
        type=events[head].type if head in events else cast(EventType, head),
        event=head if head in events else None,
        status=status,
        polarity="negative" if "neg" in flags else "positive",
        modality=next((modality for flag, modality in _MODALITIES.items() if flag in flags), "actual"),
        experiencer="other" if "other" in flags else "patient",
        doc_time=doc_times[0] if doc_times else "after" if {"plan", "if"} & set(flags) else "overlap",
    )
