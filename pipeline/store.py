"""A patient's folder in OUT: its name, its manifest, and reading and writing each stage's files.

A stage first strikes itself from the manifest, then writes its files, and enters itself last. So whenever a run is
cut short, the manifest vouches only for files that are whole and that belong together.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.jsonl import read_bytes, read_jsonl, write_atomically
from clinseq.pipeline.records import (
    FORMAT,
    DateOrder,
    Day,
    Event,
    Extraction,
    Mention,
    Note,
    NoteSequence,
    Pair,
    Sentence,
    TimeExpression,
)

MANIFEST, PAGE, CORRECTIONS = "manifest.json", "timeline.html", "corrections.jsonl"
EXTRACTED = NOTES, SENTENCES, TIMES, MENTIONS = "notes.jsonl", "sentences.jsonl", "times.jsonl", "mentions.jsonl"
SCORED = SEQUENCES, PAIRS = "sequences.jsonl", "pairs.jsonl"
TIMELINE = "timeline.jsonl"
# These stand in OUT itself, beside the patients.
FAILURES, INDEX = "failures.jsonl", "index.html"

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f/\\%:*?"<>|]|\A\.|\.(?=(?:jsonl|html)\Z)', re.IGNORECASE)
_LONGEST_NAME = 200


class Recipe(Struct, frozen=True):
    """All that a stage's result depends on. The same recipe gives the same bytes."""

    program: str = ""
    models: str = ""
    settings: dict[str, Any] = {}
    inputs: dict[str, str] = {}


class Stage(Struct, frozen=True):
    """`files` holds the hash of each file that the stage wrote."""

    recipe: Recipe
    files: dict[str, str]
    warnings: tuple[str, ...] = ()


class Manifest(Struct, frozen=True, kw_only=True):
    """A stage that has not finished is None. `warnings` are those of both stages."""

    format: int = FORMAT
    version: str = version("clinseq")
    patient: str
    birth_date: Day | None = None
    date_order: DateOrder = "mdy"
    warnings: tuple[str, ...] = ()
    extract: Stage | None = None
    align: Stage | None = None


class _Format(Struct):
    format: int


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Of those files that exist."""
    return {name: digest(read_bytes(folder / name)) for name in names if (folder / name).exists()}


def patient_folder(out: Path, patient: str) -> Path:
    """Always directly inside OUT, and another for each id: what a file name cannot hold is written as %XX."""
    name = _UNSAFE_IN_NAME.sub(lambda match: f"%{ord(match[0]):02X}", patient) or "%"
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name[:32]}%%{digest(patient.encode())}"
    return out / name


def patient_folders(out: Path) -> list[Path]:
    """The patients' folders in OUT, by name, unfinished ones too. OUT may also be one patient's folder."""
    try:
        if _is_patient(out):
            return [out]
        folders = sorted(folder for folder in out.iterdir() if _is_patient(folder))
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    if not folders:
        raise UsageError(f"{out}: holds no output of clinseq; name the OUT of `clinseq run INPUT -o OUT`")
    return folders


def _is_patient(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (MANIFEST, MENTIONS, TIMELINE))


def written_format(folder: Path) -> int:
    try:
        return msgspec.json.decode(read_bytes(folder / MANIFEST), type=_Format).format
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{folder / MANIFEST}: {error}; run `clinseq run` again") from None


def read_manifest(folder: Path) -> Manifest:
    if (found := written_format(folder)) != FORMAT:
        remedy = "upgrade clinseq" if found > FORMAT else "run `clinseq run` again"
        raise InputError(f"{folder / MANIFEST}: has format {found}, and this clinseq reads format {FORMAT}; {remedy}")
    try:
        return msgspec.json.decode(read_bytes(folder / MANIFEST), type=Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{folder / MANIFEST}: {error}; run `clinseq run` again") from None


def finished_extract(folder: Path, manifest: Manifest) -> Stage:
    if manifest.extract is None:
        raise InputError(f"{folder}: extraction failed or was cut short; see {FAILURES}, and run `clinseq run` again")
    return manifest.extract


def read_extraction(folder: Path) -> Extraction:
    """Another tool may have edited the files since, as long as they still fit the notes."""
    manifest = read_manifest(folder)
    stage = finished_extract(folder, manifest)
    notes = read_jsonl(folder / NOTES, Note)
    sentences = read_jsonl(folder / SENTENCES, Sentence)
    times = read_jsonl(folder / TIMES, TimeExpression)
    mentions = read_jsonl(folder / MENTIONS, Mention)
    _check_ids(folder / NOTES, notes)
    _check_ids(folder / MENTIONS, mentions)
    texts = {note.id: note.text for note in notes}
    _check_spans(folder / SENTENCES, sentences, texts)
    _check_spans(folder / TIMES, times, texts)
    _check_spans(folder / MENTIONS, mentions, texts)
    return Extraction(notes, sentences, times, mentions, manifest.birth_date, manifest.date_order, stage.warnings)


def _check_ids(path: Path, records: Sequence[Note | Mention]) -> None:
    lines: dict[str, int] = {}
    for line, record in enumerate(records, 1):
        if lines.setdefault(record.id, line) != line:
            raise InputError(f"{path}, line {line}: has the id of line {lines[record.id]}")


def _check_spans(path: Path, spans: Sequence[Sentence | TimeExpression | Mention], texts: Mapping[str, str]) -> None:
    for line, span in enumerate(spans, 1):
        if span.note not in texts:
            raise InputError(f"{path}, line {line}: {NOTES} has no note {span.note}")
        if not span.start <= span.end <= len(texts[span.note]):
            raise InputError(f"{path}, line {line}: {span.start}-{span.end} is not within {span.note}")
        if not isinstance(span, Sentence) and span.text != texts[span.note][span.start : span.end]:
            raise InputError(f"{path}, line {line}: the text is not that of {span.note} at {span.start}-{span.end}")


def read_timeline(folder: Path) -> list[Event]:
    manifest = read_manifest(folder)
    finished_extract(folder, manifest)
    if manifest.align is None:
        raise InputError(f"{folder}: has no timeline yet; run `clinseq align {folder.parent}`")
    events = read_jsonl(folder / TIMELINE, Event)
    then = manifest.align.recipe.inputs | manifest.align.files
    names = (*EXTRACTED, CORRECTIONS, TIMELINE)
    now = file_digests(folder, names)
    if changed := next((name for name in names if now.get(name) != then.get(name)), None):
        raise InputError(
            f"{folder / changed}: changed since the timeline was made; run `clinseq align {folder.parent}`"
        )
    return events


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder ({error.strerror})") from None


def clear_extraction(folder: Path, patient: str) -> None:
    """Leaves only the corrections, and a manifest that vouches for nothing."""
    make_folder(folder)
    _write_manifest(folder, Manifest(patient=patient))
    remove_files(folder, (PAGE, TIMELINE, *SCORED, *EXTRACTED))


def clear_timeline(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    if manifest.align:
        manifest = replace(manifest, align=None, warnings=finished_extract(folder, manifest).warnings)
        _write_manifest(folder, manifest)
    remove_files(folder, (PAGE, TIMELINE))
    return manifest


def write_extraction(folder: Path, patient: str, extraction: Extraction, recipe: Recipe | None = None) -> Manifest:
    clear_extraction(folder, patient)
    records = (extraction.notes, extraction.sentences, extraction.times, extraction.mentions)
    files = _write_files(folder, dict(zip(EXTRACTED, records, strict=True)))
    manifest = Manifest(
        patient=patient,
        birth_date=extraction.birth_date,
        date_order=extraction.date_order,
        warnings=extraction.warnings,
        extract=Stage(recipe or Recipe(), files, extraction.warnings),
    )
    _write_manifest(folder, manifest)
    return manifest


def write_timeline(
    folder: Path,
    events: Sequence[Event],
    scored: tuple[Sequence[NoteSequence], Sequence[Pair]] | None = None,
    recipe: Recipe | None = None,
    warnings: Sequence[str] = (),
) -> Manifest:
    """Without `scored`, the sequences and pairs that are in the folder stay as they are."""
    manifest = clear_timeline(folder)
    remove_files(folder, SCORED if scored else ())
    files = _write_files(folder, ({SEQUENCES: scored[0], PAIRS: scored[1]} if scored else {}) | {TIMELINE: events})
    recipe = recipe or Recipe(inputs=file_digests(folder, (*EXTRACTED, CORRECTIONS)))
    stage = Stage(recipe, files, tuple(warnings))
    manifest = replace(manifest, align=stage, warnings=manifest.warnings + stage.warnings)
    _write_manifest(folder, manifest)
    return manifest


def _write_files(folder: Path, files: Mapping[str, Iterable[object]]) -> dict[str, str]:
    digests = {}
    for name, records in files.items():
        content = msgspec.json.Encoder().encode_lines(records)
        write_atomically(folder / name, content)
        digests[name] = digest(content)
    return digests


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def remove_files(folder: Path, names: Iterable[str]) -> None:
    try:
        for name in names:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be removed ({error.strerror})") from None
