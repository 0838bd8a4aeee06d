"""The NOTE_NLP and NOTE tables of the OMOP Common Data Model 5.4."""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from clinseq.pipeline.exports.files import csv_bytes, write_file
from clinseq.pipeline.exports.patients import AnnotatedNote, Timeline, annotated_notes
from clinseq.pipeline.outputs.snippets import snippet
from clinseq.pipeline.records import Event, Mention

NOTE_NLP = (
    "note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id",
    "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal",
    "term_modifiers",
)  # fmt: skip
NOTE = (
    "note_id", "person_id", "note_date", "note_datetime", "note_type_concept_id", "note_class_concept_id", "note_title",
    "note_text", "encoding_concept_id", "language_concept_id", "provider_id", "visit_occurrence_id", "visit_detail_id",
    "note_source_value", "note_event_id", "note_event_field_concept_id",
)  # fmt: skip
IDS = ("note_id", "person_id", "patient", "note")
NO_CONCEPT, EHR, UTF_8, ENGLISH = 0, 32817, 32678, 4180186
_SYSTEM = f"clinseq {version('clinseq')}"
_INTEGER = re.compile(r"[1-9][0-9]{0,17}|0")
_TEXT_WIDTH, _SOURCE_WIDTH, _MODIFIERS_WIDTH = 250, 50, 2000


def write_omop(processed: Sequence[tuple[Timeline, str]], path: Path) -> list[str]:
    """Gives warnings. Each timeline comes with the day of its extraction. A .csv path gets NOTE_NLP alone."""
    persons = _integers([timeline.patient for timeline, _ in processed])
    notes = [
        (each, timeline.patient, person, day)
        for (timeline, day), person in zip(processed, persons, strict=True)
        for each in annotated_notes(timeline)
    ]
    terms: list[tuple[object, ...]] = []
    note_rows, id_rows = [], []
    for (each, patient, person, day), id in zip(notes, _integers([each.note.id for each, *_ in notes]), strict=True):
        note = each.note
        terms += _term_rows(each, patient, id, day)
        kinds = (EHR, NO_CONCEPT, note.kind, note.text, UTF_8, ENGLISH)
        note_rows.append((id, person, note.date, None, *kinds, None, None, None, note.id[:_SOURCE_WIDTH], None, None))
        id_rows.append((id, person, patient, note.id))
    note_nlp = csv_bytes(NOTE_NLP, ((number, *row) for number, row in enumerate(terms, 1)))
    if path.suffix.lower() == ".csv":
        write_file(path, note_nlp)
        return []
    write_file(path / "note_nlp.csv", note_nlp)
    write_file(path / "note.csv", csv_bytes(NOTE, note_rows))
    write_file(path / "ids.csv", csv_bytes(IDS, id_rows))
    undated = (f"{patient}: {each.note.id}" for each, patient, *_ in notes if not each.note.date)
    return [f"{name} has no date, and the NOTE table needs one; give it with --note-dates" for name in undated]


def _integers(ids: Sequence[str]) -> Sequence[int]:
    """Ids that came from an OMOP database are kept, so that the rows join it. Others are numbered."""
    if all(map(_INTEGER.fullmatch, ids)) and len(set(ids)) == len(ids):
        return list(map(int, ids))
    return range(1, len(ids) + 1)


def _term_rows(annotated: AnnotatedNote, patient: str, note_id: int, day: str) -> Iterator[tuple[object, ...]]:
    for mention in annotated.mentions:
        words = " ".join(mention.text.split())[:_TEXT_WIDTH]
        around = snippet(annotated.note.text, mention.start, mention.end, (_TEXT_WIDTH - len(words)) // 2)
        # The model's flag is for what the patient "actually has or had", which neither a suspicion nor a plan is.
        exists = mention.excluded in (None, "routine") and mention.modality == "actual"
        temporal = {"before": "past", "after": None}.get(mention.doc_time, "present")
        modifiers = _modifiers(mention, annotated.event_of.get(mention.id), patient)
        concepts, source = (NO_CONCEPT, NO_CONCEPT), (_SYSTEM, day, None)
        place = (note_id, NO_CONCEPT, around[:_TEXT_WIDTH], mention.start, words)
        yield (*place, *concepts, *source, "Y" if exists else "N", temporal, modifiers)


def _modifiers(mention: Mention, event: Event | None, patient: str) -> str:
    """What has no bound on its length comes last, where the column's width may cut it."""
    fields = {
        "negated": str(mention.polarity == "negative").lower(),
        "subject": mention.experiencer,
        "modality": mention.modality,
        "doc_time": mention.doc_time,
        "excluded": mention.excluded,
        "type": mention.type,
        "side": mention.side,
        "event": event.id if event else None,
        "start": event.start.date if event else None,
        "patient": patient,
        "note": mention.note,
        "codes": "|".join(mention.codes),
        "concept": mention.concept,
    }
    pairs = (f"{name}={' '.join(re.sub('[,=]', ' ', value).split())}" for name, value in fields.items() if value)
    return ",".join(pairs)[:_MODIFIERS_WIDTH]
