"""Runs a table of patterns over a text. A word is looked up once, and only the patterns that it can open are tried."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from clinseq.pipeline.times.meanings import Meaning, Phrase
from clinseq.pipeline.times.words import AMOUNT, any_of, folded

# Openers that stand for any numeral, by what follows its first digits.
INTEGER, SLASHED, DOTTED, COLON = "0", "/", ".", ":"
# A numeral is one token, so that nothing starts in the middle of 128/80 and a long run of digits is passed once.
_TOKEN = r"(?P<token>([a-z]+)|[0-9]+(?:([./:])[0-9]+(?:[./:][0-9]+)*)?)"
_ANY_TOKEN = re.compile(_TOKEN)
_WORD = re.compile(r"[a-z]+(?:/[a-z]\b)?|[^\sa-z:=(),~]")
_LONGEST_LEAD = 40

Match = re.Match[str]


class Pattern(NamedTuple):
    """`regex` sees folded text. `read` gives None if the words turn out to be no time. `capital`: as in "Oct".

    `openers` hold every word that a match can begin with. Brackets in the example enclose the phrase.
    """

    name: str
    example: str
    openers: Iterable[str]
    regex: str
    read: Callable[[Match], Meaning | None]
    capital: bool = False


_Matcher = Callable[[str, int], Match | None]
_Tries = list[tuple[_Matcher, Pattern]]
_AMOUNT = re.compile(AMOUNT, re.ASCII).match


class Table(NamedTuple):
    """`tries` has, for each opener, all its patterns and those left where no amount such as "3 days" begins."""

    openers: re.Pattern[str]
    tries: dict[str, tuple[_Tries, _Tries]]


def compile_table(patterns: Iterable[Pattern]) -> Table:
    tries: dict[str, tuple[_Tries, _Tries]] = {}
    for pattern in patterns:
        match = re.compile(rf"(?:{pattern.regex})(?:(?![a-z0-9])|(?=t\d\d:?\d\d))", re.ASCII).match
        for opener in dict.fromkeys(re.split(r"(?<=[a-z])[^a-z]", words)[0] for words in pattern.openers):
            every, without_amount = tries.setdefault(opener, ([], []))
            every.append((match, pattern))
            if not pattern.regex.startswith(AMOUNT):
                without_amount.append((match, pattern))
    words = any_of(opener for opener in tries if opener.isalpha())
    # Each match passes over the words that open nothing, so that Python never sees them.
    return Table(re.compile(rf"(?:[^a-z0-9]*+(?!{words}(?![a-z]))[a-z]++)*+[^a-z0-9]*+(?:{_TOKEN}|\Z)"), tries)


def scan(text: str, table: Table, trigger: re.Pattern[str] | None = None) -> list[Phrase]:
    """The leftmost phrases. Of those that start together the longest wins, then the first in the table.

    With a `trigger`, only the words just before each of its matches are looked at.
    """
    lower = folded(text)
    phrases = []
    end = 0
    for token in _tokens_near(lower, trigger) if trigger else table.openers.finditer(lower):
        lists = table.tries.get(token[2] or token[3] or INTEGER)
        if lists is None or (start := token.start("token")) < end or _is_glued(lower, start):
            continue
        every, without_amount = lists
        best = None
        for match, pattern in every if len(every) == len(without_amount) or _AMOUNT(lower, start) else without_amount:
            found = match(lower, start)
            if found is None or found.end() <= end or (pattern.capital and not text[start : found.end()].istitle()):
                continue
            if (meaning := pattern.read(found)) is not None:
                end = found.end()
                # The apostrophe of '98 belongs to the year.
                best = Phrase(start - (pattern.name == "short_year"), end, pattern.name, meaning)
        if best:
            phrases.append(best)
    return phrases


def _tokens_near(lower: str, trigger: re.Pattern[str]) -> Iterator[Match]:
    done = 0
    for hit in trigger.finditer(lower):
        if hit.start() >= done:
            start = lower.rfind(" ", done, max(hit.start() - _LONGEST_LEAD, 0))
            for token in _ANY_TOKEN.finditer(lower, max(start, done)):
                yield token
                done = token.end()
                if done > hit.start():
                    break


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
