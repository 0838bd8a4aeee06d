"""Turns the entries of a table or of FHIR, which come in any order, into one chart a patient."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import DateOrder, SourceNote
from clinseq.pipeline.sources.charts import (
    MAX_PATIENT_BYTES,
    Chart,
    LeftOut,
    Unread,
    make_chart,
    refused_chart,
    too_large,
)
from clinseq.pipeline.sources.spool import Spool
from clinseq.pipeline.sources.table_dates import birth_day, with_month_named

_LONGEST_ID = 300
_NO_ID = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "\\n", "-", "?", "unknown"})
# Digits in a made-up id could be read as the note's date, and vowels as its kind.
_CONSONANTS = str.maketrans("0123456789abcdef", "bcdfghjklmnpqrst")


class Entry(Struct, frozen=True, omit_defaults=True):
    """A note, or with `line` a part of one. `fault` says why it cannot be read, `left_out` why it should not be."""

    where: str
    note: str = ""
    text: str = ""
    date: str | None = None
    title: str | None = None
    birth: str | None = None
    line: int | None = None
    fault: str | None = None
    left_out: str | None = None
    warning: str | None = None


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _NO_ID


def as_id(cell: str) -> str:
    """A data frame writes the id 12 as 12.0 once its column has a gap."""
    return re.sub(r"\A(\d+)\.0\Z", r"\1", cell.strip())


def check_patient_id(patient: str) -> None:
    """Refuses the ids under which different patients would run together."""
    if is_missing(patient):
        raise InputError("no patient id")
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", patient):
        raise InputError("a spreadsheet has rounded the patient id; save that column as text")
    if len(patient) > _LONGEST_ID or "\n" in patient:
        raise InputError("the patient's cell holds no id: it is too long, or has several lines")


def spooled_chart(
    spool: Spool[Entry], patient: str, where: str, order: DateOrder | None = None, birth_order: DateOrder | None = None
) -> Chart:
    # What is spooled is larger than its text, so this only spares the memory; the exact limit follows.
    if spool.size(patient) > 4 * MAX_PATIENT_BYTES:
        return refused_chart(patient, f"{where}: {too_large(0, spool.size(patient))}")
    entries = list(_joined(spool.records(patient)))
    if reason := too_large(len(entries), sum(len(entry.text.encode()) for entry in entries)):
        return refused_chart(patient, f"{where}: patient {patient} has {reason}")
    found: list[SourceNote | Unread | LeftOut] = []
    warnings: list[str] = []
    for entry in _uniquely_named(entries, warnings):
        if entry.fault:
            found.append(Unread(entry.note, entry.where, entry.fault))
        elif entry.left_out:
            found.append(LeftOut(entry.note, entry.left_out))
        else:
            found.append(SourceNote(entry.note, entry.text, with_month_named(entry.date, order), entry.title))
        warnings += [f"{entry.note}: {entry.warning}"] if entry.warning else []
    births = {birth_day(spelled, birth_order or order) for spelled in {entry.birth for entry in entries} if spelled}
    if len(births - {None}) > 1:
        warnings.append("its rows give different birth dates; check that all notes are of one patient")
    elif None in births:
        warnings.append("the birth date given for it cannot be read as one day; write it as YYYY-MM-DD")
    return make_chart(patient, where, found, warnings, births.pop() if len(births) == 1 else None)


def _joined(entries: Iterable[Entry]) -> Iterator[Entry]:
    parts: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.line is None or not entry.note:
            yield entry
        else:
            parts.setdefault(entry.note, []).append(entry)
    for rows in parts.values():
        lines = sorted({(row.line, row.text): row for row in rows}.values(), key=lambda row: (row.line, row.text))
        whole = replace(lines[0], text="\n".join(row.text for row in lines))
        fault = next((row for row in lines if row.fault), None)
        yield fault or whole


def _content_name(entry: Entry) -> str:
    content = f"{entry.date}\0{entry.title}\0{entry.text}\0{entry.fault}\0{entry.left_out}"
    return hashlib.sha256(content.encode()).hexdigest()[:12].translate(_CONSONANTS)


def _uniquely_named(entries: Iterable[Entry], warnings: list[str]) -> Iterator[Entry]:
    """Names come from the content and never from the row, so that the order of the rows does not count."""
    by_id: dict[str, dict[str, Entry]] = {}
    for entry in entries:
        content = _content_name(entry)
        note = entry.note or f"note-{content}"
        if content in by_id.setdefault(note, {}) and entry.fault:
            content += f"-{len(by_id[note])}"
        elif content in by_id[note]:
            warnings.append(f"{note}: is a duplicate, given more than once; it is read once")
        by_id[note][content] = entry
    for note, versions in by_id.items():
        if len(versions) > 1:
            warnings.append(f"{note}: {len(versions)} different notes have this id; each is read under a longer one")
        for content, entry in versions.items():
            yield replace(entry, note=note if len(versions) == 1 else f"{note}~{content}")
