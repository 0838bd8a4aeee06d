"""What every event tagger does, and the B/I/O labels that they share."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from clinseq.pipeline.records import Span
from clinseq.pipeline.text.words import Wording

OUTSIDE = "O"


class Tagged(NamedTuple):
    """Tokens `first` up to `last` of a sentence, and what they are."""

    first: int
    last: int
    label: str


class Tagger(Protocol):
    def tag(self, sentences: Sequence[Wording]) -> list[list[Tagged]]:
        """The spans of each sentence, in order and not overlapping."""


def to_labels(length: int, spans: Sequence[Tagged]) -> list[str]:
    """Of spans that overlap, the first is kept."""
    labels = [OUTSIDE] * length
    for first, last, label in spans:
        if all(taken == OUTSIDE for taken in labels[first:last]):
            labels[first:last] = [f"B-{label}"] + [f"I-{label}"] * (last - first - 1)
    return labels


def to_spans(labels: Sequence[str]) -> list[Tagged]:
    spans = []
    first, kind = 0, None
    for place, label in enumerate([*labels, OUTSIDE]):
        if kind is not None and label[0] != "I":
            spans.append(Tagged(first, place, kind))
            kind = None
        if kind is None and label != OUTSIDE:
            first, kind = place, label[2:]
    return spans


def character_span(wording: Wording, tagged: Tagged) -> Span:
    tokens = wording.sentence.tokens
    return Span(wording.note.id, tokens[tagged.first][0], tokens[tagged.last - 1][1])
