"""Tells the kind of a note from its title, its file name or, failing those, its telling words."""

import re
from collections.abc import Iterator
from typing import cast

from clinseq.pipeline.records import NoteKind, SourceNote
from clinseq.pipeline.times.words import lexicon

_LEXICON = lexicon("note_headers")
_KINDS = {cue: cast(NoteKind, kind) for kind, cues in _LEXICON["kinds"].items() for cue in cues}
_RANKS = {kind: rank for rank, kind in enumerate(_LEXICON["kinds"])}
_SIGNS = [(cast(NoteKind, kind), re.compile(sign, re.MULTILINE)) for kind, sign in _LEXICON["signs"].items()]

_WORDS = re.compile(r"[a-z]+")
_CELL_GAP = re.compile(r"\s{2,}|[\t|]")
_TITLE_FIELD = re.compile(r"(?:(?:[a-z]+ )?(?:type|title)|exam|examination|study) *(?::|\.\.)")
_DOCUMENT = re.compile(r"note|report|summary|letter|notification|physical|consult|h ?& ?p")
_DATED_OPERATION = re.compile(r", (?:op|operation|procedure) \d.*")
_HEAD = 1500
_HEAD_LINES = 12
_LONGEST_TITLE = 14


def note_kind(note: SourceNote) -> NoteKind:
    head = note.text[:_HEAD].lower()
    file_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", note.id.rpartition("/")[2])
    titles = list(_titles(head))
    named = [title for title in titles if _DOCUMENT.search(title)]
    kinds = map(_kind_of, [note.title or "", *named, " | ".join(titles), file_name])
    return next(filter(None, kinds), None) or next((kind for kind, sign in _SIGNS if sign.search(head)), "other")


def _titles(head: str) -> Iterator[str]:
    """The cells of the first block that are no fields, and the values of fields such as "Note type"."""
    blocks = re.split(r"\n\s*\n", head.strip())
    in_first_block = blocks[0].count("\n") + 1
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    for place, line in enumerate(lines[:_HEAD_LINES]):
        if line.startswith("dear "):
            yield "dear"
            return
        if place < in_first_block and (field := _TITLE_FIELD.match(line)):
            yield line[field.end() :]
            continue
        for cell in _CELL_GAP.split(line):
            is_title = place < in_first_block or (cell == line and _DOCUMENT.search(cell))
            is_field = re.search(r"[a-z]:|\bdate\b|\.\.|[a-z]{3}\.(?: |$)|^(?:adm|disch)\w* \d", cell)
            if is_title and not is_field and len(cell.split()) <= _LONGEST_TITLE:
                yield _DATED_OPERATION.sub("", cell)


def _kind_of(title: str) -> NoteKind | None:
    words = _WORDS.findall(title.lower())
    kinds = []
    start = 0
    while start < len(words):
        size = next((size for size in (3, 2, 1) if " ".join(words[start : start + size]) in _KINDS), 0)
        if size:
            kinds.append(_KINDS[" ".join(words[start : start + size])])
        start += size or 1
    return min(kinds, key=_RANKS.__getitem__, default=None)
