"""Spans become mentions with a type and a concept."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec import UNSET

from clinseq.pipeline.events.context import Found
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.events.tagger import Tagger, character_span
from clinseq.pipeline.records import EventType
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.vocabulary.definitions import defined_abbreviations
from clinseq.pipeline.vocabulary.terms import Vocabulary

Sentences = Mapping[str, Sequence[Wording]]


class TypedSpan(NamedTuple):
    note: str
    start: int
    end: int
    type: EventType | None


def look_up(sentences: Sentences, spans: Sequence[TypedSpan], vocabulary: Vocabulary) -> list[Found]:
    """An abbreviation means what its own note defines it to mean."""
    defined = {name: defined_abbreviations(note[0].note.text) for name, note in sentences.items() if note}
    found = []
    for note, start, end, kind in spans:
        wording = sentences[note][sentence_at(sentences[note], start)]
        words = wording.note.text[start:end]
        term = vocabulary.lookup(defined[note].get(words, words), kind, wording.text)
        found.append(Found(note, start, end, kind or term.type or "problem", term))
    return found


def _tag(sentences: Sentences, tagger: Tagger) -> list[TypedSpan]:
    every = [wording for note in sentences.values() for wording in note]
    return [
        TypedSpan(span.note, span.start, span.end, cast(EventType, tagged.label))
        for wording, spans in zip(every, tagger.tag(every), strict=True)
        for tagged in spans
        for span in [character_span(wording, tagged)]
    ]


def tagged_mentions(sentences: Sentences, tagger: Tagger, vocabulary: Vocabulary) -> list[Found]:
    return look_up(sentences, _tag(sentences, tagger), vocabulary)


def given_mentions(
    sentences: Sentences, given: Sequence[GivenSpan], tagger: Tagger, vocabulary: Vocabulary
) -> list[Found]:
    """A span without a type takes that of the tagger's mention that ends where it does, or else the vocabulary's."""
    untyped = any(span.type is UNSET for span in given)
    types = {(span.note, span.end): span.type for span in _tag(sentences, tagger)} if untyped else {}
    spans = [
        TypedSpan(
            span.note, span.start, span.end, types.get((span.note, span.end)) if span.type is UNSET else span.type
        )
        for span in given
    ]
    return look_up(sentences, spans, vocabulary)
