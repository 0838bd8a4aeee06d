"""A finished patient, as the exports and the Python API see one."""

from pathlib import Path

from msgspec import Struct

from clinseq.pipeline import store
from clinseq.pipeline.corrections.apply import apply_corrections
from clinseq.pipeline.records import Day, Event, Mention, Note, TimeExpression


class Timeline(Struct, frozen=True):
    """`events` are in order of start. `mentions` holds the left-off ones too, with a reviewer's corrections applied."""

    patient: str
    events: list[Event]
    notes: list[Note]
    mentions: list[Mention]
    times: list[TimeExpression]
    birth_date: Day | None = None
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        """Without the notes, which would else end up in logs and notebooks."""
        return f"<Timeline of {self.patient!r}: {len(self.events)} events, {len(self.notes)} notes>"


class AnnotatedNote(Struct, frozen=True):
    """`event_of` gives the event of a mention's id, if it has one."""

    note: Note
    mentions: list[Mention]
    times: list[TimeExpression]
    event_of: dict[str, Event]


def read_patient(folder: Path) -> Timeline:
    manifest, events = store.read_manifest(folder), store.read_timeline(folder)
    found = apply_corrections(store.read_extraction(folder), folder)[0]
    return Timeline(
        manifest.patient, events, found.notes, found.mentions, found.times, found.birth_date, manifest.warnings
    )


def annotated_notes(timeline: Timeline) -> list[AnnotatedNote]:
    """Without the mentions that a reviewer rejected: their attributes are known to be wrong."""
    event_of = {passage.id: event for event in timeline.events for passage in event.mentions}
    notes = {note.id: AnnotatedNote(note, [], [], event_of) for note in timeline.notes}
    for mention in timeline.mentions:
        if mention.excluded != "rejected":
            notes[mention.note].mentions.append(mention)
    for time in timeline.times:
        notes[time.note].times.append(time)
    return list(notes.values())
