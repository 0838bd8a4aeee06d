"""A labelled corpus in any of the formats that clinseq trains on, recognised by its files."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.corpora.anafora import read_anafora
from clinseq.pipeline.corpora.brat import read_brat
from clinseq.pipeline.corpora.e3c import read_e3c
from clinseq.pipeline.corpora.gold import GOLD_FILE, read_gold
from clinseq.pipeline.corpora.inline import EVENTS_FILE, read_inline
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.corpora.negex import read_negex
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.jsonl import read_bytes

Format = Literal["inline", "gold", "brat", "anafora", "e3c", "negex"]

_EXPECTED = (
    f"patient folders with .note files or {GOLD_FILE}, brat .ann files, Anafora XML, E3C's XMI or NegEx's .tsv table"
)
# These two formats belong to one corpus each.
_FORMAT_LICENCES: dict[Format, str] = {"e3c": "CC BY-NC", "negex": "Apache-2.0"}
_LICENCE_TITLES = {
    "apache license version 2.0": "Apache-2.0",
    "attribution-noncommercial-sharealike": "CC BY-NC-SA",
    "attribution-noncommercial-noderiv": "CC BY-NC-ND",
    "attribution-noncommercial": "CC BY-NC",
    "attribution 4.0": "CC BY 4.0",
    "attribution 3.0": "CC BY 3.0",
    "cc0 1.0": "CC0",
    "mit license": "MIT",
}


class Corpus(Struct, frozen=True):
    """`warnings` say what the files hold that could not be used."""

    name: str
    format: Format
    licence: str | None
    patients: list[GoldPatient]
    warnings: tuple[str, ...] = ()


def read_corpus(path: Path) -> Corpus:
    """`path` is a folder of one format, one patient's folder, or one brat, E3C or NegEx file."""
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    if (path / "train").is_dir() and (path / "test").is_dir():
        raise UsageError(f"{path}: holds a train and a test split; name one of them, such as {path / 'train'}")
    by_format: dict[Format, list[Path]] = {}
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and not file.name.startswith(".") and (kind := _format(file)):
            by_format.setdefault(kind, []).append(file)
    if not by_format:
        raise UsageError(f"{path}: no labels found; expected {_EXPECTED}")
    if len(by_format) > 1:
        examples = " and ".join(f"{kind} ({files[0]})" for kind, files in by_format.items())
        raise UsageError(f"{path}: mixes {examples}; give each format's folder as a corpus of its own")
    [(kind, files)] = by_format.items()
    if path.is_file() and kind in ("inline", "gold", "anafora"):
        raise UsageError(f"{path}: is only a part of a patient; name its folder")
    patients, warnings = _read(kind, path, files)
    if not any(patient.mentions for patient in patients):
        raise InputError(f"{path}: no problem, test, procedure, medication or encounter is marked in its {kind} files")
    whole = path.resolve()
    split = whole.name in ("train", "dev", "test")
    licence = _licence(whole) or (_licence(whole.parent) if split else None) or _FORMAT_LICENCES.get(kind)
    name = f"{whole.parent.name}/{whole.name}" if split else whole.name
    return Corpus(name, kind, licence, sorted(patients, key=lambda patient: patient.id), warnings)


def _format(file: Path) -> Format | None:
    if file.name == GOLD_FILE:
        return "gold"
    if file.suffix == ".note" or file.name == EVENTS_FILE:
        return "inline"
    if file.suffix == ".ann":
        return "brat"
    if file.suffix in (".xml", ".xmi"):
        return "e3c" if b"<xmi:XMI" in read_bytes(file)[:1000] else "anafora"
    return "negex" if file.suffix == ".tsv" and b"negation_status" in read_bytes(file)[:1000].lower() else None


def _read(kind: Format, root: Path, files: list[Path]) -> tuple[list[GoldPatient], tuple[str, ...]]:
    if kind == "anafora":
        return read_anafora(root), ()
    if kind == "negex":
        return _read_tables(root, files)
    if kind in ("brat", "e3c"):
        read_file = read_brat if kind == "brat" else read_e3c
        return [replace(read_file(file), id=_name(file, root).removesuffix(file.suffix)) for file in files], ()
    folders = sorted({file.parent for file in files})
    read = read_inline if kind == "inline" else read_gold
    unlabelled = sorted(set(root.glob("*/")) - {above for folder in folders for above in (folder, *folder.parents)})
    warnings = () if root in folders else tuple(f"{folder}: no labels, so not used" for folder in unlabelled)
    return [replace(read(folder), id=_name(folder, root)) for folder in folders], warnings


def _read_tables(root: Path, files: list[Path]) -> tuple[list[GoldPatient], tuple[str, ...]]:
    patients: list[GoldPatient] = []
    warnings = []
    for file in files:
        rows, unplaced = read_negex(file)
        patients += (replace(row, id=f"{_name(file, root)}/{row.id}") for row in rows)
        if unplaced:
            warnings.append(
                f"{file}: {len(unplaced)} of {len(rows) + len(unplaced)} rows are not used, since their concept is "
                f"not in their sentence (the first is line {unplaced[0]})"
            )
    return patients, tuple(warnings)


def _name(path: Path, root: Path) -> str:
    return root.resolve().name if path == root else path.relative_to(root).as_posix()


def _licence(folder: Path) -> str | None:
    for path in sorted(folder.glob("LICEN[CS]E*")):
        title = " ".join(read_bytes(path)[:400].decode(errors="replace").lower().split())
        return next((name for words, name in _LICENCE_TITLES.items() if words in title), f"see its {path.name} file")
    return None
