"""The rows of a table as text, below its header: delimited text, Excel, Parquet or JSON."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from clinseq.pipeline.errors import InputError

LINES_ABOVE_HEADER = 50
EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
JSON = (".jsonl", ".ndjson", ".json")

# An unclosed quote must not swallow a whole large file before it is noticed.
_LONGEST_CELL = 100_000_000


class EncodingError(InputError):
    """A whole file is not in the encoding that it was read in."""


class Row(Struct, frozen=True):
    """A line of delimited text may have fewer cells than names. A row with a `fault` has none."""

    where: str
    names: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()
    fault: str | None = None

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Header(Struct, frozen=True):
    """How to know the header among the first lines, and how to describe it to a user whose table has none."""

    matches: Callable[[tuple[str, ...]], bool]
    description: str


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_rows(path: Path, header: Header, encoding: str = "utf-8-sig") -> Iterator[Row]:
    """Empty rows and repeats of the header are passed over. Undecodable bytes stay in their cell, as surrogates."""
    suffix = suffix_of(path)
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of spreadsheet is not read; save it as .xlsx or .csv")
    if suffix in (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"):
        raise InputError(f"{path}: this kind of archive is not read; unpack it first")
    if suffix in (".pdf", ".doc", ".docx", ".rtf", ".odt"):
        raise InputError(f"{path}: this kind of document is not read; save notes as .txt files, and give their folder")
    if suffix in EXCEL:
        return _excel_rows(path, header)
    if suffix in PARQUET:
        return _parquet_rows(path, header)
    if suffix in JSON:
        return _json_rows(path, header, encoding)
    return _delimited_rows(path, header, encoding)


def is_decoded(text: str) -> bool:
    try:
        text.encode()
    except UnicodeError:
        return False
    return True


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: not a whole gzip file") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise EncodingError(f"{path}: not {encoding.removesuffix('-sig')} text") from None


def _no_header(path: Path, header: Header) -> InputError:
    return InputError(f"{path}: no header with {header.description}")


def _names(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in cells)


def _below(names: tuple[str, ...], rows: Iterable[tuple[str, list[str]]]) -> Iterator[Row]:
    while not names[-1]:
        names = names[:-1]
    for where, cells in rows:
        filled = _names(cells)
        if any(filled[len(names) :]):
            yield Row(where, fault="more cells than the header has; put quotes around a cell that holds the delimiter")
        elif any(filled) and filled[: len(names)] != names:
            yield Row(where, names, tuple(cells[: len(names)]))


def _delimited_rows(path: Path, header: Header, encoding: str) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_CELL)
    with open_text(path, encoding) as file:
        top = list(islice(file, LINES_ABOVE_HEADER + 1))
        if top and "\0" in top[0]:
            raise UnicodeError
        for above, line in enumerate(top):
            for delimiter in "\t,;|":
                names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
                if header.matches(names):
                    # Unless the header shows padding, a note's leading spaces are its own and count in offsets.
                    padded = f"{delimiter} " in line
                    yield from _below(names, _split(path, chain(top[above + 1 :], file), delimiter, padded, above + 1))
                    return
        if top and not is_decoded(top[0]):
            raise UnicodeError
    raise _no_header(path, header)


def _split(
    path: Path, lines: Iterable[str], delimiter: str, padded: bool, above: int
) -> Iterator[tuple[str, list[str]]]:
    # Strict, because a stray quote would run one patient's row into the next one's.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    line = above + 1
    try:
        for cells in reader:
            yield f"{path}, line {line}", cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is not closed, or not doubled inside a cell ({error})"
        ) from None


def _text(value: object) -> str:
    """A number or date as it would be typed: an id that was stored as 12.0 is 12."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()[:10]
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    """The readers of binary formats raise errors of many types, whose messages may quote a cell."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"not a whole {kind} file ({type(error).__name__})"
        raise InputError(f"{path}: {cause}") from None


def _excel_rows(path: Path, header: Header) -> Iterator[Row]:
    """Every sheet that has the header is read."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    found = False
    with _reading(path, "Excel"), path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = (
                (f"{path}, sheet {sheet.title}, row {number}", [unescape(_text(value)) for value in values])
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1)
            )
            top = (_names(cells) for _, cells in islice(rows, LINES_ABOVE_HEADER + 1))
            if names := next(filter(header.matches, top), None):
                found = True
                yield from _below(names, ((where, cells + [""] * len(names)) for where, cells in rows))
    if not found:
        raise _no_header(path, header)


def _parquet_rows(path: Path, header: Header) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    with _reading(path, "Parquet"), ParquetFile(path, buffer_size=2**20, pre_buffer=False) as table:
        names = _names(table.schema_arrow.names)
        if not header.matches(names):
            raise _no_header(path, header)
        batches = table.iter_batches(batch_size=256, use_threads=False)
        rows = chain.from_iterable(zip(*(column.to_pylist() for column in batch), strict=True) for batch in batches)
        for number, values in enumerate(rows, 1):
            yield Row(f"{path}, row {number}", names, tuple(map(_text, values)))


def json_objects(path: Path, encoding: str) -> Iterator[tuple[str, dict[str, Any] | str]]:
    """Where each object stands, and the object or why there is none. A .json file may hold one, an array or lines."""
    with open_text(path, encoding) as file:
        if suffix_of(path) == ".json":
            whole = _parse(file.read(), encoding)
            if isinstance(whole, dict):
                yield str(path), whole
                return
            if isinstance(whole, list):
                yield from ((f"{path}, item {number}", _object(item)) for number, item in enumerate(whole, 1))
                return
            file.seek(0)
            if not isinstance(_parse(file.readline(), encoding), dict):
                raise InputError(f"{path}: {_object(whole)}")
            file.seek(0)
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"{path}, line {number}", _object(_parse(line, encoding))


def _parse(text: str, encoding: str) -> object:
    try:
        return msgspec.json.decode(text)
    except UnicodeError:
        return InputError(f"not {encoding.removesuffix('-sig')} text")
    except msgspec.DecodeError as error:
        return InputError(str(error))
    except RecursionError:
        return InputError("JSON is nested too deeply")


def _object(value: object) -> dict[str, Any] | str:
    if isinstance(value, dict):
        return value
    return str(value) if isinstance(value, InputError) else "not a JSON object"


def _json_rows(path: Path, header: Header, encoding: str) -> Iterator[Row]:
    found, first_fault = False, None
    for where, fields in json_objects(path, encoding):
        if isinstance(fields, str):
            first_fault = first_fault or InputError(f"{where}: {fields}")
            yield Row(where, fault=fields)
        elif fields and all(isinstance(value, dict | list) for value in fields.values()):
            fault = "holds only lists or objects, not the cells of one row; write an object for each row"
            first_fault = first_fault or InputError(f"{where}: {fault}")
            yield Row(where, fault=fault)
        elif header.matches(names := _names(fields)):
            found = True
            # A nested value is no cell: it is marked as undecodable, which matters only if its column is used.
            cells = ("\udcff" if isinstance(value, dict | list) else _text(value) for value in fields.values())
            yield Row(where, names, tuple(cells))
        else:
            yield Row(where, fault=f"no fields for {header.description}")
    if not found:
        raise first_fault or _no_header(path, header)
