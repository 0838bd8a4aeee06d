"""An event's start: the best of the dates that its mentions offer, or honest bounds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.records import DocTime, EventType, Mention, Note, Point
from clinseq.pipeline.times.calendar import point_of
from clinseq.pipeline.times.days import confidence, day_number

_MOST_DATES = 6
_YEAR, _MONTH, _DAY = 4, 7, 10
# A date less likely than this does not even guide the order.
_WORTH_A_GUESS = 0.25


class Options(NamedTuple):
    """The starts that an event may have, the first of which is no date, and their features."""

    points: list[Point]
    features: list[list[float]]


class Start(NamedTuple):
    """`guess` lies within `shown` and places the event in the order, but is too doubtful to show."""

    shown: Point
    guess: Point


def start_options(mentions: Sequence[Mention], notes: Mapping[str, Note], birth_date: str | None) -> Options:
    """Mentions are oldest first, without those in copied text."""
    first = mentions[0]
    first_day = notes[first.note].date
    votes: dict[str, dict[str, Point]] = {}
    for mention in mentions:
        for point in (mention.when.start, *mention.when.other_starts):
            if point.date:
                # A note is one witness, however often it repeats itself.
                by_note = votes.setdefault(point.date, {})
                by_note[mention.note] = max(by_note.get(mention.note, point), point, key=confidence)
    totals = {date: sum(map(confidence, by_note.values())) for date, by_note in votes.items()}
    dates = sorted(totals, key=lambda date: -totals[date])[:_MOST_DATES]
    offered = {date: max(votes[date].values(), key=confidence) for date in dates}
    if first_day:
        offered.setdefault(first_day, point_of(first_day, "note_date"))
    for date in list(offered)[:2]:
        for size in (_MONTH, _YEAR):
            offered.setdefault(date[:size], replace(point_of(date[:size]), evidence=offered[date].evidence))
    best = {date: max(map(confidence, votes[date].values())) for date in dates}
    witnesses = len({mention.note for mention in mentions})
    shared = [float(first.type == kind) for kind in get_args(EventType)]
    shared += [float(first.doc_time == doc_time) for doc_time in get_args(DocTime)]
    shared += [np.log(witnesses), max(best.values(), default=0), first_day is None, first.note == next(iter(notes))]
    shared += [any(m.doc_time == "overlap" for m in mentions if m.note == first.note), first.modality == "hedged"]
    rows = [[1.0, *[0.0] * 20, *shared]]
    for date, point in offered.items():
        by_note = votes.get(date, {})
        finer = [share for other, share in best.items() if other != date and other.startswith(date)]
        wider = [share for other, share in best.items() if other != date and date.startswith(other)]
        earlier = [share for other, share in best.items() if other[: len(date)] < date[: len(other)]]
        later = [share for other, share in best.items() if other[: len(date)] > date[: len(other)]]
        lead = day_number(first_day, 0) - day_number(point.earliest, 0) if first_day else 0
        row = [0.0, best.get(date, 0), np.log(best.get(date, 0) + 0.01), np.log1p(totals.get(date, 0))]
        row += [confidence(by_note[first.note]) if first.note in by_note else 0, len(by_note) / witnesses]
        row += [max(shares, default=0) for shares in (finer, wider, earlier, later)]
        row += [len(date) == _DAY, len(date) == _MONTH, date in votes, date == first_day]
        row += [point.basis == "stated", point.basis == "note_date", lead < 0, np.log1p(abs(lead)) / 4]
        row.append(max((confidence(vote) for vote in by_note.values() if vote.basis == "stated"), default=0))
        row += [date == notes[first.note].admitted, date == notes[first.note].performed]
        rows.append(row + shared)
    undated = Point(earliest=birth_date if birth_date and birth_date <= (first_day or "9") else None, latest=first_day)
    return Options([undated, *(_by(point, first_day) for point in offered.values())], rows)


def _by(point: Point, day: str | None) -> Point:
    """What a note speaks of had begun by that note's day."""
    return replace(point, latest=day) if day and (point.earliest or "") <= day < (point.latest or "9") else point


def feature_rows(options: Sequence[Options]) -> Floats:
    return np.array([row for each in options for row in each.features], np.float32)


def choose_starts(options: Sequence[Options], model: Maxent, at_least: float) -> list[Start]:
    """The most precise date that is likely enough. A month has the probability of its days as well as its own."""
    odds = iter(np.exp(np.clip(model.numeric_scores(feature_rows(options))[:, 0], -40, 40)).tolist())
    starts = []
    for points, _ in options:
        shares = [next(odds) for _ in points]
        total = sum(shares)
        dated = [(point.date or "", share / total) for point, share in zip(points, shares, strict=True)][1:]
        support = [min(sum(share for other, share in dated if other.startswith(date)), 1) for date, _ in dated]
        ranked = sorted(zip(points[1:], support, strict=True), key=lambda pair: (-len(pair[0].date or ""), -pair[1]))
        shown = next((replace(p, confidence=round(share, 3)) for p, share in ranked if share >= at_least), points[0])
        guess = next(
            (
                replace(p, confidence=round(share, 3))
                for p, share in ranked
                if share >= _WORTH_A_GUESS and _within(p, shown)
            ),
            shown,
        )
        starts.append(Start(shown, guess))
    return starts


def _within(inner: Point, outer: Point) -> bool:
    return (outer.earliest or "") <= (inner.earliest or "") and (inner.latest or "9") <= (outer.latest or "9")
