"""Reads a folder of .txt notes, or a folder of such folders."""

import os
from collections.abc import Iterator
from pathlib import Path

from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.records import SourceNote
from clinseq.pipeline.sources.charts import (
    MAX_NOTE_BYTES,
    Chart,
    Cohort,
    LeftOut,
    Reading,
    Unread,
    check_note_size,
    check_text,
    make_chart,
    refused_chart,
    too_large,
    undecodable,
)
from clinseq.pipeline.store import MANIFEST

_ABOUT_THE_FOLDER = frozenset({"readme", "license", "licence", "notice", "copying", "changelog"})
# A file of these kinds is likely a note, so leaving it out deserves a warning.
_DOCUMENTS = (".pdf", ".doc", ".docx", ".rtf", ".odt", ".html", ".htm", ".xml", ".hl7", ".ndjson", ".text", ".md")
_NOT_TEXT = "it may be a note, but in a folder of notes only .txt files are read"
_STRAY = "it is in no patient's folder"


def read_folder(folder: Path, reading: Reading, out: Path | None = None) -> Cohort | None:
    """None if there is no note in or below it. `out`, and what any earlier run wrote, is passed over inside it."""
    entries = _entries(folder)
    subfolders = [path for path in entries if _is_folder(path) and not _is_output(path)]
    if out and _is_folder(out) and not _is_output(out):
        is_inside = any(out.resolve().is_relative_to(path.resolve()) for path in subfolders)
        if is_inside and _holds_notes(out):
            raise UsageError(f"{out}: holds notes of INPUT; name another folder with -o")
        subfolders = [path for path in subfolders if path.resolve() != out.resolve()]
    own = next((path for path in entries if _is_note(path)), None)
    below = next((path for path in subfolders if _holds_notes(path)), None)
    if not own and not below:
        return None
    if own and below and not reading.layout:
        raise UsageError(
            f"{folder}: has notes both in it ({own.name}) and below it ({below.name}/). Say --layout patient if all "
            "are of one patient, or --layout cohort if each folder in it is a patient"
        )
    if reading.layout == "patient" or not (below or reading.layout):
        name = _legible(Path(os.path.normpath(folder.absolute())).name)
        return Cohort("a folder of one patient's notes", [name], iter([_read_patient(folder, name, reading)]))
    if not below:
        raise UsageError(f"{folder}: --layout cohort needs a folder for each patient, and no folder in it has notes")
    patients = set(subfolders)
    left_out = [LeftOut(_legible(path.name), _why_not(path) or _STRAY) for path in entries if path not in patients]
    return Cohort(
        "a folder of patients' folders",
        [_legible(path.name) for path in subfolders],
        (_read_member(path, reading) for path in subfolders),
        left_out=tuple(left_out),
        warnings=tuple(
            f"{item.name}: left out: {item.reason}" for item in left_out if item.reason in (_STRAY, _NOT_TEXT)
        ),
    )


def _legible(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{_legible(str(folder))}: {error.strerror}") from None


def _is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "~$")) or path.name == "__MACOSX"


def _is_folder(path: Path) -> bool:
    return not _is_hidden(path) and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises if it may not look)


def _is_output(folder: Path) -> bool:
    """An export in it may hold .txt files, but only in folders of its own."""
    try:
        return (folder / ".lock").exists() and any(folder.glob(f"*/{MANIFEST}")) and not any(folder.glob("*.txt"))
    except OSError:
        return False


def _is_note(path: Path) -> bool:
    return _why_not(path) is None


def _why_not(path: Path) -> str | None:
    if _is_hidden(path):
        return "it is hidden"
    if _is_folder(path):
        return "it is a link to a folder" if path.is_symlink() else "it is the output folder"
    if path.stem.lower() in _ABOUT_THE_FOLDER:
        return "it describes the folder"
    if path.suffix.lower() in _DOCUMENTS:
        return _NOT_TEXT
    return None if path.suffix.lower() == ".txt" else "it is not a .txt file"


def _files(folder: Path) -> Iterator[Path]:
    """Links to folders are not followed: they may lead in circles, or to another patient."""
    for path in _entries(folder):
        if _is_folder(path) and not path.is_symlink() and not _is_output(path):
            yield from _files(path)
        else:
            yield path


def _holds_notes(folder: Path) -> bool:
    try:
        return any(map(_is_note, _files(folder)))
    except InputError:
        # It may well hold notes, and reading it will report why it cannot be listed.
        return True


def _read_member(folder: Path, reading: Reading) -> Chart:
    name = _legible(folder.name)
    try:
        entries = _entries(folder)
    except InputError as error:
        return refused_chart(name, str(error))
    if not (reading.layout or any(map(_is_note, entries))) and sum(map(_holds_notes, filter(_is_folder, entries))) > 1:
        return refused_chart(
            name,
            f"{_legible(str(folder))}: has only folders of notes, which may be several patients. Give it as INPUT "
            "if they are, or say --layout cohort if they are one",
        )
    return _read_patient(folder, name, reading)


def _read_patient(folder: Path, name: str, reading: Reading) -> Chart:
    where = _legible(str(folder))
    try:
        files = {_legible(path.relative_to(folder).as_posix()): path for path in _files(folder)}
    except InputError as error:
        return refused_chart(name, str(error))
    left_out = {note: LeftOut(note, reason) for note, path in files.items() if (reason := _why_not(path))}
    notes = {note: path for note, path in files.items() if note not in left_out}
    if not notes:
        return refused_chart(name, f"{where}: holds no .txt notes")
    if reason := too_large(len(notes), sum(size for size in map(_size, notes.values()) if size <= MAX_NOTE_BYTES)):
        return refused_chart(name, f"{where}: {reason}")
    found = [_read_note(note, path, reading.encoding) for note, path in notes.items()]
    warnings = [f"{item.name}: left out: {item.reason}" for item in left_out.values() if item.reason == _NOT_TEXT]
    return make_chart(name, where, [*found, *left_out.values()], warnings)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _read_note(note: str, path: Path, encoding: str) -> SourceNote | Unread:
    try:
        check_note_size(path.stat().st_size)
        if not path.is_file():
            raise InputError("not a regular file")
        text = path.read_bytes().decode(encoding)
        check_text(text)
    except OSError as error:
        reason = str(error.strerror)
    except UnicodeError:
        reason = undecodable(encoding)
    except InputError as error:
        reason = str(error)
    else:
        return SourceNote(note, text)
    return Unread(note, _legible(str(path)), reason)
