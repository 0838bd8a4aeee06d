"""Gives each of a patient's notes its kind and date, and puts them in order."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Literal, cast

from msgspec import Struct

from clinseq.pipeline.records import DateOrder, Day, Note, NoteKind, Patient, SourceNote
from clinseq.pipeline.times.date_order import Dates, settle_order, shown_order
from clinseq.pipeline.times.headers import Field, note_kind, read_fields, record_numbers
from clinseq.pipeline.times.meanings import CalendarDate
from clinseq.pipeline.times.phrases import find_whole_dates
from clinseq.pipeline.times.placing import whole_day

# The fields that may give a note its date, best first.
_USUAL = ("visit", "note", "performed", "bare", "reported")
_PREFERENCES: dict[NoteKind, tuple[str, ...]] = {
    "discharge": ("discharged", *_USUAL),
    "pathology": ("reported", "visit", "note", "bare", "signed"),
    "operative": ("performed", *_USUAL),
    "radiology": ("performed", *_USUAL),
    "hp": (*_USUAL, "admitted"),
    "ed": (*_USUAL, "admitted"),
}
# Near the right day, and so better than none.
_LAST_RESORTS = ("signed", "discharged", "collected", "received", "admitted")
_ROLES = {"collected": "performed", "visit": "note", "bare": "note", "reported": "note"}
_ORDER_OF_DAY: tuple[NoteKind, ...] = (
    "ed", "clinic", "hp", "radiology", "consult", "operative", "progress", "nursing", "pathology", "other", "letter",
    "discharge",
)  # fmt: skip


class DatedNotes(Struct, frozen=True):
    """`roles` holds, by note and offset, what a header calls each of its dates."""

    notes: list[Note]
    birth_date: Day | None = None
    date_order: DateOrder = "mdy"
    warnings: tuple[str, ...] = ()
    roles: dict[str, dict[int, str]] = {}


def date_notes(patient: Patient, order: DateOrder | None = None) -> DatedNotes:
    """The notes come oldest first and the undated last, whatever order they were given in."""
    sources = sorted(patient.notes, key=lambda note: _natural(note.id))
    found = [_find_dates(source) for source in sources]
    warnings: list[str] = []
    if order is None:
        order, doubt = settle_order(found)
        warnings += [doubt] if doubt else []
    notes, roles, births = [], {}, {}
    for source, dates in zip(sources, found, strict=True):
        note = _date_note(source, dates.fields, _order_of_note(dates, order))
        notes.append(note)
        roles[note.id] = {field.start: _role(field) for field in dates.fields if _is_header(field)}
        today = date.fromisoformat(note.date) if note.date else None
        born = next((field.written for field in dates.fields if field.name == "birth"), None)
        if born and (birth := whole_day(born, order, today, ahead=0)):
            births[note.id] = birth.isoformat()
        if source.date and source.date.strip() and note.date_source != "table":
            warnings.append(f"{note.id}: the date given for it cannot be read as a day")
        if note.date is None:
            warnings.append(f"{note.id}: no date found in its header or name; give one with --note-dates")
    birth_date = patient.birth_date or next((day for day, _ in Counter(births.values()).most_common(1)), None)
    warnings += _strangers(births, "birth date", birth_date)
    warnings += _other_record_numbers(sources)
    notes.sort(key=lambda note: (note.date is None, note.date or "", _ORDER_OF_DAY.index(note.kind) * bool(note.date)))
    return DatedNotes(notes, birth_date, order, tuple(warnings), roles)


def _natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """A key by which doc2 comes before doc10."""
    parts = re.split(r"0*([0-9]+)", name.casefold())
    return [(len(part) * (place % 2), part) for place, part in enumerate(parts)], name


def _first_date(text: str) -> CalendarDate | None:
    return next((cast(CalendarDate, phrase.meaning) for phrase in find_whole_dates(text)), None)


def _date_in_name(name: str) -> CalendarDate | None:
    """The file's own name counts before that of its folder."""
    for part in reversed(name.split("/")):
        joined = re.sub(r"(?<![0-9])(\d{4}|\d\d?)[_ ](\d\d?|[A-Za-z]{3})[_ ](\d{4}|\d\d)(?!\d)", r"\1-\2-\3", part)
        spaced = re.sub(r"_|(?<=[A-Za-z]{2})(?=\d{4})", " ", joined)
        month_first = re.sub(r"(?<!\d)([0-3]\d)([0-3]\d)((?:19|20)\d\d)(?!\d)", r"\1-\2-\3", spaced)
        for spelling in (part, spaced, month_first):
            if written := _first_date(spelling):
                return written
    return None


def _find_dates(source: SourceNote) -> Dates:
    phrases = find_whole_dates(source.text)
    outside = [written for written in (_first_date(source.date or ""), _date_in_name(source.id)) if written]
    return Dates(source.text, phrases, read_fields(source.text, phrases), outside)


def _order_of_note(dates: Dates, order: DateOrder) -> DateOrder:
    """A note from abroad keeps the order that its own dates show."""
    shown = {shown_order(written) for written in dates.written()} - {None}
    return (shown.pop() or order) if len(shown) == 1 else order


def _date_note(source: SourceNote, fields: list[Field], order: DateOrder) -> Note:
    named: dict[str, str] = {}
    told: dict[str, str] = {}
    for field in fields:
        if day := whole_day(field.written, order):
            (told if field.prose else named).setdefault(field.name, day.isoformat())
    kind = note_kind(source)
    if kind in ("other", "letter") and "discharged" in named:
        kind = "discharge"
    preferred = _PREFERENCES.get(kind, _USUAL)

    def day_of(written: CalendarDate | None) -> str | None:
        day = whole_day(written, order) if written else None
        return day.isoformat() if day else None

    choices: list[tuple[str | None, Literal["table", "header", "file_name"]]] = [
        (day_of(_first_date(source.date or "")), "table"),
        (told.get("visit") if kind in ("letter", "clinic") and "visit" not in named else None, "header"),
        *((named.get(name), "header") for name in preferred),
        (day_of(_date_in_name(source.id)), "file_name"),
        (named.get("signed"), "header"),
        *((told.get(name), "header") for name in preferred),
        *((named.get(name), "header") for name in _LAST_RESORTS),
    ]
    note_date, date_source = next((choice for choice in choices if choice[0]), (None, None))
    stay = told | named if kind == "discharge" else named
    return Note(
        id=source.id,
        kind=kind,
        date=note_date,
        date_source=date_source,
        admitted=stay.get("admitted"),
        discharged=stay.get("discharged"),
        performed=named.get("performed") or named.get("collected"),
        text=source.text,
    )


def _is_header(field: Field) -> bool:
    return not field.prose


def _role(field: Field) -> str:
    return "clerical" if field.name in ("signed", "received") else _ROLES.get(field.name, field.name)


def _strangers(values: dict[str, str], what: str, usual: str | None) -> Iterator[str]:
    if odd := [note for note, value in values.items() if value != usual]:
        names = ", ".join(odd[:5]) + (f" and {len(odd) - 5} more" if odd[5:] else "")
        yield f"{names}: the {what} differs from the patient's usual one; check that all notes are of one patient"


def _other_record_numbers(sources: list[SourceNote]) -> Iterator[str]:
    schemes: dict[str, dict[str, str]] = {}
    for source in sources:
        for scheme, value in record_numbers(source.text).items():
            schemes.setdefault(scheme, {})[source.id] = value
    for values in schemes.values():
        yield from _strangers(values, "record number", Counter(values.values()).most_common(1)[0][0])
