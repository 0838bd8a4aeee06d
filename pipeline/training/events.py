"""Examples for the models that work on several mentions: coreference, an event's date, and order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldPatient
from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.pairs import traits
from clinseq.pipeline.pairs.candidates import contemporary_pairs
from clinseq.pipeline.pairs.coreference import link_mentions, mention_pairs
from clinseq.pipeline.pairs.gathering import gathering_features
from clinseq.pipeline.pairs.grouping import group_rows
from clinseq.pipeline.pairs.order_features import order_features
from clinseq.pipeline.pairs.relations import RELATIONS, with_dates
from clinseq.pipeline.records import Extraction
from clinseq.pipeline.settings import TimelineSettings
from clinseq.pipeline.times.event_dates import EventDater
from clinseq.pipeline.times.event_starts import feature_rows
from clinseq.pipeline.training.fitting import Choices, Schedule
from clinseq.pipeline.training.lessons import Lesson
from clinseq.pipeline.training.mentions import right_dates
from clinseq.pipeline.vocabulary.terms import Vocabulary

COREFERENCE_SCHEDULE = Schedule(units=96, epochs=6, batch=256, rate=0.003, decay=0.5, unit_dropout=0.4)
GATHERING_SCHEDULE = Schedule(units=64, epochs=4, batch=64, rate=0.002, decay=0.3, unit_dropout=0.3)
ORDER_SCHEDULE = Schedule(units=96, epochs=8, batch=256, rate=0.002, decay=1.0, unit_dropout=0.5)
EVENT_DATE_SCHEDULE = Schedule(units=64, epochs=10, batch=64, rate=0.005, decay=0.2, unit_dropout=0.1)
BEFORE, SIMULTANEOUS, AFTER = range(len(RELATIONS))
# Groups formed at this stricter threshold give the second look more joins to learn from.
_STRICTER = 0.9


@dataclass(frozen=True)
class Rehearsal:
    """What the earlier stages made of a labelled patient, with the label of each mention that they kept."""

    gold: GoldPatient
    dater: EventDater
    mentions: traits.Traits
    labels: list[GoldMention | None]

    def events(self) -> list[str | None]:
        return [label.event if label else None for label in self.labels]

    def true_groups(self) -> traits.Traits:
        groups: dict[str | int, list[int]] = {}
        for row, event in enumerate(self.events()):
            groups.setdefault(event if event and self.gold.dated else row, []).append(row)
        return traits.of_groups(self.mentions, list(groups.values()))

    def events_of(self, groups: traits.Traits) -> list[str | None]:
        events = self.events()
        counts = [Counter(events[row] for row in rows if events[row]) for rows in groups.rows]
        return [count.most_common(1)[0][0] if count else None for count in counts]


def rehearse(lesson: Lesson, extraction: Extraction, vocabulary: Vocabulary, likeness: Maxent) -> Rehearsal | None:
    mentions = [mention for mention in extraction.mentions if not mention.excluded]
    if not mentions:
        return None
    singly = traits.of_mentions(extraction.notes, lesson.reading.wordings, mentions, vocabulary, likeness)
    return Rehearsal(lesson.gold, EventDater(extraction), singly, lesson.labels(mentions))


def _choices(parts: Sequence[tuple[Floats, Sequence[int]]], outcomes: int) -> Choices | None:
    answers = [answer for _, of_part in parts for answer in of_part]
    if not answers:
        return None
    return Choices(
        np.eye(outcomes, dtype=bool)[answers], [0] * outcomes, numbers=np.concatenate([rows for rows, _ in parts])
    )


def coreference_choices(rehearsals: Sequence[Rehearsal]) -> Choices | None:
    parts = []
    for each in rehearsals:
        features, events = mention_pairs(each.mentions), each.events()
        pairs = [(events[a], events[b]) for a, b in features.pairs.tolist()]
        labelled = np.array([bool(a and b) for a, b in pairs], bool)
        parts.append((features.spelled_out()[labelled], [int(a == b) for a, b in pairs if a and b]))
    return _choices(parts, 2)


def gathering_choices(linked: Sequence[tuple[Rehearsal, Maxent]], settings: TimelineSettings) -> Choices | None:
    """Each rehearsal comes with the coreference model that is to take the first look at it."""
    numbers, right, sizes = [], [], []
    # Only where every mention has its event is it known that a group joins no other.
    for each, coreference in linked:
        if not each.gold.dated and len(each.gold.notes) == 1:
            continue
        links, probabilities = link_mentions(each.mentions, coreference)
        for threshold in (settings.same_mention, _STRICTER):
            groups = traits.of_groups(each.mentions, group_rows(len(each.labels), links, probabilities, threshold))
            features, events = gathering_features(each.mentions, groups, links, probabilities), each.events_of(groups)
            rows, (earlier, later) = features.spelled_out(), features.pairs.T
            for b in np.unique(later).tolist():
                if events[b]:
                    same = [events[a] == events[b] for a in earlier[later == b]]
                    numbers += [rows[later == b], np.zeros_like(rows[:1])]
                    right += [*same, not any(same)]
                    sizes.append(len(same) + 1)
    if not sizes:
        return None
    return Choices(np.array(right)[:, None], [0], numbers=np.concatenate(numbers), rows_of_example=np.array(sizes))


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


def _ranked_pairs(each: Rehearsal, groups: traits.Traits) -> Iterator[tuple[int, int, int]]:
    events, told = {event.id: event for event in each.gold.events}, _first_told(each.gold)
    of_group = [events.get(name or "") for name in each.events_of(groups)]
    for a, b in contemporary_pairs(groups).tolist():
        one, other = of_group[a], of_group[b]
        if one and other and (relation := _relation(one, other, told)) is not None:
            # Only a shared sentence can order two events by its words, and such pairs are few.
            yield from [(a, b, relation)] * (3 if groups.places[a].wording is groups.places[b].wording else 1)


def _linked_pairs(each: Rehearsal) -> Iterator[tuple[int, int, int]]:
    row = {label: number for number, label in enumerate(each.labels)}
    for link in each.gold.links:
        a, b = row.get(each.gold.mentions[link.first]), row.get(each.gold.mentions[link.second])
        if a is not None and b is not None and a != b:
            yield min(a, b), max(a, b), SIMULTANEOUS if link.relation == "simultaneous" else BEFORE if a < b else AFTER


def order_choices(rehearsals: Sequence[Rehearsal], event_dates: Maxent, settings: TimelineSettings) -> Choices | None:
    parts = []
    for each in rehearsals:
        groups = each.true_groups()
        groups = with_dates(groups, each.dater.date(groups.mentions, event_dates, settings.date_confidence))
        # Stated links are few beside the pairs that ranks give, so they are shown twice.
        labelled = np.array(list(_ranked_pairs(each, groups)) if each.gold.dated else list(_linked_pairs(each)) * 2)
        if len(labelled):
            parts.append(
                (order_features(each.mentions, groups, labelled[:, :2]).spelled_out(), labelled[:, 2].tolist())
            )
    return _choices(parts, len(RELATIONS))


def event_date_choices(rehearsals: Sequence[Rehearsal]) -> Choices | None:
    options, right = [], []
    for each in (each for each in rehearsals if each.gold.dated):
        groups, starts = each.true_groups(), {event.id: event.start for event in each.gold.events}
        for offered, event in zip(each.dater.options(groups.mentions), each.events_of(groups), strict=True):
            if event in starts:
                options.append(offered)
                right += right_dates(offered.points, starts[event])
    if not options:
        return None
    sizes = np.array([len(each.points) for each in options])
    return Choices(np.array(right)[:, None], [0], numbers=feature_rows(options), rows_of_example=sizes)
