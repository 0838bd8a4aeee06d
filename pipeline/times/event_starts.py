"""An event's start: the best of the dates that its mentions offer, or honest bounds."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import NamedTuple, get_args

import numpy as np
from msgspec.structs import replace

from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.records import DocTime, EventType, Mention, Note, NoteKind, Point
from clinseq.pipeline.times.calendar import point_of
from clinseq.pipeline.times.days import confidence, day_number

_TYPES, _DOC_TIMES, _KINDS = get_args(EventType), get_args(DocTime), get_args(NoteKind)
_BASES = ("stated", "computed", "note_date")
_DATE_FEATURES = 29
_MOST_DATES = 5
_YEAR, _MONTH, _DAY = 4, 7, 10
# A date less likely than this does not even guide the order.
_WORTH_A_GUESS = 0.3


# By date and by note.
Votes = dict[str, dict[str, Point]]
HINT_KINDS = 6


class Hint(NamedTuple):
    """The likely date of another event that is told next to this one. `kind` numbers how the two stand."""

    kind: int
    point: Point


class Record(NamedTuple):
    notes: Mapping[str, Note]
    sorted_days: Sequence[str]
    birth_date: str | None


class Options(NamedTuple):
    """The starts that an event may have, the first of which is no date, and their features."""

    points: list[Point]
    features: list[list[float]]


class Start(NamedTuple):
    """`guess` lies within `shown` and places the event in the order, but is too doubtful to show."""

    shown: Point
    guess: Point


def votes_of(mentions: Sequence[Mention]) -> Votes:
    """For the likeliest dates, each note's best case for it. A note is one witness, however often it repeats itself."""
    votes: Votes = {}
    for mention in mentions:
        for point in (mention.when.start, *mention.when.other_starts):
            if point.date:
                by_note = votes.setdefault(point.date, {})
                if mention.note not in by_note or confidence(point) > confidence(by_note[mention.note]):
                    by_note[mention.note] = point
    return dict(sorted(votes.items(), key=lambda entry: -sum(map(confidence, entry[1].values())))[:_MOST_DATES])


def _event_features(mentions: Sequence[Mention], note: Note, is_opening: bool) -> list[float]:
    first = mentions[0]
    features: list[float] = [first.type == kind for kind in _TYPES]
    features += [first.doc_time == doc_time for doc_time in _DOC_TIMES]
    features += [note.kind == kind for kind in _KINDS]
    features += [log(len({mention.note for mention in mentions})), note.date is None, is_opening]
    features += [any(m.doc_time == "overlap" for m in mentions if m.note == first.note), first.modality == "hedged"]
    return [*features, first.presence, log(len(mentions))]


def start_options(mentions: Sequence[Mention], votes: Votes, hints: Sequence[Hint], record: Record) -> Options:
    """Mentions are oldest first, without those in copied text."""
    notes, note_days, birth_date = record
    note = notes[mentions[0].note]
    offered = {date: max(by_note.values(), key=confidence) for date, by_note in votes.items()}
    best = {date: confidence(point) for date, point in offered.items()}
    if note.date and note.date not in offered:
        offered[note.date] = point_of(note.date, "note_date")
    hinted: dict[str | None, list[float]] = {}
    for kind, point in hints:
        strengths = hinted.setdefault(point.date, [0.0] * HINT_KINDS)
        strengths[kind] = max(strengths[kind], confidence(point))
        if point.date and len(offered) < _MOST_DATES + 2 and (point.earliest or "") <= (note.date or "9"):
            offered.setdefault(point.date, replace(point, basis="computed"))
    for date in list(offered)[:2]:
        for wider in (date[:_MONTH], date[:_YEAR]):
            if wider not in offered:
                offered[wider] = replace(point_of(wider), evidence=offered[date].evidence)
    notes_before = bisect_left(note_days, note.date or "")
    shared = [*_event_features(mentions, note, notes_before == 0), max(best.values(), default=0)]
    rows = []
    for date, point in offered.items():
        by_note, own = votes.get(date, {}), best.get(date, 0)
        # The best rival that is finer, wider, earlier and later.
        rivals = [0.0] * 4
        for other, share in best.items():
            if other != date:
                kind = 0 if other.startswith(date) else 1 if date.startswith(other) else 2 if other < date else 3
                rivals[kind] = max(rivals[kind], share)
        lead = day_number(note.date, 0) - day_number(point.earliest, 0) if note.date else 0
        # Notes written since then that do not speak of the event.
        silent = max(notes_before - bisect_right(note_days, point.latest or ""), 0)
        row = [0.0, own, log(own + 0.01), log1p(sum(map(confidence, by_note.values()))), log1p(len(by_note)), *rivals]
        row += [confidence(by_note[note.id]) if note.id in by_note else 0, silent > 0, log1p(silent)]
        row += [len(date) == _DAY, len(date) == _MONTH, date in votes, lead < 0, log1p(abs(lead)) / 4]
        row += [date == note.date, date == note.admitted, date == note.performed]
        by_basis: dict[str | None, float] = dict.fromkeys(_BASES, 0.0)
        for vote in by_note.values():
            if vote.basis in by_basis:
                by_basis[vote.basis] = max(by_basis[vote.basis], confidence(vote))
        rows.append([*row, *by_basis.values(), *hinted.get(date, [0.0] * HINT_KINDS), *shared])
    undated = Point(earliest=birth_date if (birth_date or "") <= (note.date or "9") else None, latest=note.date)
    no_date = [1.0, *[0.0] * (_DATE_FEATURES - 1), *shared]
    return Options([undated, *(_by(point, note.date) for point in offered.values())], [no_date, *rows])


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
