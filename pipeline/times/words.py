"""The time lexicon, and the pieces of regular expression that are made from it."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from clinseq.pipeline.lexicons import CONFIGS


def lexicon(name: str) -> dict[str, Any]:
    return tomllib.loads((CONFIGS / "lexicons" / f"{name}.toml").read_text(encoding="utf-8"))


_LEXICON = lexicon("time_words")


def word_list(name: str) -> list[str]:
    return str(_LEXICON[name]).split()


def any_of(words: Iterable[str]) -> str:
    """Longer words are tried first, and words share their beginnings, since `re` tries each branch in turn."""
    branches: dict[str, list[str]] = {}
    for word in sorted(set(words), reverse=True):
        branches.setdefault(word[:1], []).append(word[1:])
    parts = (
        re.escape(first + rests[0]) if len(rests) == 1 else re.escape(first) + any_of(rests)
        for first, rests in branches.items()
    )
    return f"(?:{'|'.join(parts)})"


def _numbered(name: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * place for place, word in enumerate(word_list(name))}


MONTHS = {word: number for number, names in enumerate(_LEXICON["months"], 1) for word in names.split()}
WEEKDAYS = {word: number for number, names in enumerate(_LEXICON["weekdays"]) for word in names.split()}
UNITS: dict[str, str] = {word: unit for unit, names in _LEXICON["units"].items() for word in names.split()}
FREQUENCIES: dict[str, str] = {word: iso for iso, names in _LEXICON["frequencies"].items() for word in names.split()}
VAGUE_COUNTS: dict[str, list[int]] = _LEXICON["vague_counts"]
SEASONS: dict[str, list[int]] = _LEXICON["seasons"]
HOLIDAYS: dict[str, list[int]] = _LEXICON["holidays"]
LIFE_STAGES: dict[str, list[int]] = _LEXICON["life_stages"]
DECADES = _numbered("decades", 20, 10)
PARTS_OF_DECADE = {"early": (0, 4), "mid": (3, 7), "late": (5, 9)}
ORDINALS = _numbered("ordinals", 1) | {"thirtieth": 30}
CARDINALS = _numbered("cardinals", 1) | _numbered("tens", 20, 10)
_VALUES = CARDINALS | ORDINALS | {"zero": 0, "oh": 0, "and": 0, "a": 1, "an": 1}

# A line may be wrapped within a phrase, but a wide gap lies between two columns.
GAP = r"(?: {1,2}| ?\r?\n {0,12})"
MONTH = rf"(?P<month>{any_of(MONTHS)})(?![a-z])"
WEEKDAY = any_of(WEEKDAYS)
_DIGIT = any_of(word_list("cardinals")[:9])
SPELLED = rf"(?:{any_of(word_list('tens'))}[ -]{_DIGIT}|{any_of(CARDINALS)})"
_TEEN = any_of(word_list("cardinals")[9:])
SPOKEN_YEAR = (
    rf"(?:(?:nineteen|twenty)[ -](?:{any_of(word_list('tens'))}(?:[ -]{_DIGIT})?|{_TEEN}|oh {_DIGIT})"
    rf"|two thousand(?: and)? {SPELLED})(?![a-z])"
)
WHOLE = rf"(?:\d{{1,3}}|{SPELLED})"
ORDINAL = rf"(?:\d{{1,3}} ?(?:st|nd|rd|th)|(?:twenty[ -]|thirty[ -])?{any_of(ORDINALS)})"
UNIT = rf"(?P<unit>{any_of(UNITS)})(?![a-z])"
_NUMBER = rf"(?:\d{{1,3}}(?:\.\d\d?)?|{SPELLED})"
AMOUNT = (
    rf"(?:(?P<count>{_NUMBER}|an?(?= ))(?: ?(?:-|to|or) ?(?P<upto>{_NUMBER}))?(?P<half> and a half| 1/2| ?½)?\+?"
    rf"(?: more| further| additional| full)?(?:-|{GAP})?|(?P<vague>{any_of(VAGUE_COUNTS)}){GAP}){UNIT}"
    r"(?P<and_half> and a half)?"
)


def number(words: str) -> float:
    """The value of "12", "1.5", "3rd" or "twenty-one"."""
    if words[0].isdigit():
        return float(words.rstrip("stndrh "))
    return sum(_VALUES[word] for word in words.replace("-", " ").split())


def spoken_year(words: str) -> int:
    """The value of "twenty twenty three" or "two thousand and nine"."""
    century, rest = re.split("[ -]", words.replace("two thousand", "twenty"), maxsplit=1)
    return int(100 * number(century) + number(rest))


def folded(text: str) -> str:
    """The text in lower case with plain dashes, spaces and apostrophes. Every offset stays as it was."""
    if not text.isascii():
        for fancy, plain in zip("İ‐‑–−’‘\xa0\u2009\u202f×", "I----''   x", strict=True):
            text = text.replace(fancy, plain)
    return text.lower()
