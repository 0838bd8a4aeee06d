"""Cue phrases in a sentence."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.text.words import TOKEN


class Cue(NamedTuple):
    first: int
    last: int
    phrase: str
    kinds: tuple[str, ...]


@cache
def cue_kinds() -> tuple[str, ...]:
    return tuple(phrase_lists("cues"))


@cache
def _by_first_word() -> dict[str, list[tuple[list[str], str, tuple[str, ...]]]]:
    kinds: dict[str, list[str]] = {}
    for kind, phrases in phrase_lists("cues").items():
        for phrase in phrases:
            for spelling in dict.fromkeys([phrase, phrase.replace("'", "’")]):
                kinds.setdefault(spelling, []).append(kind)
    table: dict[str, list[tuple[list[str], str, tuple[str, ...]]]] = {}
    for phrase in sorted(kinds, key=len, reverse=True):
        # The "n" of "n't" is the end of the word before it.
        words = TOKEN.findall(phrase[1:] if phrase in ("n't", "n’t") else phrase)
        table.setdefault(words[0], []).append((words, phrase.replace("’", "'"), tuple(kinds[phrase])))
    return table


def find_cues(lower: list[str]) -> Sequence[Cue]:
    """Leftmost, longest matches."""
    table = _by_first_word()
    if table.keys().isdisjoint(lower):
        return []
    cues = []
    free = 0
    for first, word in enumerate(lower):
        if word in table and first >= free:
            for words, phrase, kinds in table[word]:
                if len(words) == 1 or lower[first : first + len(words)] == words:
                    free = first + len(words)
                    cues.append(Cue(first, free, phrase, kinds))
                    break
    return cues
