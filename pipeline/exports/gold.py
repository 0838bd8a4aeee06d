"""A reviewed patient as labelled data for `clinseq train` and `clinseq evaluate`."""

from pathlib import Path, PurePosixPath

from clinseq.pipeline.corpora.gold import write_gold
from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldNote, GoldPatient, Status
from clinseq.pipeline.exports.files import file_stems
from clinseq.pipeline.exports.patients import Timeline, annotated_notes
from clinseq.pipeline.records import Event, Mention, Note
from clinseq.pipeline.store import make_folder


def write_labels(timeline: Timeline, folder: Path) -> None:
    """Words that the reviewer rejected stay unmarked, which teaches that they are no mention."""
    names = _file_names(timeline.notes)
    mentions = [
        _mention(mention, names[mention.note], each.event_of.get(mention.id))
        for each in annotated_notes(timeline)
        for mention in each.mentions
    ]
    notes = [GoldNote(names[note.id], note.text) for note in timeline.notes]
    make_folder(folder)
    write_gold(GoldPatient(timeline.patient, notes, mentions, list(map(_event, timeline.events)), dated=True), folder)


def _file_names(notes: list[Note]) -> dict[str, str]:
    """Notes that were files keep their names, so the gold fits OUT. Those of a table take their date into the name."""
    if all(map(_is_file_name, (note.id for note in notes))):
        return {note.id: note.id for note in notes}
    stems = file_stems(note.id for note in notes)
    return {note.id: f"{note.date or 'undated'}_{stems[note.id]}.txt" for note in notes}


def _is_file_name(id: str) -> bool:
    path = PurePosixPath(id)
    is_plain = all(not part.startswith((".", "/")) and len(part.encode()) < 240 for part in path.parts)
    return is_plain and id.isprintable() and str(path) == id and path.suffix.lower() == ".txt"


def _event(event: Event) -> GoldEvent:
    """Every event has a rank on the timeline, but gold claims none for an event that no date places."""
    rank = event.rank if event.start.date else None
    return GoldEvent(event.id, event.label, event.type, rank, event.start.date, event.stop.date, event.stop.status)


def _mention(mention: Mention, note: str, event: Event | None) -> GoldMention:
    status: Status | None = None
    if event:
        status = "hedged" if "hedged" in (mention.modality, event.modality) else "fact"
    elif mention.excluded != "rejected":
        status = mention.excluded
    return GoldMention(
        note,
        mention.start,
        mention.end,
        type=mention.type,
        event=event.id if event else None,
        status=status,
        polarity=mention.polarity,
        modality=mention.modality,
        experiencer=mention.experiencer,
        doc_time=mention.doc_time,
    )
