"""Examples for the models that work on several mentions: coreference, order, and an event's date."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldPatient
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.ordering.ranker import open_pairs, ranking_blocks
from clinseq.pipeline.pairs import traits
from clinseq.pipeline.pairs.candidates import contemporary_pairs
from clinseq.pipeline.pairs.classifiers import RELATIONS, coreference_candidates
from clinseq.pipeline.pairs.features import order_features
from clinseq.pipeline.records import Extraction
from clinseq.pipeline.text.copies import copied_mentions
from clinseq.pipeline.timeline.starts import feature_rows, start_options
from clinseq.pipeline.training.fitting import Choices, Schedule
from clinseq.pipeline.training.lessons import Lesson
from clinseq.pipeline.training.mentions import right_dates
from clinseq.pipeline.vocabulary.terms import Vocabulary

COREFERENCE_SCHEDULE = Schedule(units=96, epochs=5, batch=256, rate=0.003, decay=0.1)
ORDER_SCHEDULE = Schedule(units=64, epochs=3, batch=256, rate=0.002, decay=0.3, unit_dropout=0.3)
EVENT_DATE_SCHEDULE = Schedule(units=32, epochs=20, batch=64, rate=0.005, decay=0.05, unit_dropout=0.1)
BEFORE, SIMULTANEOUS, AFTER = range(len(RELATIONS))
# The share of a note's other names for an event that are left unmerged, as they are when the pipeline runs.
_LEFT_UNMERGED = 0.15


@dataclass(frozen=True)
class Rehearsal:
    """What the earlier stages made of a labelled patient. `labels` are those of each item's first mention."""

    gold: GoldPatient
    extraction: Extraction
    mentions: traits.Traits
    mention_events: list[str | None]
    items: traits.Traits
    labels: list[GoldMention | None]

    def item_events(self) -> list[str | None]:
        return [label.event if label else None for label in self.labels]


def rehearse(lesson: Lesson, extraction: Extraction, vocabulary: Vocabulary, random: np.random.Generator) -> Rehearsal | None:
    mentions = [mention for mention in extraction.mentions if not mention.excluded]
    if not mentions:
        return None
    labels = lesson.labels(mentions)
    events = [label.event if label else None for label in labels]
    groups: dict[object, list[int]] = {}
    for row, (mention, event) in enumerate(zip(mentions, events, strict=True)):
        key: object = (mention.note, event) if event and lesson.gold.dated else row
        if key in groups and mentions[groups[key][0]].concept != mention.concept and random.random() < _LEFT_UNMERGED:
            key = row
        groups.setdefault(key, []).append(row)
    singly = traits.of_mentions(extraction.notes, lesson.reading.wordings, mentions, vocabulary)
    items = traits.of_items(singly, list(groups.values()))
    return Rehearsal(lesson.gold, extraction, singly, events, items, [labels[rows[0]] for rows in groups.values()])


def _choices(parts: Sequence[tuple[Floats, Sequence[int]]], outcomes: int) -> Choices | None:
    answers = [answer for _, of_part in parts for answer in of_part]
    if not answers:
        return None
    return Choices(np.eye(outcomes, dtype=bool)[answers], [0] * outcomes, numbers=np.concatenate([rows for rows, _ in parts]))


def coreference_choices(rehearsals: Sequence[Rehearsal]) -> Choices | None:
    parts = []
    for each in rehearsals:
        for rows, events, within_note in ((each.mentions, each.mention_events, True), (each.items, each.item_events(), False)):
            features = coreference_candidates(rows, within_note)
            pairs = [(events[a], events[b]) for a, b in features.pairs.tolist()]
            labelled = np.array([bool(a and b) for a, b in pairs], bool)
            parts.append((features.spelled_out()[labelled], [int(a == b) for a, b in pairs if a and b]))
    return _choices(parts, 2)


def _first_told(gold: GoldPatient) -> dict[str, str]:
    """For each event that is only ever told as history, the day of the first note that tells it."""
    days = {note.id: note.date or "9" for note in gold.notes}
    current = {mention.event for mention in gold.mentions if mention.doc_time not in ("before", "before_overlap")}
    told: dict[str, str] = {}
    for mention in gold.mentions:
        if mention.event and mention.event not in current:
            told[mention.event] = min(told.get(mention.event, "9"), days[mention.note])
    return told


def _relation(a: GoldEvent, b: GoldEvent, told: dict[str, str]) -> int | None:
    if a.rank is not None and b.rank is not None:
        return BEFORE if a.rank < b.rank else AFTER if a.rank > b.rank else SIMULTANEOUS
    # Unranked history still began before anything that starts after it was first told.
    if a.rank is None and b.start and b.start >= told.get(a.id, "9"):
        return BEFORE
    return AFTER if b.rank is None and a.start and a.start >= told.get(b.id, "9") else None


def _ranked_pairs(each: Rehearsal, random: np.random.Generator) -> Iterator[tuple[int, int, int]]:
    events, told = {event.id: event for event in each.gold.events}, _first_told(each.gold)
    of_item = [events.get(name or "") for name in each.item_events()]
    in_notes = open_pairs(each.items, ranking_blocks(each.items))
    doubtful = each.items.guesses[in_notes, 0, 2].min(axis=1) < 0.2
    anywhere = np.sort(random.integers(len(of_item), size=(2 * len(of_item), 2)), axis=1)
    kept = in_notes[~doubtful | (random.random(len(in_notes)) < 0.5)]
    for a, b in np.concatenate([kept, contemporary_pairs(each.items, 8), anywhere]).tolist():
        one, other = of_item[a], of_item[b]
        if one and other and one is not other and (relation := _relation(one, other, told)) is not None:
            yield a, b, relation


def _linked_pairs(each: Rehearsal) -> Iterator[tuple[int, int, int]]:
    row = {label: number for number, label in enumerate(each.labels)}
    for link in each.gold.links:
        a, b = row.get(each.gold.mentions[link.first]), row.get(each.gold.mentions[link.second])
        if a is not None and b is not None and a != b:
            yield min(a, b), max(a, b), SIMULTANEOUS if link.relation == "simultaneous" else BEFORE if a < b else AFTER


def order_choices(rehearsals: Sequence[Rehearsal], random: np.random.Generator) -> Choices | None:
    parts = []
    for each in rehearsals:
        # Stated links are few beside the pairs that ranks give, so they are shown several times.
        labelled: Ints = np.array(list(_ranked_pairs(each, random)) if each.gold.dated else list(_linked_pairs(each)) * 3)
        if len(labelled):
            parts.append((order_features(each.items, labelled[:, :2]).spelled_out(), labelled[:, 2].tolist()))
    return _choices(parts, len(RELATIONS))


def event_date_choices(rehearsals: Sequence[Rehearsal]) -> Choices | None:
    options, right = [], []
    for each in (each for each in rehearsals if each.gold.dated):
        notes = {note.id: note for note in each.extraction.notes}
        copied = copied_mentions(each.extraction.sentences, each.extraction.mentions)
        mentions: dict[str | None, list[traits.Mention]] = {}
        for (mention,), name in zip(each.mentions.groups, each.mention_events, strict=True):
            if mention.id not in copied or name not in mentions:
                mentions.setdefault(name, []).append(mention)
        for event in each.gold.events:
            if event.id in mentions:
                options.append(start_options(mentions[event.id], notes, each.extraction.birth_date))
                right += right_dates(options[-1].points, event.start)
    if not options:
        return None
    sizes = np.array([len(each.points) for each in options])
    return Choices(np.array(right)[:, None], [0], numbers=feature_rows(options), rows_of_example=sizes)
