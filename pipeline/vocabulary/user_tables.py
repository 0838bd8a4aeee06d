"""Reads a user's own table of terms and codes."""

import re
from pathlib import Path
from typing import get_args

from msgspec import Struct

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import EventType
from clinseq.pipeline.sources.rows import Header, Row, is_decoded, read_rows
from clinseq.pipeline.vocabulary.spelling import key_of

COLUMNS = ("term", "code", "concept", "type")
TYPES: dict[str, EventType] = {type: type for type in get_args(EventType)}


class UserTerm(Struct, frozen=True):
    term: str
    code: str
    concept: str
    type: EventType | None


def read_user_table(path: Path) -> list[UserTerm]:
    header = Header(lambda names: {"term", "code"} <= set(map(str.lower, names)), "the columns term and code")
    terms = []
    for row in read_rows(path, header):
        try:
            terms.append(user_term(row))
        except ValueError as error:
            raise InputError(f"{row.where}: {error}") from None
    if not terms:
        raise InputError(f"{path}: no terms below the header")
    return terms


def user_term(row: Row) -> UserTerm:
    names = [name.lower() for name in row.names]
    if row.fault:
        raise ValueError(row.fault)
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise ValueError(f"two columns are named {repeated[0]}")
    named = {name: " ".join(cell.split()) for name, cell in zip(names, row.cells, strict=False) if name in COLUMNS}
    if not all(map(is_decoded, named.values())):
        raise ValueError("not utf-8 text")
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
