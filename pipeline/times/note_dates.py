"""Gives each of a patient's notes its kind and date, and puts them in order."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.records import DateOrder, Day, Note, NoteKind, Patient, SourceNote
from clinseq.pipeline.times.date_order import Dates, only_order, settle_order
from clinseq.pipeline.times.headers import Field, read_fields, record_numbers
from clinseq.pipeline.times.meanings import CalendarDate
from clinseq.pipeline.times.note_kinds import note_kind
from clinseq.pipeline.times.phrases import find_whole_dates, with_header_ranges
from clinseq.pipeline.times.placing import whole_day
from clinseq.pipeline.times.unlabelled import dated_entries, lone_date
from clinseq.pipeline.times.yearless import yearless_date

_Source = Literal["table", "header", "file_name"]

# The fields that may give a note its date, best first.
_USUAL = ("visit", "note", "bare", "lesser", "reported")
_PREFERENCES: dict[NoteKind, tuple[str, ...]] = {
    "discharge": ("discharged", *_USUAL),
    "pathology": ("reported", "completed", "visit", "note", "bare", "signed", "lesser"),
    "operative": ("performed", *_USUAL),
    "radiology": ("performed", "completed", *_USUAL),
    "hp": (*_USUAL, "admitted"),
    "ed": (*_USUAL, "admitted"),
}
# Near the right day, and so better than none.
_LAST_RESORTS = ("discharged", "collected", "received", "admitted")
_ON_WARD = ("hp", "operative", "progress", "discharge")
_DAYS_TO_TYPE = 21
_LONG_STAY = 120
# Wide enough for the shifted years of de-identified records, but not for placeholders such as 9999-12-31.
_EARLIEST_BIRTH, _LATEST_BIRTH = "1800-01-01", "2299-12-31"
_ORDER_OF_DAY: tuple[NoteKind, ...] = (
    "ed", "clinic", "hp", "radiology", "consult", "operative", "progress", "nursing", "pathology", "other", "letter",
    "discharge",
)  # fmt: skip


class DatedNotes(Struct, frozen=True):
    """`roles` holds, by note and offset, what a header calls each of its dates.

    `own_orders` names the notes whose own dates show the other order. `entries` holds, for a printout, the day of
    the entry that begins at each offset.
    """

    notes: list[Note]
    birth_date: Day | None = None
    date_order: DateOrder = "mdy"
    warnings: tuple[str, ...] = ()
    roles: dict[str, dict[int, str]] = {}
    own_orders: dict[str, DateOrder] = {}
    entries: dict[str, dict[int, date]] = {}


def date_notes(patient: Patient, order: DateOrder | None = None) -> DatedNotes:
    """The notes come oldest first and the undated last, whatever order they were given in."""
    sources = sorted(patient.notes, key=lambda note: _natural(note.id))
    found = [_find_dates(source) for source in sources]
    warnings: list[str] = []
    own_orders: dict[str, DateOrder] = {}
    table_order = order
    if order is None:
        order, doubt = settle_order(found)
        warnings += [doubt] if doubt else []
        shown = {source.id: only_order(dates.written()) for source, dates in zip(sources, found, strict=True)}
        own_orders = {note: own for note, own in shown.items() if own and own != order}
        table_order = only_order(dates.in_table for dates in found if dates.in_table)
    notes = [
        _date_note(source, dates, own_orders.get(source.id, order), table_order or order)
        for source, dates in zip(sources, found, strict=True)
    ]
    sure_days = sorted({date.fromisoformat(note.date) for note, sure in notes if note.date and sure})
    ward_days = sorted({date.fromisoformat(note.date) for note, _ in notes if note.date and note.kind in _ON_WARD})
    dated, roles, births, entries = [], {}, {}, {}
    for source, dates, (note, sure) in zip(sources, found, notes, strict=True):
        own_order = own_orders.get(note.id, order)
        if printout := _printout_entries(dates, note, own_order):
            entries[note.id] = printout
            note = replace(note, date=max(printout.values()).isoformat())
        roles[note.id] = {
            field.start: _role(field, note, own_order) for field in dates.fields if _is_header(field, note, own_order)
        }
        header = None if sure else yearless_date(dates, own_order, (sure_days, ward_days))
        if header is None and note.date is None:
            header = lone_date(dates, own_order)
        if header:
            roles[note.id][header[0]] = "note"
            note = replace(note, date=header[1].isoformat(), date_source="header")
        dated.append(note)
        born = next((field.written for field in dates.fields if field.name == "birth" and not field.prose), None)
        if born and (birth := whole_day(born, own_order, sure_days[-1] if sure_days else None, ahead=0)):
            births[note.id] = birth.isoformat()
        if source.date and source.date.strip() and note.date_source != "table":
            warnings.append(f"{note.id}: the date given for it cannot be read as a day")
        if note.date is None:
            remedy = "give one with --note-dates, or name a table's --date-column"
            warnings.append(f"{note.id}: no date found in its header or name; {remedy}")
    birth_date = patient.birth_date or next((day for day, _ in Counter(births.values()).most_common(1)), None)
    warnings += _strangers(births, "birth date", birth_date)
    if birth_date and not _EARLIEST_BIRTH <= birth_date <= (sure_days[-1].isoformat() if sure_days else _LATEST_BIRTH):
        warnings.append("the birth date is not used: it is a placeholder, or lies after the last note")
        birth_date = None
    warnings += _other_record_numbers(sources)
    dated.sort(key=lambda note: (note.date is None, note.date or "", _ORDER_OF_DAY.index(note.kind) * bool(note.date)))
    return DatedNotes(dated, birth_date, order, tuple(warnings), roles, own_orders, entries)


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
        for spelling in dict.fromkeys((part, spaced, month_first)):
            if written := _first_date(spelling):
                return written
    return None


def _find_dates(source: SourceNote) -> Dates:
    phrases = with_header_ranges(source.text, find_whole_dates(source.text))
    fields = read_fields(source.text, phrases)
    return Dates(source.text, phrases, fields, _first_date(source.date or ""), _date_in_name(source.id))


def _iso(written: CalendarDate | None, order: DateOrder) -> str | None:
    day = whole_day(written, order) if written else None
    return day.isoformat() if day else None


def _date_note(source: SourceNote, dates: Dates, order: DateOrder, table_order: DateOrder) -> tuple[Note, bool]:
    """The note, and whether its date is a sure one and no last resort."""
    named: dict[str, str] = {}
    told: dict[str, str] = {}
    for field in dates.fields:
        if day := _iso(field.written, order):
            (told if field.prose else named).setdefault(field.name, day)
    kind = note_kind(source)
    ends_stay = "discharged" in named and not named.keys() & {"visit", "note", "bare", "lesser"}
    if ends_stay and ("admitted" in named or kind in ("other", "letter")):
        kind = "discharge"
    preferred = _PREFERENCES.get(kind, _USUAL)
    sure: list[tuple[str | None, _Source]] = [
        (_iso(dates.in_table, table_order), "table"),
        (_visit_of_letter(named, told) if kind in ("letter", "clinic") else None, "header"),
        *((named.get(name), "header") for name in preferred),
        (_iso(dates.in_name, order), "file_name"),
    ]
    written = ("sent", "signed", "completed")
    stamps = (*written, "performed") if kind == "discharge" else ("performed", *written)
    last_resorts: list[tuple[str | None, _Source]] = [
        *((named.get(name), "header") for name in stamps),
        *((told.get(name), "header") for name in preferred),
        *((named.get(name), "header") for name in _LAST_RESORTS),
    ]
    note_date, date_source = next((choice for choice in sure + last_resorts if choice[0]), (None, None))
    # A sentence may tell of an older stay.
    recent = {name: day for name, day in told.items() if note_date and 0 <= _days_from(day, note_date) <= _LONG_STAY}
    stay = recent | named if kind in ("progress", "discharge") else named
    note = Note(
        id=source.id,
        kind=kind,
        date=note_date,
        date_source=date_source,
        admitted=stay.get("admitted"),
        discharged=(stay if kind == "discharge" else named).get("discharged"),
        performed=named.get("performed") or named.get("collected"),
        text=source.text,
    )
    return note, any(day for day, _ in sure)


def _printout_entries(dates: Dates, note: Note, order: DateOrder) -> dict[int, date]:
    """A note is a printout if the date that it was given only opens one of several entries."""
    source = next((field for field in dates.fields if _iso(field.written, order) == note.date), None)
    if note.date_source != "header" or source is None or source.name != "bare":
        return {}
    entries = dated_entries(dates, order)
    return entries if source.start in entries and len(entries) > 1 else {}


def _days_from(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


def _visit_of_letter(named: dict[str, str], told: dict[str, str]) -> str | None:
    """A letter that says "I saw her on 3 March" is of that visit, if it was written soon after."""
    visit, written = told.get("visit"), named.get("note") or named.get("bare")
    if "visit" in named or visit is None or written is None:
        return None
    return visit if 0 <= _days_from(visit, written) <= _DAYS_TO_TYPE else None


def _is_header(field: Field, note: Note, order: DateOrder) -> bool:
    """A date with no name is the header's only if it is the note's date."""
    return not field.prose and (field.name != "bare" or _iso(field.written, order) == note.date)


def _role(field: Field, note: Note, order: DateOrder) -> str:
    if field.name in ("birth", "admitted", "discharged", "performed"):
        return field.name
    if field.name == "collected":
        return "performed"
    return "note" if field.name != "clerical" and _iso(field.written, order) == note.date else "clerical"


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
