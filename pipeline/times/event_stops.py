"""One stop from what several mentions say."""

from collections.abc import Sequence

from msgspec.structs import replace

from clinseq.pipeline.records import Mention, Point, Stop
from clinseq.pipeline.times.linking import ended_at


def not_before(stop: Stop, start: Point) -> Stop:
    """The stop, with what the start rules out taken from it."""
    if not start.earliest:
        return stop
    if stop.latest and stop.latest < start.earliest:
        return Stop(earliest=start.earliest, status=stop.status)
    return replace(stop, earliest=max(stop.earliest or "", start.earliest))


def combined_stop(mentions: Sequence[Mention], start: Point) -> Stop:
    """Mentions are oldest first. A stated stop holds unless a later note has the event going on."""
    stops = [mention.when.stop for mention in mentions]
    lasting = [stop for stop, m in zip(stops, mentions, strict=True) if stop.date and stop.date != m.when.start.date]
    possible = [stop for stop in lasting if not (stop.latest and start.earliest and stop.latest < start.earliest)]
    if mentions[0].type in ("test", "procedure"):
        going_on = sum(stop.status == "ongoing" for stop in stops)
        if not possible and 2 * going_on <= len(stops):
            return ended_at(start)
    else:
        possible = possible or [stop for stop in stops if stop.date and stop.date == start.date]
    last_seen = max((stop.earliest or "" for stop in stops if stop.status == "ongoing"), default="")
    if possible := [stop for stop in possible if (stop.latest or "9") >= last_seen]:
        return not_before(max(possible, key=lambda stop: (stop.confidence or 1, len(stop.date or ""))), start)
    if stops[-1].status == "ended":
        over_by = [stop.latest for stop in stops if stop.status == "ended" and stop.latest and stop.latest >= last_seen]
        return not_before(Stop(earliest=last_seen or None, latest=min(over_by, default=None), status="ended"), start)
    going_on = any(stop.status == "ongoing" for stop in stops)
    return not_before(Stop(earliest=last_seen or None, status="ongoing" if going_on else "unknown"), start)
