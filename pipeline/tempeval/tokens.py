"""The paper's preprocessing, on top of pipeline/text's sections, sentences and repaired tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from clinseq.pipeline.events.tagger import Tagged
from clinseq.pipeline.text.grammar import chunks, lemma
from clinseq.pipeline.text.words import Wording


class Token(NamedTuple):
    """`place` counts the sentence's tokens with their punctuation, so offsets are kept."""

    place: int
    word: str
    lower: str
    lemma: str
    tag: str
    chunk: str
    type: str
    section: str
    # The punctuation that was blanked on either side. A space is "_", so that "x-ray" differs from "x - ray".
    before: str
    after: str
    # In the tasks that are given the spans: whether this token is in one.
    in_span: bool = False


def token_type(word: str) -> str:
    if not word.isalpha():
        return "number"
    return "lower" if word.islower() else "upper" if word.isupper() else "title" if word.istitle() else "mixed"


def blanked(wording: Wording) -> list[Token]:
    """The sentence's words and numbers, without its punctuation."""
    sentence, text = wording.sentence, wording.note.text
    places = [place for place, word in enumerate(wording.words) if word[0].isalnum()]
    ends = [sentence.start, *(sentence.tokens[place][1] for place in places)]
    starts = [*(sentence.tokens[place][0] for place in places), sentence.end]
    gaps = ["_".join(f"<{text[end:start]}>".split())[1:-1][:3] for end, start in zip(ends, starts, strict=True)]
    phrases = chunks(sentence.tags)
    return [
        Token(
            place,
            word := wording.words[place],
            word.lower(),
            lemma(word),
            sentence.tags[place],
            phrases[place],
            token_type(word),
            sentence.section,
            gaps[number],
            gaps[number + 1],
        )
        for number, place in enumerate(places)
    ]


def without_punctuation(tokens: Sequence[Token], span: Tagged) -> Tagged:
    """A span of the whole sentence as one of its `tokens`; empty if it is all punctuation."""
    return Tagged(sum(t.place < span.first for t in tokens), sum(t.place < span.last for t in tokens), span.label)


def with_punctuation(tokens: Sequence[Token], span: Tagged) -> Tagged:
    return Tagged(tokens[span.first].place, tokens[span.last - 1].place + 1, span.label)
