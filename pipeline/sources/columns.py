"""Which of a table's columns holds what."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.lexicons import phrase_lists


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@cache
def _usual_names() -> dict[str, list[str]]:
    return {role: [_plain(name) for name in names] for role, names in phrase_lists("columns").items()}


def find_columns(names: Sequence[str], named: Mapping[str, str], roles: Sequence[str] = ()) -> dict[str, int]:
    """The column of each role that has one. A role that the user has named takes no other column."""
    plain = [_plain(name) for name in names]
    wanted = {role: [_plain(name)] for role, name in named.items()}
    wanted |= {role: usual for role, usual in _usual_names().items() if role not in named and role in (roles or [role])}
    columns: dict[str, int] = {}
    for role, candidates in wanted.items():
        places = (plain.index(name) for name in candidates if name in plain)
        if (place := next((place for place in places if place not in columns.values()), None)) is not None:
            columns[role] = place
    return columns


def check_unambiguous(where: str, names: Sequence[str], columns: Mapping[str, int]) -> None:
    plain = [_plain(name) for name in names]
    for place in columns.values():
        if plain.count(plain[place]) > 1:
            raise InputError(f"{where}: two columns are named {names[place]}")
