"""File names for notes, whose ids may be any text, and files that only their owner can read."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from clinseq.pipeline.jsonl import write_atomically
from clinseq.pipeline.store import make_folder

_LONGEST_STEM = 80


def file_stems(note_ids: Iterable[str]) -> dict[str, str]:
    """Letters, digits, `-` and `_` only, and distinct even where file names ignore case."""
    stems = {}
    uses: Counter[str] = Counter()
    for id in note_ids:
        stem = re.sub(r"[^\w-]", "_", re.sub(r"\.txt\Z", "", id, flags=re.I), flags=re.ASCII)[:_LONGEST_STEM] or "_"
        uses[stem.lower()] += 1
        stems[id] = stem if uses[stem.lower()] == 1 else f"{stem}~{uses[stem.lower()]}"
    return stems


def write_file(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    write_atomically(path, content)


def csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]], encoding: str = "utf-8") -> bytes:
    """As in RFC 4180. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(rows)
    return text.getvalue().encode(encoding)
