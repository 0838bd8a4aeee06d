"""Reads a user's own table of terms and codes."""

import csv
import io
import re
from pathlib import Path
from typing import get_args

from msgspec import Struct

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_text
from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary.spelling import key_of

COLUMNS = ("term", "code", "concept", "type")
TYPES: dict[str, EventType] = {type: type for type in get_args(EventType)}
LINES_ABOVE_HEADER = 20


class UserTerm(Struct, frozen=True):
    term: str
    code: str
    concept: str
    type: EventType | None


def read_user_table(path: Path) -> list[UserTerm]:
    lines = io.StringIO(read_text(path), newline="").readlines()
    above, delimiter, header = find_header(path, lines)
    reader = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
    terms = []
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != header:
                terms.append(user_term(header, cells))
    except (csv.Error, ValueError) as error:
        raise InputError(f"{path}, line {above + 1 + reader.line_num}: {error}") from None
    if not terms:
        raise InputError(f"{path}: no terms below the header")
    return terms


def find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of lines above the header, its delimiter and its names."""
    for above, line in enumerate(lines[: LINES_ABOVE_HEADER + 1]):
        for delimiter in "\t,;|":
            header = [name.strip().strip('"').strip().lower() for name in line.split(delimiter)]
            if "term" in header and "code" in header:
                if repeated := [name for name in COLUMNS if header.count(name) > 1]:
                    raise InputError(f"{path}, line {above + 1}: two columns are named {repeated[0]}")
                return above, delimiter, header
    raise InputError(f"{path}: no header with the columns term and code")


def user_term(header: list[str], cells: list[str]) -> UserTerm:
    if any(cells[len(header) :]):
        raise ValueError("more cells than the header has; put quotes around a cell that holds the delimiter")
    named = dict(zip(header, cells, strict=False))
    term, code, concept, type = (named.get(name, "") for name in COLUMNS)
    if not key_of(term) or not code:
        raise ValueError("a row needs both a term and a code")
    if not (term + code + concept).isprintable():
        raise ValueError("a cell holds a control character or an invisible one")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", code):
        raise ValueError(f"a spreadsheet has rounded the code to {code}; save that column as text")
    if type and type.lower() not in TYPES:
        raise ValueError(f"the type {type!r} is none of {', '.join(TYPES)}")
    return UserTerm(term, code, concept, TYPES.get(type.lower()))
