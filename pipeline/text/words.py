"""A sentence together with its words, as the models read it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter, itemgetter

from msgspec import Struct

from clinseq.pipeline.records import Note, Sentence

# Letters, numbers and marks stand apart, which also repairs run-together tokens such as "x5days".
# The first branch adds nothing to the second, but is quicker.
TOKEN = re.compile(r"[a-zA-Z]++[^\W\d_]*+|[^\W\d_]+|\d+(?:\.\d+)?|\S")
_TOKEN_START, _TOKEN_END, _SENTENCE_END = itemgetter(0), itemgetter(1), attrgetter("sentence.end")


class Wording(Struct, frozen=True):
    note: Note
    sentence: Sentence
    words: list[str]
    lower: list[str]
    opens_line: bool

    @property
    def text(self) -> str:
        return self.note.text[self.sentence.start : self.sentence.end]

    def token_range(self, start: int, end: int) -> tuple[int, int]:
        """The first token that the characters touch, and the one after the last; never empty."""
        tokens = self.sentence.tokens
        first = bisect_right(tokens, start, hi=len(tokens) - 1, key=_TOKEN_END)
        return first, bisect_left(tokens, end, lo=first + 1, key=_TOKEN_START)


def wordings(notes: Sequence[Note], sentences: Sequence[Sentence]) -> dict[str, list[Wording]]:
    """The sentences of each note, in the order of the notes."""
    by_id = {note.id: note for note in notes}
    found: dict[str, list[Wording]] = {note.id: [] for note in notes}
    for sentence in sentences:
        note, earlier = by_id[sentence.note], found[sentence.note]
        text = note.text
        words = [text[start:end] for start, end in sentence.tokens]
        gap = text[earlier[-1].sentence.end : sentence.start] if earlier else "\n"
        earlier.append(Wording(note, sentence, words, list(map(str.lower, words)), "\n" in gap or "\r" in gap))
    return found


def sentence_at(note: Sequence[Wording], offset: int) -> int:
    """The place of the sentence that holds the offset, or else of the next one, or else of the last."""
    return min(bisect_right(note, offset, key=_SENTENCE_END), len(note) - 1)
