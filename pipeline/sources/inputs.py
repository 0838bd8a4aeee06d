"""Chooses the reader for INPUT."""

from pathlib import Path

from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.sources.charts import Cohort, LeftOut, Reading
from clinseq.pipeline.sources.fhir import is_fhir, read_fhir
from clinseq.pipeline.sources.folders import read_folder
from clinseq.pipeline.sources.note_dates import with_note_dates
from clinseq.pipeline.sources.rows import JSON, EncodingError, suffix_of
from clinseq.pipeline.sources.tables import read_table


def open_input(source: Path, reading: Reading, note_dates: Path | None = None, out: Path | None = None) -> Cohort:
    """Raises UsageError if nothing can be read. Any lesser fault is a failure in the cohort or in a chart."""
    try:
        cohort = _open_folder(source, reading, out) if source.is_dir() else _open_file(source, reading)
        if note_dates:
            cohort = with_note_dates(cohort, note_dates, reading)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    except EncodingError as error:
        raise UsageError(f"{error}; name its encoding with --encoding") from None
    except InputError as error:
        raise UsageError(str(error)) from None
    return cohort


def _open_file(path: Path, reading: Reading) -> Cohort:
    path.stat()
    if suffix_of(path) in JSON and is_fhir(path, reading.encoding):
        _refuse_columns(path, "FHIR", reading)
        return read_fhir(path, [path], reading)
    try:
        return read_table(path, reading)
    except InputError as error:
        if suffix_of(path) != ".txt" or isinstance(error, EncodingError):
            raise
        raise InputError(f"{error}. If this file is a note, give the folder that it is in") from None


def _open_folder(folder: Path, reading: Reading, out: Path | None) -> Cohort:
    if cohort := read_folder(folder, reading, out):
        _refuse_columns(folder, "a folder of notes", reading)
        return cohort

    entries = sorted(folder.iterdir())
    files = {path: None for path in entries if _may_be_fhir(path, reading.encoding)}
    if not files:
        raise InputError(
            f"{folder}: holds no .txt notes and no FHIR files; convert other notes to .txt, or for a table, give the "
            "file itself"
        )
    _refuse_columns(folder, "FHIR", reading)
    left_out = [LeftOut(path.name, "it is not a FHIR file") for path in entries if path not in files]
    return read_fhir(folder, list(files), reading, left_out)


def _refuse_columns(source: Path, kind: str, reading: Reading) -> None:
    if reading.columns:
        raise InputError(f"{source}: is {kind}, and the column options are for a table")


def _may_be_fhir(path: Path, encoding: str) -> bool:
    try:
        return suffix_of(path) in JSON and not path.name.startswith(".") and is_fhir(path, encoding)
    except InputError:
        # Reading it will report the damage.
        return True
