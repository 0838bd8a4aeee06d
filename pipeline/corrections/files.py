"""corrections.jsonl, the one file in a patient's folder that no rerun overwrites."""

from collections.abc import Sequence
from pathlib import Path

from clinseq.pipeline.corrections.actions import Correction
from clinseq.pipeline.jsonl import read_jsonl, write_jsonl
from clinseq.pipeline.store import CORRECTIONS


def read_corrections(path: Path) -> list[Correction]:
    return read_jsonl(path, Correction)  # type: ignore[arg-type]


def stored_corrections(folder: Path) -> list[Correction]:
    path = folder / CORRECTIONS
    return read_corrections(path) if path.exists() else []


def store_corrections(folder: Path, corrections: Sequence[Correction]) -> None:
    """Add to the patient's corrections. One that is given again moves to the end, where it overrides the others."""
    given = set(corrections)
    earlier = [correction for correction in stored_corrections(folder) if correction not in given]
    write_jsonl(folder / CORRECTIONS, [*earlier, *corrections])
