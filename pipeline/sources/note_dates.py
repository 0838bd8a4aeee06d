"""Reads --note-dates: a table of patient, note and date."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.sources.charts import Chart, Cohort, Reading, undecodable
from clinseq.pipeline.sources.columns import check_unambiguous, find_columns
from clinseq.pipeline.sources.entries import Entry, as_id, is_missing
from clinseq.pipeline.sources.rows import Header, is_decoded, read_rows
from clinseq.pipeline.sources.spool import Spool
from clinseq.pipeline.sources.table_dates import column_order, shown_order, with_month_named

_ROLES = ("patient", "note", "date")


def with_note_dates(cohort: Cohort, path: Path, reading: Reading) -> Cohort:
    """The table may cover more patients than the cohort. For one patient it needs no patient column."""
    needed = _ROLES if len(cohort.patients) > 1 else _ROLES[1:]
    header = Header(
        lambda names: find_columns(names, {}, _ROLES).keys() >= set(needed), f"the columns {', '.join(needed)}"
    )
    spool = Spool(Entry)
    orders: set[DateOrder | None] = set()
    for row in read_rows(path, header, reading.encoding):
        columns = find_columns(row.names, {}, _ROLES)
        check_unambiguous(str(path), row.names, columns)
        cells = {role: as_id(row.cell(place)) for role, place in columns.items()}
        if row.fault or not all(map(is_decoded, cells.values())):
            raise InputError(f"{row.where}: {row.fault or undecodable(reading.encoding)}")
        if "" in (cells["note"], cells.get("patient")):
            raise InputError(f"{row.where}: a row needs a patient and a note")
        if not is_missing(cells["date"]):
            spool.add(cells.get("patient", cohort.patients[0]), Entry(row.where, cells["note"], date=cells["date"]))
            orders.add(shown_order(cells["date"]))
    order = column_order(orders) or reading.date_order
    charts = (_dated(chart, spool.records(chart.patient.id), order) for chart in cohort.charts)
    return replace(cohort, charts=charts, warnings=(*cohort.warnings, *other_patients(path, spool.groups(), cohort)))


def other_patients(path: Path, named: Iterable[str], cohort: Cohort) -> Iterator[str]:
    if others := sorted(set(named) - set(cohort.patients)):
        yield f"{path}: names {len(others)} patient(s) who are not in the input, such as {others[0]}"


def _dated(chart: Chart, entries: Iterable[Entry], order: DateOrder | None) -> Chart:
    """A note may be named without its `.txt`."""
    ids = {note.id for note in chart.patient.notes}
    known = ids | {item.name for item in chart.left_out} | {failure.note for failure in chart.failures}
    dates: dict[str, set[str | None]] = {}
    for entry in entries:
        name = entry.note if entry.note in ids else entry.note.replace("\\", "/")
        name = f"{name}.txt" if name not in ids and f"{name}.txt" in ids else name
        dates.setdefault(name, set()).add(with_month_named(entry.date, order))
    warnings = [f"{name}: --note-dates names it, but there is no such note" for name in sorted(dates.keys() - known)]
    warnings += [
        f"{name}: --note-dates gives it two dates, so neither is used" for name in sorted(dates) if len(dates[name]) > 1
    ]
    given = {name: days.pop() for name, days in dates.items() if len(days) == 1}
    notes = tuple(replace(note, date=given.get(note.id, note.date)) for note in chart.patient.notes)
    return replace(chart, patient=replace(chart.patient, notes=notes), warnings=(*chart.warnings, *warnings))
