"""Sentences and tokens with exact offsets."""

import re
from collections.abc import Iterator

from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.records import Note, Sentence
from clinseq.pipeline.text.grammar import part_of_speech
from clinseq.pipeline.text.punkt import punkt_splitter, sentence_ends
from clinseq.pipeline.text.sections import BULLET, blocks, labelled_section
from clinseq.pipeline.text.words import TOKEN

# Work that is quadratic in a sentence stays linear in a note.
MAX_TOKENS = 160
# Punkt is quadratic in an unbroken run of marks, so it is given a long block a piece at a time.
_MAX_BLOCK = 4000
_PUNKT = punkt_splitter(phrase_lists("sentences")["abbreviations"])
_RUN_TOGETHER = re.compile(r"[.?!](?<=[a-z]{3}.)(?=[A-Z][a-z])")
_INNER_STOP = re.compile(r"[.?!]\W*\s")


def _sentence_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    bullet = BULLET.match(text, start, end)
    body = bullet.end() if bullet else start
    for cut in [*(found.end() for found in _RUN_TOGETHER.finditer(text, body, end)), end]:
        while body < cut:
            stop = cut if cut - body <= _MAX_BLOCK else max(text.rfind(" ", body, body + _MAX_BLOCK), body + 1000)
            # A question mark before a word is a doubt ("?sepsis"), and no end of a sentence.
            piece = text[body:stop].replace(" ?", " ¿")
            for last in sentence_ends(_PUNKT, piece) if _INNER_STOP.search(piece) else [len(piece)]:
                yield start, body + last
                start = body + last
            body = stop
    if start < end:
        yield start, end


def split_sentences(note: Note) -> list[Sentence]:
    text = note.text
    sentences = []
    for block in blocks(text):
        section = block.section
        for start, end in _sentence_spans(text, block.start, block.end):
            found = list(TOKEN.finditer(text, start, end))
            if found and start > block.start:
                section = labelled_section(text, found[0].start(), end) or section
            for first in range(0, len(found), MAX_TOKENS):
                matches = found[first : first + MAX_TOKENS]
                tokens = list(map(re.Match.span, matches))
                tags = list(map(part_of_speech, map(re.Match.group, matches)))
                sentences.append(Sentence(note.id, tokens[0][0], tokens[-1][1], section, tokens, tags))
    return sentences
