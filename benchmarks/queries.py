"""How often `clinseq query` is right, on inline-labelled patients: python benchmarks/queries.py corpus/dev

Each concept that a patient's notes name, truly or not, is asked for in several ways. The labels give the true
answer; a question that they leave open is not asked.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from clinseq.pipeline import store
from clinseq.pipeline.align import build_timeline, score
from clinseq.pipeline.corpora.inline import read_inline
from clinseq.pipeline.corpora.labels import GoldEvent, GoldPatient
from clinseq.pipeline.extract import extract
from clinseq.pipeline.models import load_models
from clinseq.pipeline.query.answers import Question, answer, pose
from clinseq.pipeline.query.terms import Subject
from clinseq.pipeline.query.windows import Days, starts_in
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.times.calendar import day_bounds
from clinseq.pipeline.vocabulary.terms import Vocabulary

VERDICTS = ("yes", "possible", "no", "not_documented")


def true_events(patient: GoldPatient, vocabulary: Vocabulary) -> dict[str, list[GoldEvent]]:
    """By the concepts of the vocabulary that the notes name, other than vague and routine ones."""
    texts = {note.id: note.text for note in patient.notes}
    named = [(each, vocabulary.lookup(texts[each.note][each.start : each.end], each.type)) for each in patient.mentions]
    routine = {term.concept for mention, term in named if mention.status == "routine"}
    events = {}
    for concept in sorted({term.concept for _, term in named if term.source and not term.vague} - routine):
        subject = Subject(concept, vocabulary)
        ids = {mention.event for mention, term in named if mention.status == "fact" and subject.includes(term.concept)}
        events[concept] = [event for event in patient.events if event.id in ids]
    return events


def questions(patient: GoldPatient, vocabulary: Vocabulary) -> Iterator[tuple[str, Question, bool]]:
    days = sorted(date.fromisoformat(note.date) for note in patient.notes if note.date)
    for concept, events in true_events(patient, vocabulary).items():
        yield "ever", pose(vocabulary, concept), bool(events)
        if not events:
            continue
        yield "--at-least 2", pose(vocabulary, concept, at_least=2), len(events) > 1
        for day in dict.fromkeys(days[len(days) // 2 :][:1] + days[-1:]):
            question = pose(vocabulary, concept, as_of=day, within="180d")
            starts = (Days(*day_bounds(event.start)) if event.start else Days() for event in events)
            outcomes = [starts_in(start, question.window or Days()) for start in starts]
            if True in outcomes or None not in outcomes:
                yield "--within 180d", question, True in outcomes


def main(corpus: Path, out: Path) -> None:
    settings = load_settings(None)
    models = load_models(None, settings)
    counts: Counter[tuple[str, bool, str]] = Counter()
    for folder in sorted({path.parent for path in corpus.rglob("*.note")}):
        patient = read_inline(folder)
        found = extract(patient.unlabelled(), models, settings)
        store.write_extraction(out, patient.id, found)
        store.write_timeline(out, build_timeline(found, score(found, models, settings), models, settings))
        for kind, question, truth in questions(patient, models.vocabulary):
            counts[kind, truth, answer(question, out).answer] += 1
    print(f"| question | truth | {' | '.join(VERDICTS)} |\n{'|---' * 6}|")
    for kind in dict.fromkeys(kind for kind, _, _ in counts):
        for truth in (True, False):
            cells = " | ".join(str(counts[kind, truth, verdict]) for verdict in VERDICTS)
            print(f"| {kind} | {'yes' if truth else 'no'} | {cells} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
