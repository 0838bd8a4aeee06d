"""Cue phrases in a sentence."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.text.words import TOKEN


class Cue(Struct, frozen=True, gc=False):
    first: int
    last: int
    phrase: str
    kinds: tuple[str, ...]


@cache
def cue_kinds() -> tuple[str, ...]:
    return tuple(phrase_lists("cues"))


class _Node(Struct):
    """Some words that begin a cue. `kinds` is empty if they are not one yet."""

    following: dict[str, "_Node"] = {}
    phrase: str = ""
    kinds: tuple[str, ...] = ()


@cache
def _by_first_word() -> dict[str, _Node]:
    kinds: dict[str, list[str]] = {}
    for kind, phrases in phrase_lists("cues").items():
        for phrase in phrases:
            for spelling in dict.fromkeys([phrase, phrase.replace("'", "’")]):
                kinds.setdefault(spelling, []).append(kind)
    root = _Node()
    for phrase in sorted(kinds, key=len, reverse=True):
        node = root
        # The "n" of "n't" is the end of the word before it.
        for word in TOKEN.findall(phrase[1:] if phrase in ("n't", "n’t") else phrase):
            node = node.following.setdefault(word, _Node())
        if not node.kinds:
            node.phrase, node.kinds = phrase.replace("’", "'"), tuple(kinds[phrase])
    return root.following


def find_cues(lower: list[str]) -> Sequence[Cue]:
    """Leftmost, longest matches."""
    table = _by_first_word()
    cues = []
    free = 0
    for first, word in enumerate(lower):
        if word in table and first >= free:
            longest = node = table[word]
            last = end = first + 1
            while end < len(lower) and lower[end] in node.following:
                node, end = node.following[lower[end]], end + 1
                if node.kinds:
                    longest, last = node, end
            if longest.kinds:
                cues.append(Cue(first, last, longest.phrase, longest.kinds))
                free = last
    return cues
