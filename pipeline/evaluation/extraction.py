"""Scores of what `extract` finds: mentions, their attributes, times and note dates."""

from collections.abc import Sequence

from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.corpora.matching import Spanned, best_overlaps
from clinseq.pipeline.evaluation.tally import Figures, Tally, harmonic_mean
from clinseq.pipeline.records import Extraction, Span

_ATTRIBUTES = ("type", "polarity", "modality", "experiencer", "doc_time")


def _score_spans(stage: str, gold: Sequence[Spanned], found: Sequence[Spanned], tally: Tally) -> None:
    wanted, given = ({(span.note, span.start, span.end) for span in spans} for spans in (gold, found))
    tally.add(**{f"{stage}:gold": len(wanted), f"{stage}:found": len(given), f"{stage}:right": len(wanted & given)})
    for kind, own, others in (("missed", wanted, found), ("spurious", given, gold)):
        spans = [Span(*span) for span in sorted(own)]
        for span, at in zip(spans, best_overlaps(spans, others), strict=True):
            tally.add(**{f"{stage}:not_{kind}": at is not None})
            if at is None:
                tally.fault(stage, kind, span)


def score_extraction(gold: GoldPatient, extraction: Extraction, tally: Tally) -> None:
    """Attributes are scored on the gold mentions that were found. What the gold does not label is not scored."""
    if gold.exhaustive:
        _score_spans("mentions", gold.mentions, extraction.mentions, tally)
    for label, at in zip(gold.mentions, best_overlaps(gold.mentions, extraction.mentions), strict=True):
        if at is None:
            continue
        mention = extraction.mentions[at]
        status = mention.excluded or ("hedged" if mention.modality == "hedged" else "fact")
        for name in ("status", *_ATTRIBUTES):
            if expected := getattr(label, name):
                found = status if name == "status" else getattr(mention, name)
                tally.judge(name, expected, found)
                if found != expected:
                    tally.fault("attributes", name, label, expected, found)
    if gold.times:
        _score_spans("times", gold.times, extraction.times, tally)
    for time, at in zip(gold.times, best_overlaps(gold.times, extraction.times), strict=True):
        if at is not None and time.type == "DATE" and time.value:
            tally.judge("time_value", "right", "right" if extraction.times[at].value == time.value else "wrong")
            if extraction.times[at].value != time.value:
                tally.fault("times", "value", time, time.value, extraction.times[at].value)
    dates = {note.id: note.date for note in extraction.notes}
    # A corpus that names no kinds of note names no dates of notes either.
    for note in (note for note in gold.notes if note.kind):
        tally.judge("note_date", "right", "right" if dates.get(note.id) == note.date else "wrong")
        if dates.get(note.id) != note.date:
            tally.fault("times", "note_date", Span(note.id, 0, 0), note.date, dates.get(note.id))


def _span_figures(stage: str, tally: Tally) -> Figures:
    precision, recall = (
        tally.share(f"{stage}:not_spurious", f"{stage}:found"),
        tally.share(f"{stage}:not_missed", f"{stage}:gold"),
    )
    overlap = {"overlap_precision": precision, "overlap_recall": recall, "overlap_f1": harmonic_mean(precision, recall)}
    return {"exact_f1": tally.f1(stage), **overlap}


def extraction_figures(tally: Tally) -> dict[str, Figures]:
    attributes = {f"{name}_accuracy": tally.accuracy(name) for name in ("status", "type", "doc_time")}
    attributes |= {"negation_f1": tally.f1("polarity:negative"), "other_person_f1": tally.f1("experiencer:other")}
    times = {"date_value_accuracy": tally.accuracy("time_value"), "note_date_accuracy": tally.accuracy("note_date")}
    return {
        "mentions": _span_figures("mentions", tally),
        "attributes": attributes | {"modality_macro_f1": tally.macro_f1("modality")},
        "times": _span_figures("times", tally) | times,
    }
