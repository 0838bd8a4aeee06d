"""Where the notes disagree about an event."""

from collections.abc import Iterator, Mapping, Sequence

from clinseq.pipeline.records import Conflict, Mention, Note, Point, Side, Stop
from clinseq.pipeline.times.days import confidence, wholly_before

# A date that clinseq itself doubts is no disagreement between notes.
_SURE = 0.8


def date_conflict(mentions: Sequence[Mention], start: Point) -> Iterator[Conflict]:
    sure = [m for m in mentions if m.when.start.date and confidence(m.when.start) >= _SURE]
    agreeing = [mention for mention in sure if not _disjoint(mention.when.start, start)] or sure[:1]
    for witness in agreeing[:1]:
        point = witness.when.start
        # A note that merely finds the event present does not claim that it began that day.
        others = [
            m for m in sure if m.when.start.basis != "note_date" or (m.when.start.latest or "") < (point.earliest or "")
        ]
        others = [m for m in others if m.note != witness.note and _disjoint(m.when.start, point)]
        if others:
            one_for_each_date = {mention.when.start.date: mention.id for mention in reversed(others)}
            yield Conflict("date", (witness.id, *reversed(one_for_each_date.values())))


def _disjoint(a: Point, b: Point) -> bool:
    return wholly_before(a, b) or wholly_before(b, a)


def side_conflict(mentions: Sequence[Mention]) -> Iterator[Conflict]:
    first_of = {mention.side: mention.id for mention in reversed(mentions)}
    if "left" in first_of and "right" in first_of and "bilateral" not in first_of:
        yield Conflict("side", (first_of["left"], first_of["right"]))


def polarity_conflict(
    witness: Mention,
    side: Side | None,
    when: tuple[Point, Stop],
    denials: Sequence[Mention],
    notes: Mapping[str, Note],
    chronic: bool,
) -> Iterator[Conflict]:
    """A denial contradicts an event that had begun by then, if it denies the past or the event is a lasting one."""
    start, stop = when
    for denial in denials:
        day = notes[denial.note].date
        begun = day is not None and start.latest is not None and start.latest <= day
        covers = denial.doc_time == "before" or (chronic and stop.status == "ongoing" and denial.type == "problem")
        if begun and covers and denial.note != witness.note and (not denial.side or not side or denial.side == side):
            yield Conflict("polarity", (witness.id, denial.id))
            return
