"""Labelled patients, in the one shape that every corpus reader gives. None means "not labelled"."""

from typing import Literal

from msgspec import Struct

from clinseq.pipeline.records import (
    DocTime,
    EventType,
    Exclusion,
    Experiencer,
    Modality,
    NoteKind,
    Patient,
    Polarity,
    SourceNote,
)

# What a reviewer would say of a mention: it happened, it is only suspected, or why it is left off.
Status = Literal["fact", "hedged"] | Exclusion


class GoldMention(Struct, frozen=True):
    note: str
    start: int
    end: int
    type: EventType | None = None
    event: str | None = None
    status: Status | None = None
    polarity: Polarity | None = None
    modality: Modality | None = None
    experiencer: Experiencer | None = None
    doc_time: DocTime | None = None


class GoldTime(Struct, frozen=True):
    note: str
    start: int
    end: int
    type: str
    value: str | None = None


class GoldEvent(Struct, frozen=True):
    """A null `start` says that the notes give no date, where the patient's events are dated at all."""

    id: str
    label: str = ""
    type: EventType | None = None
    rank: int | None = None
    start: str | None = None
    stop: str | None = None
    status: Literal["ended", "ongoing", "unknown"] | None = None


class GoldLink(Struct, frozen=True):
    """The order of two mentions' starts, by their places in the patient's `mentions`."""

    first: int
    second: int
    relation: Literal["before", "simultaneous"]


class GoldNote(Struct, frozen=True):
    id: str
    text: str
    kind: NoteKind | None = None
    date: str | None = None


class GoldPatient(Struct, frozen=True):
    """`exhaustive`: every mention is marked, so unmarked words are no mention. `dated`: events have their starts."""

    id: str
    notes: list[GoldNote]
    mentions: list[GoldMention]
    events: list[GoldEvent] = []
    times: list[GoldTime] = []
    links: list[GoldLink] = []
    exhaustive: bool = True
    dated: bool = False

    def unlabelled(self) -> Patient:
        return Patient(self.id, tuple(SourceNote(note.id, note.text) for note in self.notes))
