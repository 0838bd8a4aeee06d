"""Which time gives a mention its start, and which its stop."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

import numpy as np
from msgspec.structs import replace

from clinseq.pipeline.events.context import Context
from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.records import DocTime, EventType, Point, Stop, When
from clinseq.pipeline.times.candidates import Candidate, Candidates

# A date less likely than this is not even offered to the event.
_WORTH_KEEPING = 0.03
_LIKELY = 0.4
_SHARE = itemgetter(0)


def weigh_candidates(
    contexts: Sequence[Context], candidates: Sequence[list[Candidate]], model: Maxent
) -> list[tuple[list[float], list[float]]]:
    """For each mention, the probability that each of its candidates is its start, and that each is its stop."""
    if not contexts:
        return []
    sizes = np.array([len(offered) for offered in candidates])
    weighed = np.repeat(model.weigh_written([context.features for context in contexts]), sizes, axis=0)
    weighed += model.weigh_written([candidate.features for offered in candidates for candidate in offered])
    odds = np.exp(np.clip(model.scores(weighed), -40, 40).astype(np.float64))
    firsts = np.cumsum(sizes) - sizes
    starts, stops = (odds / np.repeat(np.add.reduceat(odds, firsts), sizes, axis=0)).T.tolist()
    return [(starts[first:last], stops[first:last]) for first, last in pairwise([*firsts.tolist(), len(odds)])]


def date_mentions(
    contexts: Sequence[Context], doc_times: Sequence[DocTime], offers: Candidates, model: Maxent
) -> list[When]:
    candidates = [offers.of(context) for context in contexts]
    whens = []
    for context, doc_time, offered, shares in zip(
        contexts, doc_times, candidates, weigh_candidates(contexts, candidates, model), strict=True
    ):
        day = offers.day_of(context)
        starts, stops = _by_date(offered, shares[0]), _by_date(offered, shares[1])
        start = _likely(starts) or Point(earliest=offers.birth_date, latest=day)
        stop = _stop(_likely(stops), start, context.found.type, doc_time, day)
        whens.append(When(start, stop, tuple(starts[1:] if starts and starts[0] is start else starts)))
    return whens


def _by_date(candidates: list[Candidate], shares: list[float]) -> list[Point]:
    """Each date once, likeliest first, with the evidence of its best candidate and the probability of them all."""
    # The first candidate is no date, and for a stop it mostly leaves nothing to the others.
    if sum(shares) - shares[0] < _WORTH_KEEPING / 2:
        return []
    totals: dict[str, tuple[float, Point]] = {}
    for share, candidate in sorted(zip(shares, candidates, strict=True), key=_SHARE, reverse=True):
        if date := candidate.point.date:
            total, point = totals.get(date, (0.0, candidate.point))
            totals[date] = total + share, point
    likeliest = sorted(totals.values(), key=_SHARE, reverse=True)
    return [replace(point, confidence=round(min(total, 1), 3)) for total, point in likeliest if total >= _WORTH_KEEPING]


def _likely(points: list[Point]) -> Point | None:
    return points[0] if points and (points[0].confidence or 0) >= _LIKELY else None


def ended_at(point: Point) -> Stop:
    return Stop(point.date, point.earliest, point.latest, point.basis, point.evidence, point.confidence, "ended")


def _stop(dated: Point | None, start: Point, kind: EventType, doc_time: DocTime, day: str | None) -> Stop:
    if dated and day and (dated.earliest or "") > day:
        # "Aspirin until May" is a plan, and no note has seen it end.
        return Stop(earliest=day, status="ongoing")
    if dated and not (dated.latest and start.earliest and dated.latest < start.earliest):
        return ended_at(dated)
    if kind in ("test", "procedure") and doc_time != "before_overlap":
        return ended_at(start)
    if doc_time == "before":
        return Stop(earliest=start.earliest, latest=max(day, start.earliest or day) if day else None, status="ended")
    return Stop(earliest=day, status="ongoing")
