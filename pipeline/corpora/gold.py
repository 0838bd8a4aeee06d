"""A patient's folder of notes with gold.jsonl: the form that `clinseq evaluate` scores against.

not_events.jsonl lists mentions that must stay off the timeline. other_mentions.jsonl lists all the rest, so only
where it is there are unmarked words known to be no mention.
"""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldNote, GoldPatient, Status
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_jsonl, read_text, write_atomically, write_jsonl
from clinseq.pipeline.records import DocTime, EventType, Experiencer, Modality, Offset, PartialDate, Polarity

GOLD_FILE = "gold.jsonl"
NOT_EVENTS_FILE = "not_events.jsonl"
OTHER_MENTIONS_FILE = "other_mentions.jsonl"
_NOT_EVENTS = ("negated", "other_person", "planned", "hypothetical")
# What a status says of the attributes that a line leaves out.
_POLARITIES: dict[Status | None, Polarity] = {"fact": "positive", "hedged": "positive", "negated": "negative"}
_MODALITIES: dict[Status | None, Modality] = {"hedged": "hedged", "hypothetical": "hypothetical", "generic": "generic"}
_EXPERIENCERS: dict[Status | None, Experiencer] = {"fact": "patient", "hedged": "patient", "other_person": "other"}


class _MentionLine(Struct, frozen=True, omit_defaults=True):
    note: str
    start: Offset
    end: Offset
    text: str | None = None
    kind: Status | None = None
    type: EventType | None = None
    polarity: Polarity | None = None
    modality: Modality | None = None
    experiencer: Experiencer | None = None
    doc_time: DocTime | None = None


class _EventLine(Struct, frozen=True, kw_only=True):
    id: str | int
    label: str = ""
    type: EventType | None = None
    date: PartialDate | None = None
    stop: PartialDate | None = None
    status: Literal["ended", "ongoing", "unknown"] | None = None
    rank: int | None = None
    mentions: list[_MentionLine]


def read_gold(folder: Path) -> GoldPatient:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".txt" and path.is_file())
    texts = {path.relative_to(folder).as_posix(): read_text(path) for path in paths}
    path = folder / GOLD_FILE
    lines = read_jsonl(path, _EventLine)
    events = [_event(line, path) for line in lines]
    if repeated := [name for name, count in Counter(event.id for event in events).items() if count > 1]:
        raise InputError(f"{path}: event {repeated[0]} is listed twice")
    mentions = [
        _mention(mention, event, texts, path)
        for line, event in zip(lines, events, strict=True)
        for mention in line.mentions
    ]
    for path in (folder / NOT_EVENTS_FILE, folder / OTHER_MENTIONS_FILE):
        if path.exists():
            mentions += (_mention(line, None, texts, path) for line in read_jsonl(path, _MentionLine))
    return GoldPatient(
        folder.resolve().name,
        [GoldNote(*note) for note in texts.items()],
        mentions,
        events,
        exhaustive=(folder / OTHER_MENTIONS_FILE).exists(),
        dated=True,
    )


def write_gold(patient: GoldPatient, folder: Path) -> None:
    """An event that is only ever hedged may stand on a timeline or not, so its mentions count among the others."""
    texts = {note.id: note.text for note in patient.notes}
    for name, text in texts.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror})") from None
        write_atomically(folder / name, text.encode())
    confirmed = {mention.event for mention in patient.mentions if mention.status in ("fact", None)}
    cited: dict[str | None, list[_MentionLine]] = {event.id: [] for event in patient.events if event.id in confirmed}
    others: list[_MentionLine] = []
    for mention in patient.mentions:
        if mention.event in cited and mention.status in ("fact", "hedged", None):
            cited[mention.event].append(_line(mention, None, texts))
        else:
            others.append(_line(mention, mention.status, texts))
    write_jsonl(
        folder / GOLD_FILE, (_event_line(event, cited[event.id]) for event in patient.events if event.id in cited)
    )
    write_jsonl(folder / NOT_EVENTS_FILE, (line for line in others if line.kind in _NOT_EVENTS))
    if patient.exhaustive:
        write_jsonl(folder / OTHER_MENTIONS_FILE, (line for line in others if line.kind not in _NOT_EVENTS))
    else:
        (folder / OTHER_MENTIONS_FILE).unlink(missing_ok=True)


def _event(line: _EventLine, path: Path) -> GoldEvent:
    for value in filter(None, (line.date, line.stop)):
        try:
            date.fromisoformat(f"{value}-01-01"[:10])
        except ValueError:
            raise InputError(f"{path}: event {line.id} has a date that is not in the calendar") from None
    status = line.status or ("ended" if line.stop else None)
    return GoldEvent(str(line.id), line.label, line.type, line.rank, line.date, line.stop, status)


def _mention(line: _MentionLine, event: GoldEvent | None, texts: dict[str, str], path: Path) -> GoldMention:
    where = f"{path}: the mention at {line.start}-{line.end} of {line.note}"
    if line.note not in texts:
        raise InputError(f"{where} names no .txt note of this folder")
    if not line.start < line.end <= len(texts[line.note]):
        raise InputError(f"{where} is empty or lies outside the note")
    if line.text is not None and line.text != texts[line.note][line.start : line.end]:
        raise InputError(f"{where} quotes other words than stand there; was the note changed, or its line ends?")
    status: Status | None = line.kind if event is None else "hedged" if line.modality == "hedged" else "fact"
    return GoldMention(
        line.note,
        line.start,
        line.end,
        type=line.type or (event.type if event else None),
        event=event.id if event else None,
        status=status,
        polarity=line.polarity or _POLARITIES.get(status),
        modality=line.modality or _MODALITIES.get(status),
        experiencer=line.experiencer or _EXPERIENCERS.get(status),
        doc_time=line.doc_time or ("after" if status == "planned" else None),
    )


def _line(mention: GoldMention, kind: Status | None, texts: dict[str, str]) -> _MentionLine:
    words = texts[mention.note][mention.start : mention.end]
    attributes = mention.type, mention.polarity, mention.modality, mention.experiencer, mention.doc_time
    return _MentionLine(mention.note, mention.start, mention.end, words, kind, *attributes)


def _event_line(event: GoldEvent, mentions: list[_MentionLine]) -> _EventLine:
    return _EventLine(
        id=event.id,
        label=event.label,
        type=event.type,
        date=event.start,
        stop=event.stop,
        status=event.status,
        rank=event.rank,
        mentions=mentions,
    )
