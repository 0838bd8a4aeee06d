"""Exports the patients of OUT in one format."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from clinseq.pipeline import store
from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.exports.anafora import write_anafora
from clinseq.pipeline.exports.brat import annotation_conf, write_brat
from clinseq.pipeline.exports.fhir import bundle_bytes
from clinseq.pipeline.exports.files import write_file
from clinseq.pipeline.exports.gold import write_labels
from clinseq.pipeline.exports.omop import write_omop
from clinseq.pipeline.exports.patients import Timeline, read_patient
from clinseq.pipeline.exports.table import write_csv
from clinseq.pipeline.outputs.finished import each_patient, gap_warnings

# The suffix that asks for one file.
_ONE_FILE = {"csv": ".csv", "fhir": ".json", "omop": ".csv"}
_FILE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson", ".xml", ".gz", ".zip")


class Exported(Struct):
    """`faults` name the patients that could not be read or written. The rest are exported."""

    patients: int = 0
    warnings: list[str] = []
    faults: list[str] = []


def _write_bundle(timeline: Timeline, stem: Path) -> None:
    write_file(stem.with_name(f"{stem.name}.json"), bundle_bytes([timeline]))


_BY_PATIENT: dict[str, Callable[[Timeline, Path], None]] = {
    "fhir": _write_bundle,
    "brat": write_brat,
    "anafora": write_anafora,
    "gold": write_labels,
}


def export_cohort(out: Path, format: str, path: Path, unreviewed: bool = False, force: bool = False) -> Exported:
    """`unreviewed` lets gold hold patients that have no corrections. `force` writes into a folder that is not empty."""
    is_file = format == "csv" or path.suffix.lower() == _ONE_FILE.get(format)
    folders = store.patient_folders(out)
    _check_name(path, format, is_file)
    _check_target(path, is_file, force)
    result = Exported(warnings=gap_warnings(out))
    if format == "gold" and not unreviewed:
        folders = _reviewed(out, folders, result.warnings)
    if not is_file:
        store.make_folder(path)
    faults = result.faults
    if format == "csv":
        write_csv(each_patient(folders, read_patient, faults), path)
    elif format == "omop":
        result.warnings += write_omop(list(each_patient(folders, _with_day_extracted, faults)), path)
    elif is_file:
        write_file(path, bundle_bytes(each_patient(folders, read_patient, faults)))
    else:
        list(each_patient(folders, partial(_write_patient, format, path), faults))
    if format == "brat":
        write_file(path / "annotation.conf", annotation_conf())
    result.patients = len(folders) - len(faults)
    return result


def _write_patient(format: str, path: Path, folder: Path) -> None:
    timeline = read_patient(folder)
    _BY_PATIENT[format](timeline, store.patient_folder(path, timeline.patient))


def _with_day_extracted(folder: Path) -> tuple[Timeline, str]:
    """The files themselves hold no time of day, so that the same input gives the same bytes."""
    return read_patient(folder), datetime.fromtimestamp(
        (folder / store.MENTIONS).stat().st_mtime, UTC
    ).date().isoformat()


def _check_name(path: Path, format: str, is_file: bool) -> None:
    """Refuses a name that promises something other than what would be written."""
    if str(path) == "-":
        raise UsageError("an export is not written to stdout; name a file or a folder with -o")
    suffix = path.suffix.lower()
    if suffix in _FILE_SUFFIXES and suffix != _ONE_FILE.get(format):
        written = f"a {_ONE_FILE[format]} file" if is_file else "a folder"
        raise UsageError(f"{path}: this export is {written}, not a {suffix} file")


def _check_target(path: Path, is_file: bool, force: bool) -> None:
    """A folder may hold the notes themselves, or someone's edits of an earlier export."""
    try:
        if not path.exists():
            return
        if is_file and (path.is_symlink() or not path.is_file()):
            raise UsageError(f"{path}: is not a plain file, and this export is one file")
        if not is_file and not path.is_dir():
            raise UsageError(f"{path}: is a file, and this export is a folder")
        if not is_file and not force and any(path.iterdir()):
            raise UsageError(f"{path}: is not empty; name a new folder, or write over its files with --force")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def _reviewed(out: Path, folders: list[Path], warnings: list[str]) -> list[Path]:
    reviewed = [folder for folder in folders if (folder / store.CORRECTIONS).exists()]
    if not reviewed:
        raise UsageError(f"{out}: no patient has been reviewed; run `clinseq correct`, or export them all with --all")
    if left_out := sorted(set(folders) - set(reviewed)):
        warnings.append(f"left out as not reviewed (--all takes them too): {', '.join(each.name for each in left_out)}")
    return reviewed
