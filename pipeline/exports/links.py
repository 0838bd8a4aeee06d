"""What joins the annotations of one note, for the formats that draw it on the text."""

from collections.abc import Iterator, Sequence
from typing import Literal

from clinseq.pipeline.records import Event, Mention, Point, Span, TimeExpression

TimeRelation = Literal["during", "begins", "ends"]


def time_links(
    mentions: Sequence[Mention], times: Sequence[TimeExpression]
) -> Iterator[tuple[Mention, TimeRelation, TimeExpression]]:
    """The written dates that mentions took their own start and stop from. The note's date is no link."""
    dates = {Span(time.note, time.start, time.end): time for time in times if time.type == "DATE"}

    def source(point: Point) -> TimeExpression | None:
        return dates.get(point.evidence) if point.evidence and point.basis != "note_date" else None

    for mention in mentions:
        start, stop = source(mention.when.start), source(mention.when.stop)
        if start:
            yield mention, "during" if start == stop else "begins", start
        if stop and stop != start:
            yield mention, "ends", stop


def chains(mentions: Sequence[Mention], event_of: dict[str, Event]) -> list[list[Mention]]:
    """The groups of two or more of these mentions that name one event."""
    groups: dict[str, list[Mention]] = {}
    for mention in mentions:
        if mention.id in event_of:
            groups.setdefault(event_of[mention.id].id, []).append(mention)
    return [group for group in groups.values() if len(group) > 1]
