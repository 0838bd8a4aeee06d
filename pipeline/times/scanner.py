"""Runs a table of patterns over a text. A word is looked up once, and only the patterns that it can open are tried."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from clinseq.pipeline.times.meanings import Meaning, Phrase
from clinseq.pipeline.times.words import folded

# Openers that stand for any numeral, by what follows its first digits.
INTEGER, SLASHED, DOTTED, COLON = "0", "/", ".", ":"
# A numeral is one token, so that nothing starts in the middle of 128/80 and a long run of digits is passed once.
_TOKEN = re.compile(r"([^\W\d_]+)|\d+(?:([./:])\d+(?:[./:]\d+)*)?")
_WORD = re.compile(r"[a-z]+(?:/[a-z]\b)?|[^\sa-z:=(),~]")

Match = re.Match[str]


class Pattern(NamedTuple):
    """`regex` sees folded text. `read` gives None if the words turn out to be no time. `capital`: not in lower case."""

    name: str
    example: str
    openers: Iterable[str]
    regex: str
    read: Callable[[Match], Meaning | None]
    capital: bool = False


Table = dict[str, list[tuple[Callable[[str, int], Match | None], Pattern]]]


def compile_table(patterns: Iterable[Pattern]) -> Table:
    table: Table = {}
    for pattern in patterns:
        match = re.compile(rf"(?:{pattern.regex})(?:(?![a-z0-9])|(?=t\d\d:?\d\d))", re.ASCII).match
        for opener in dict.fromkeys(re.split(r"(?<=[a-z])[^a-z]", words)[0] for words in pattern.openers):
            table.setdefault(opener, []).append((match, pattern))
    return table


def scan(text: str, table: Table) -> list[Phrase]:
    """The leftmost phrases. Of those that start together the longest wins, then the first in the table."""
    lower = folded(text)
    phrases = []
    end = 0
    for token in _TOKEN.finditer(lower):
        candidates = table.get(token[1] or token[2] or INTEGER)
        if candidates is None or (start := token.start()) < end or _is_glued(lower, start):
            continue
        best = None
        for match, pattern in candidates:
            found = match(lower, start)
            if found is None or found.end() <= end or (pattern.capital and text[start].islower()):
                continue
            if (meaning := pattern.read(found)) is not None:
                end = found.end()
                # The apostrophe of '98 belongs to the year.
                best = Phrase(start - (pattern.name == "short_year"), end, pattern.name, meaning)
        if best:
            phrases.append(best)
    return phrases


def _is_glued(lower: str, start: int) -> bool:
    """Whether a token is the tail of a name such as T2 or 5FU. "x5d" is not."""
    if start == 0 or not lower[start - 1].isalnum():
        return False
    return lower[start - 1] != "x" or lower[max(start - 2, 0) : start - 1].isalpha()


def before(found: Match, width: int = 30) -> str:
    return found.string[max(found.start() - width, 0) : found.start()]


def after(found: Match, width: int = 30) -> str:
    return found.string[found.end() : found.end() + width]


def word_before(found: Match) -> str:
    """The word or sign just before, past brackets and colons; "" at the start of a line."""
    words = _WORD.findall(before(found, 16).rpartition("\n")[2])
    return str(words[-1]) if words else ""


def word_after(found: Match) -> str:
    word = _WORD.match(after(found, 16).lstrip(" "))
    return word[0] if word else ""
