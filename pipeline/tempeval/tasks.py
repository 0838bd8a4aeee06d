"""Each task as the labelling of a sequence of tokens, so that every system can do every task."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from clinseq.pipeline.corpora.labels import GoldMention, GoldPatient
from clinseq.pipeline.events.tagger import Tagged, to_labels
from clinseq.pipeline.records import Note
from clinseq.pipeline.tempeval.tokens import Token, blanked, without_punctuation
from clinseq.pipeline.text.sentences import split_sentences
from clinseq.pipeline.text.words import Wording, sentence_at, wordings

Task = Literal["spans", "modality", "type"]
EVENT = "event"
SPAN_LABELS = ("O", f"B-{EVENT}", f"I-{EVENT}")


class Example(NamedTuple):
    """`heads` are the tokens whose labels are read as those of their spans."""

    tokens: list[Token]
    labels: list[str]
    heads: list[int]


def sentences_of(patient: GoldPatient) -> dict[str, list[Wording]]:
    notes = [Note(id=note.id, kind=note.kind or "other", date=note.date, text=note.text) for note in patient.notes]
    return wordings(notes, [sentence for note in notes for sentence in split_sentences(note)])


def placed(patient: GoldPatient) -> Iterator[tuple[Wording, list[GoldMention]]]:
    """Each sentence, with the mentions that start in it."""
    sentences = sentences_of(patient)
    mentions: dict[str, list[list[GoldMention]]] = {name: [[] for _ in note] for name, note in sentences.items()}
    for mention in sorted(patient.mentions, key=lambda mention: (mention.start, mention.end)):
        if sentences[mention.note]:
            mentions[mention.note][sentence_at(sentences[mention.note], mention.start)].append(mention)
    for name, note in sentences.items():
        yield from zip(note, mentions[name], strict=True)


def examples(patients: Sequence[GoldPatient]) -> dict[Task, list[Example]]:
    """Spans are learned only where every mention is marked; an attribute wherever it is labelled."""
    found: dict[Task, list[Example]] = {"spans": [], "modality": [], "type": []}
    for patient in patients:
        for wording, mentions in placed(patient):
            if not (tokens := blanked(wording)):
                continue
            ranges = [
                without_punctuation(tokens, Tagged(*wording.token_range(m.start, m.end), EVENT)) for m in mentions
            ]
            spans = [(span, mention) for span, mention in zip(ranges, mentions, strict=True) if span.first < span.last]
            if patient.exhaustive:
                found["spans"].append(Example(tokens, to_labels(len(tokens), [span for span, _ in spans]), []))
            if modal := [span._replace(label=mention.modality) for span, mention in spans if mention.modality]:
                found["modality"].append(modality_example(tokens, modal))
            found["type"] += (type_example(tokens, span._replace(label=m.type)) for span, m in spans if m.type)
    return found


def modality_example(tokens: Sequence[Token], spans: Sequence[Tagged]) -> Example:
    """Words take the label of the span that they lead up to, which carries a cue such as "if" along the chain.

    There is a span, and none is empty. Words after the last span keep its label.
    """
    labels: list[str] = []
    for span in sorted(spans, key=lambda span: span.last):
        labels += [span.label] * (span.last - len(labels))
    labels += labels[-1:] * (len(tokens) - len(labels))
    inside = {place for span in spans for place in range(span.first, span.last)}
    marked = [token._replace(in_span=place in inside) for place, token in enumerate(tokens)]
    return Example(marked, labels, [span.last - 1 for span in spans])


def type_example(tokens: Sequence[Token], span: Tagged) -> Example:
    """The paper has no such task, but a timeline needs types. The sequence is the span's own words."""
    words = list(tokens[span.first : span.last])
    return Example(words, [span.label] * len(words), [len(words) - 1])
