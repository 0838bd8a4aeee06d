"""A labelled patient, read as the pipeline reads any patient."""

from collections.abc import Sequence
from dataclasses import dataclass

from clinseq.pipeline.corpora.labels import GoldMention, GoldPatient
from clinseq.pipeline.corpora.matching import Spanned, best_overlaps
from clinseq.pipeline.events.context import Found
from clinseq.pipeline.events.finding import TypedSpan, look_up
from clinseq.pipeline.extract import Reading, read
from clinseq.pipeline.vocabulary.terms import Vocabulary


@dataclass(frozen=True, eq=False)
class Lesson:
    """`found` holds the gold spans."""

    gold: GoldPatient
    reading: Reading
    found: list[Found]

    def labels(self, spans: Sequence[Spanned]) -> list[GoldMention | None]:
        return [None if at is None else self.gold.mentions[at] for at in best_overlaps(spans, self.gold.mentions)]

    def in_order(self, found: Sequence[Found]) -> list[Found]:
        place = {note: number for number, note in enumerate(self.reading.wordings)}
        return sorted(found, key=lambda each: (place[each.note], each.start, each.end))


def prepare(gold: GoldPatient, vocabulary: Vocabulary) -> Lesson:
    reading = read(gold.unlabelled())
    distinct = {(m.note, m.start, m.end): TypedSpan(m.note, m.start, m.end, m.type) for m in gold.mentions}
    lesson = Lesson(gold, reading, [])
    return Lesson(gold, reading, lesson.in_order(look_up(reading.wordings, list(distinct.values()), vocabulary)))
