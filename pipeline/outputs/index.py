"""index.html: the cohort, with each patient's counts and warnings."""

import os
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_jsonl, write_atomically
from clinseq.pipeline.outputs.document import document
from clinseq.pipeline.store import INDEX, NOTES, PAGE, patient_folders, read_manifest, read_timeline


class _NoteDate(Struct, frozen=True):
    date: str | None = None


class _Row(Struct, frozen=True):
    patient: str
    link: str | None = None
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    notes: int | None = None
    first_note: str | None = None
    last_note: str | None = None
    events: int | None = None
    suspected: int | None = None
    conflicts: int | None = None
    duplicates: int | None = None
    corrected: int | None = None


def write_index(out: Path) -> Path:
    """A patient whose output cannot be read is listed with the reason."""
    rows = [_row(folder, out) for folder in patient_folders(out)]
    write_atomically(out / INDEX, document("index.html", ("base.css", "index.css"), ("dom.js", "index.js"), rows))
    return out / INDEX


def _row(folder: Path, out: Path) -> _Row:
    patient = folder.name
    try:
        manifest = read_manifest(folder)
        patient = manifest.patient
        events, notes = read_timeline(folder), read_jsonl(folder / NOTES, _NoteDate)
    except InputError as error:
        # The index is the same wherever OUT lies.
        failure = str(error).removeprefix(f"{out}{os.sep}").replace(f" {out}`", " OUT`")
        return _Row(patient, failure=failure)
    dates = [note.date for note in notes if note.date]
    page = folder / PAGE
    return _Row(
        patient,
        link=quote(os.fsencode(page.relative_to(out))) if page.exists() else None,
        warnings=manifest.warnings,
        notes=len(notes),
        first_note=min(dates, default=None),
        last_note=max(dates, default=None),
        events=len(events),
        suspected=sum(event.modality == "hedged" for event in events),
        conflicts=sum(bool(event.conflicts) for event in events),
        duplicates=sum(bool(event.possibly_same) for event in events),
        corrected=sum(event.corrected for event in events),
    )
