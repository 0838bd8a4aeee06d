"""Reads a table with a note in each row."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import DateOrder
from clinseq.pipeline.sources.charts import Cohort, Failure, Reading, check_text, undecodable
from clinseq.pipeline.sources.columns import check_unambiguous, find_columns
from clinseq.pipeline.sources.entries import Entry, as_id, check_patient_id, is_missing, spooled_chart
from clinseq.pipeline.sources.rows import Header, Row, is_decoded, read_rows
from clinseq.pipeline.sources.spool import Spool
from clinseq.pipeline.sources.table_dates import column_order, shown_order

_LONGEST_EXCEL_CELL = 32_767


def read_table(path: Path, reading: Reading) -> Cohort:
    @lru_cache(maxsize=64)
    def columns_of(names: tuple[str, ...]) -> dict[str, int]:
        return find_columns(names, reading.columns)

    def is_header(names: tuple[str, ...]) -> bool:
        roles = columns_of(names).keys()
        # A title such as "Notes" above the table is no header.
        known = "patient" in roles or (reading.layout == "patient" and (len(roles) > 1 or "text" in reading.columns))
        return known and roles >= {"text", *reading.columns}

    spool, failures = Spool(Entry), []
    used: dict[str, str] = {}
    orders: set[DateOrder | None] = set()
    birth_orders: set[DateOrder | None] = set()
    checked: tuple[str, ...] = ()
    for row in read_rows(path, Header(is_header, _wanted(reading)), reading.encoding):
        columns = columns_of(row.names)
        if row.names != checked:
            check_unambiguous(str(path), row.names, columns)
            checked = row.names
            used = {role: row.names[place] for role, place in columns.items()} | used
        cells = {role: row.cell(place) for role, place in columns.items()}
        try:
            if not row.fault and max(columns["text"], columns.get("patient", 0)) >= len(row.cells):
                raise InputError("fewer cells than the header has; put quotes around a cell that holds a line break")
            patient = _patient_of(row, cells, path, reading)
            if "patient" in columns and row.names[columns["patient"]].lower() != used["patient"].lower():
                raise InputError(f"the patient is not given by {used['patient']}, as in the rows above")
        except InputError as error:
            failures.append(Failure(message=f"{row.where}: {error}"))
            continue
        entry = _entry(row.where, cells, reading.encoding)
        orders.add(shown_order(entry.date or ""))
        birth_orders.add(shown_order(entry.birth or ""))
        spool.add(patient, entry)
    patients = spool.groups()
    if not patients:
        raise InputError(failures[0].message if failures else f"{path}: no rows below the header")
    if reading.layout == "patient" and len(patients) > 1:
        raise InputError(f"{path}: --layout patient was given, but {used['patient']} names {len(patients)} patients")
    mixed = (f"{path}: some dates have the day first and some the month",) if orders >= {"mdy", "dmy"} else ()
    order = column_order(orders) or reading.date_order
    return Cohort(
        f"a table ({', '.join(f'{role}: {name}' for role, name in used.items())})",
        patients,
        (spooled_chart(spool, patient, str(path), order, column_order(birth_orders)) for patient in patients),
        tuple(failures),
        warnings=mixed,
    )


def _wanted(reading: Reading) -> str:
    if reading.columns:
        return f"a patient and a text column, and those named: {', '.join(reading.columns.values())}"
    return (
        "a patient and a text column, such as patient_id and note_text. Name yours with --patient-column and "
        "--text-column, or say --layout patient if all rows are of one patient"
    )


def _patient_of(row: Row, cells: Mapping[str, str], path: Path, reading: Reading) -> str:
    if row.fault:
        raise InputError(row.fault)
    patient = as_id(cells.get("patient", Path(path.name.removesuffix(".gz")).stem))
    if not is_decoded(patient):
        raise InputError(undecodable(reading.encoding))
    check_patient_id(patient)
    return patient


def _entry(where: str, cells: Mapping[str, str], encoding: str) -> Entry:
    given = {role: cell.strip() for role, cell in cells.items() if is_decoded(cell) and not is_missing(cell)}
    note, text = as_id(given.get("note", "")), cells["text"] if "text" in given else ""
    line = as_id(given.get("line", ""))
    number = int(line) if line.isdecimal() and len(line) < 10 else None
    try:
        if not all(map(is_decoded, cells.values())):
            raise InputError(undecodable(encoding))
        check_text(text)
    except InputError as error:
        return Entry(where, note, line=number, fault=str(error))
    cut = "is as long as Excel lets a cell be, so its end may be lost" if len(text) == _LONGEST_EXCEL_CELL else None
    return Entry(where, note, text, given.get("date"), given.get("title"), given.get("birth"), number, warning=cut)
