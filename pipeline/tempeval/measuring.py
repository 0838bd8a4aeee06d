"""A tagger's scores on labelled patients, by character offsets, as the official scorer counts."""

from collections.abc import Sequence
from typing import NamedTuple

from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.events.tagger import Tagged, Tagger, character_span
from clinseq.pipeline.records import Modality, Span
from clinseq.pipeline.tempeval.scoring import Counts, modality_counts, pooled, span_counts
from clinseq.pipeline.tempeval.tagger import PaperTagger
from clinseq.pipeline.tempeval.tasks import EVENT, placed, sentences_of


class ModalityScores(NamedTuple):
    """`given` is by class, on the gold spans. `official` is on the tagger's own: span and modality must be right."""

    given: dict[str, Counts]
    official: Counts


def score_spans(tagger: Tagger, patients: Sequence[GoldPatient]) -> Counts:
    counts = []
    for patient in patients:
        sentences = [wording for note in sentences_of(patient).values() for wording in note]
        tagged = zip(sentences, tagger.tag(sentences), strict=True)
        found = [character_span(wording, span) for wording, spans in tagged for span in spans]
        counts.append(span_counts((Span(m.note, m.start, m.end) for m in patient.mentions), found))
    return pooled(counts)


def tagged_modalities(tagger: PaperTagger, patient: GoldPatient) -> dict[Span, Modality]:
    sentences = [wording for note in sentences_of(patient).values() for wording in note]
    spans = tagger.tag(sentences)
    return {
        character_span(wording, span): modality
        for wording, own, modalities in zip(sentences, spans, tagger.modalities(sentences, spans), strict=True)
        for span, modality in zip(own, modalities, strict=True)
    }


def score_modality(tagger: PaperTagger, patients: Sequence[GoldPatient]) -> ModalityScores:
    given: dict[str, list[Counts]] = {}
    official: list[Counts] = []
    for patient in patients:
        gold = {Span(m.note, m.start, m.end): m.modality for m in patient.mentions if m.modality}
        for modality, counts in modality_counts(gold, _on_gold_spans(tagger, patient)).items():
            given.setdefault(modality, []).append(counts)
        official += modality_counts(gold, tagged_modalities(tagger, patient)).values()
    return ModalityScores({modality: pooled(given[modality]) for modality in sorted(given)}, pooled(official))


def _on_gold_spans(tagger: PaperTagger, patient: GoldPatient) -> dict[Span, Modality]:
    sentences = list(placed(patient))
    spans = [[Tagged(*wording.token_range(m.start, m.end), EVENT) for m in own] for wording, own in sentences]
    answers = tagger.modalities([wording for wording, _ in sentences], spans)
    return {
        Span(mention.note, mention.start, mention.end): modality
        for (_, own), modalities in zip(sentences, answers, strict=True)
        for mention, modality in zip(own, modalities, strict=True)
        if mention.modality
    }
