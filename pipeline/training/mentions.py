"""Examples for the models that judge one mention: its attributes, and its dates."""

from collections.abc import Iterator, Sequence

import numpy as np

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention
from clinseq.pipeline.events.attributes import HEADS, STATUSES
from clinseq.pipeline.events.context import Context, Found, contexts
from clinseq.pipeline.feature_rows import names_in
from clinseq.pipeline.records import Point
from clinseq.pipeline.times.candidates import Candidates
from clinseq.pipeline.training.fitting import Choices, Schedule
from clinseq.pipeline.training.lessons import Lesson

ATTRIBUTE_SCHEDULE = Schedule(units=48, epochs=8, rate=0.003, decay=0.3, feature_dropout=0.4, min_count=3)
DATE_SCHEDULE = Schedule(units=64, epochs=6, batch=64, rate=0.003, decay=0.2, feature_dropout=0.3, min_count=8)
ATTRIBUTE_HEADS = [number for number, outcomes in enumerate(HEADS.values()) for _ in outcomes]
DATE_HEADS = [0, 1]
_ALL_AT_ONCE = 10**9

# Rows of features, and which outcomes of each are right.
Example = tuple[list[list[str]], Sequence[Sequence[bool]]]


def _contexts(lesson: Lesson, found: Sequence[Found]) -> tuple[list[Context], Candidates]:
    reading, times = lesson.reading, lesson.reading.times(found)
    described = [context for batch in contexts(reading.wordings, found, times, _ALL_AT_ONCE) for context in batch]
    return described, Candidates(reading.wordings, times, reading.dated.birth_date)


def _statuses(gold: GoldMention) -> set[str]:
    """Those that the labels allow. Most corpora label only some attributes."""
    if gold.status:
        return {gold.status}
    if gold.experiencer == "other":
        return {"other_person", "generic"}
    if gold.modality in ("generic", "hypothetical"):
        return {gold.modality}
    if gold.polarity == "negative":
        return {"negated"}
    return set(STATUSES) - ({"negated"} if gold.polarity else set())


def _right_attributes(gold: GoldMention | None) -> list[bool]:
    """What the tagger marks by mistake is taught as routine, so that it stays off the timeline."""
    statuses = _statuses(gold) if gold else {"routine"}
    labels = {head: getattr(gold, head, None) for head in HEADS}
    return [
        outcome in statuses if head == "status" else labels[head] in (None, outcome)
        for head, outcomes in HEADS.items()
        for outcome in outcomes
    ]


def attribute_examples(lesson: Lesson, mistakes: Sequence[Found]) -> list[Example]:
    found = lesson.in_order([*lesson.found, *mistakes])
    labelled = zip(_contexts(lesson, found)[0], map(_right_attributes, lesson.labels(found)), strict=True)
    return [([names_in(context.features)], [right]) for context, right in labelled if not all(right)]


def right_dates(points: Sequence[Point], truth: str | None) -> list[bool]:
    """The points that give the true date, or else those that come nearest without being wrong, or else no date."""
    dates = [point.date or "" for point in points]
    best = max((date for date in dates if (truth or "").startswith(date)), key=len)
    return [date == best for date in dates]


def date_examples(lesson: Lesson) -> Iterator[Example]:
    """No link between a mention and a time is labelled: a time is right if it gives the event's date."""
    if not lesson.gold.dated:
        return
    events = {event.id: event for event in lesson.gold.events}
    described, offers = _contexts(lesson, lesson.found)
    for context, gold in zip(described, lesson.labels(lesson.found), strict=True):
        if gold and gold.event in events:
            event, offered = events[gold.event], offers.of(context)
            points = [candidate.point for candidate in offered]
            stops = right_dates(points, _stop_of(event)) if event.status else [True] * len(points)
            rows = [names_in(context.features + candidate.features) for candidate in offered]
            yield rows, list(zip(right_dates(points, event.start), stops, strict=True))


def _stop_of(event: GoldEvent) -> str | None:
    """An instant's stop follows from its start."""
    return None if event.type in ("test", "procedure") and event.stop == event.start else event.stop


def choices(examples: Sequence[Example], heads: Sequence[int]) -> Choices | None:
    if not examples:
        return None
    right = np.array([row for _, rows in examples for row in rows])
    names = [row for rows, _ in examples for row in rows]
    return Choices(right, heads, names, rows_of_example=np.array([len(rows) for rows, _ in examples]))
