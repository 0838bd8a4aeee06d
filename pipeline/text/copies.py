"""Text that was copied forward from an earlier note."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from clinseq.pipeline.records import Mention, Note, Sentence, Span

# Fewer words than this are often written twice by chance: "CT of the abdomen was performed today."
_MIN_WORDS = 9
_MIN_WORDS_OF_A_SENTENCE = 3


def mark_copies(notes: Sequence[Note], sentences: Sequence[Sentence]) -> list[Sentence]:
    """Set `copied_from` on each long enough run of sentences that stood in an earlier note. Notes are oldest first."""
    texts = {note.id: note.text for note in notes}
    first_seen: dict[str, Span] = {}
    marked = []
    for note, of_note in groupby(sentences, key=lambda sentence: sentence.note):
        origins: list[tuple[Sentence, Span | None, int]] = []
        for sentence in of_note:
            words = texts[note][sentence.start : sentence.end].lower().split()
            origin = first_seen.setdefault(" ".join(words), Span(note, sentence.start, sentence.end))
            repeated = origin.note != note and len(words) >= _MIN_WORDS_OF_A_SENTENCE
            origins.append((sentence, origin if repeated else None, len(words)))
        for repeated, group in groupby(origins, key=lambda entry: entry[1] is not None):
            run = list(group)
            copied = repeated and sum(length for _, _, length in run) >= _MIN_WORDS
            marked += [replace(sentence, copied_from=source) if copied else sentence for sentence, source, _ in run]
    return marked


def copied_mentions(sentences: Sequence[Sentence], mentions: Sequence[Mention]) -> set[str]:
    """The ids of the mentions that stand in copied text."""
    copies: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        if sentence.copied_from:
            copies.setdefault(sentence.note, []).append(sentence)
    copied = set()
    for mention in mentions:
        of_note = copies.get(mention.note, [])
        place = bisect_right(of_note, mention.start, key=lambda sentence: sentence.start)
        if place and mention.start < of_note[place - 1].end:
            copied.add(mention.id)
    return copied
