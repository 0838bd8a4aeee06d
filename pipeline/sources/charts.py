"""What every reader gives: one chart a patient, with all that could not be read and why."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.records import DateOrder, Day, Patient, SourceNote

MAX_NOTE_BYTES = 2_000_000
MAX_NOTES = 10_000
MAX_PATIENT_BYTES = 100_000_000

Layout = Literal["patient", "cohort"]
Step = Literal["read", "extract", "align", "report"]


class Reading(Struct, frozen=True):
    """How to read INPUT. `columns` names a table's columns by role, where the usual names will not do."""

    layout: Layout | None = None
    encoding: str = "utf-8-sig"
    columns: dict[str, str] = {}
    date_order: DateOrder | None = None


class LeftOut(Struct, frozen=True):
    """Something that is not a note to be read. It is no failure."""

    name: str
    reason: str


class Failure(Struct, frozen=True, kw_only=True):
    """A line of failures.jsonl. With no `note` the whole patient failed; with no `patient`, a row that names none."""

    patient: str | None = None
    note: str | None = None
    stage: Step = "read"
    message: str
    input: str = ""


class Chart(Struct, frozen=True):
    """One patient as read. It has no notes only if a failure says why. Warnings hold no paths or line numbers."""

    patient: Patient
    failures: tuple[Failure, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()


class Cohort(Struct, frozen=True):
    """`charts` reads one patient at a time, in the order of `patients`. The rest belongs to no one patient."""

    description: str
    patients: list[str]
    charts: Iterator[Chart]
    failures: tuple[Failure, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()


class Unread(Struct, frozen=True):
    """A note that could not be read. `where` is its file, or its file and line."""

    note: str
    where: str
    reason: str


def text_encoding(name: str) -> str:
    """UTF-8, by any of its names, may have a byte-order mark."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"{name} is no text encoding; try cp1252, latin-1 or utf-16") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def undecodable(encoding: str) -> str:
    return f"not {encoding.removesuffix('-sig')} text; name its encoding with --encoding"


def check_note_size(size: int) -> None:
    if size > MAX_NOTE_BYTES:
        raise InputError(f"{size:,} bytes, over the limit of {MAX_NOTE_BYTES:,} for a note")


def check_text(text: str) -> None:
    check_note_size(len(text.encode()))
    if "\0" in text:
        raise InputError("holds NUL bytes, so it is not plain text; if it is UTF-16, name that with --encoding")


def too_large(notes: int, size: int) -> str | None:
    if notes > MAX_NOTES:
        return f"{notes:,} notes, over the limit of {MAX_NOTES:,} for a patient"
    if size > MAX_PATIENT_BYTES:
        return f"{size:,} bytes of notes, over the limit of {MAX_PATIENT_BYTES:,} for a patient"
    return None


def refused_chart(patient: str, message: str) -> Chart:
    return Chart(Patient(patient, ()), (Failure(patient=patient, message=message),))


def make_chart(
    patient: str,
    where: str,
    found: Sequence[SourceNote | Unread | LeftOut],
    warnings: Iterable[str] = (),
    birth_date: Day | None = None,
) -> Chart:
    """The result does not depend on the order of `found`."""
    sources = sorted((note for note in found if isinstance(note, SourceNote)), key=lambda note: note.id)
    unread = sorted((note for note in found if isinstance(note, Unread)), key=lambda note: (note.note, note.reason))
    notes = tuple(note for note in sources if note.text.strip())
    empty = [LeftOut(note.id, "it is empty") for note in sources if not note.text.strip()]
    left_out = sorted([*empty, *(item for item in found if isinstance(item, LeftOut))], key=lambda item: item.name)
    failures = [Failure(patient=patient, note=note.note, message=f"{note.where}: {note.reason}") for note in unread]
    if not notes:
        problem = f"every note of {patient} is empty" if empty and not unread else f"no note of {patient} can be read"
        failures.append(Failure(patient=patient, message=f"{where}: {problem}"))
    all_warnings = (
        *(f"{note.note}: missing from the timeline: {note.reason}" for note in unread),
        *(f"{item.name}: left out: {item.reason}" for item in empty),
        *sorted(set(warnings)),
        *_duplicates(notes),
    )
    return Chart(Patient(patient, notes, birth_date), tuple(failures), tuple(left_out), all_warnings)


def _duplicates(notes: Iterable[SourceNote]) -> Iterator[str]:
    """The same words under another date are text copied forward, not a duplicate."""
    firsts: dict[tuple[str | None, str], str] = {}
    for note in notes:
        first = firsts.setdefault((note.date, " ".join(note.text.split())), note.id)
        if first != note.id:
            yield f"{note.id}: is a duplicate of {first}; both are read"
