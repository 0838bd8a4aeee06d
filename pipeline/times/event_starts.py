"""An event's start: the best of the dates that its mentions offer, or honest bounds."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from math import log, log1p
from struct import Struct
from typing import NamedTuple, cast, get_args

import numpy as np
from msgspec.structs import replace

from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.records import DocTime, EventType, Mention, Note, NoteKind, Point
from clinseq.pipeline.times.calendar import point_of
from clinseq.pipeline.times.days import confidence, day_number

_TYPES, _DOC_TIMES, _KINDS = get_args(EventType), get_args(DocTime), get_args(NoteKind)
_BASES = ("stated", "computed", "note_date")
# A row of features is packed as two parts: those of the date, and those of the event.
_OF_DATE = Struct("29f")
_OF_EVENT = Struct(f"{len(_TYPES) + len(_DOC_TIMES) + len(_KINDS) + 8}f")
_NO_DATE = _OF_DATE.pack(1, *[0] * 28)
_MOST_DATES = 5
_YEAR, _MONTH, _DAY = 4, 7, 10
# A date less likely than this does not even guide the order.
_WORTH_A_GUESS = 0.3
# A month or a year makes room in its bounds for each of its dates that is this likely.
_WORTH_ROOM = 0.1


# By date and by note.
Votes = dict[str, dict[str, Point]]
HINT_KINDS = 6
_NO_HINTS = (0.0,) * HINT_KINDS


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
    features: list[bytes]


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
    if len(votes) < 2:
        return votes
    return dict(sorted(votes.items(), key=lambda entry: -sum(map(confidence, entry[1].values())))[:_MOST_DATES])


@cache
def _category_features(kind: EventType, doc_time: DocTime, note_kind: NoteKind) -> tuple[float, ...]:
    choices = ((kind, _TYPES), (doc_time, _DOC_TIMES), (note_kind, _KINDS))
    return tuple(float(chosen == each) for chosen, among in choices for each in among)


def _event_features(mentions: Sequence[Mention], note: Note, is_opening: bool, best: float) -> bytes:
    first = mentions[0]
    return _OF_EVENT.pack(
        *_category_features(first.type, first.doc_time, note.kind),
        log(len({mention.note for mention in mentions})),
        note.date is None,
        is_opening,
        "overlap" in [mention.doc_time for mention in mentions if mention.note == first.note],
        first.modality == "hedged",
        first.presence,
        log(len(mentions)),
        best,
    )


def _vote_features(by_note: Mapping[str, Point], own_note: str) -> tuple[float, float, float, list[float]]:
    """The weight and the number of a date's votes, the own note's vote, and the best vote of each of _BASES."""
    total, by_basis = 0.0, [0.0] * len(_BASES)
    for vote in by_note.values():
        total += (share := confidence(vote))
        if vote.basis in _BASES and share > by_basis[basis := _BASES.index(vote.basis)]:
            by_basis[basis] = share
    return log1p(total), log1p(len(by_note)), confidence(by_note[own_note]) if own_note in by_note else 0, by_basis


_NO_VOTES = _vote_features({}, "")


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
        is_new = point.date not in offered and len(offered) < _MOST_DATES + 2
        if point.date and is_new and (point.earliest or "") <= (note.date or "9"):
            offered[point.date] = replace(point, basis="computed")
    for date in list(offered)[:2]:
        for wider in (date[:_MONTH], date[:_YEAR]):
            if wider not in offered:
                offered[wider] = replace(point_of(wider), evidence=offered[date].evidence)
    notes_before = bisect_left(note_days, note.date or "")
    shared = _event_features(mentions, note, notes_before == 0, max(best.values(), default=0))
    today = day_number(note.date, 0)
    points = [Point(earliest=birth_date if (birth_date or "") <= (note.date or "9") else None, latest=note.date)]
    rows = [_NO_DATE + shared]
    for date, point in offered.items():
        own = best.get(date, 0.0)
        weight, voters, own_vote, by_basis = _vote_features(votes[date], note.id) if date in votes else _NO_VOTES
        # The best rival that is finer, wider, earlier and later.
        rivals = [0.0] * 4
        for other, share in best.items():
            if other != date:
                kind = 0 if other.startswith(date) else 1 if date.startswith(other) else 2 if other < date else 3
                if share > rivals[kind]:
                    rivals[kind] = share
        lead = today - day_number(point.earliest, 0) if note.date else 0
        # Notes written since then that do not speak of the event.
        silent = max(notes_before - bisect_right(note_days, point.latest or ""), 0)
        row = _OF_DATE.pack(
            0.0, own, log(own + 0.01), weight, voters, *rivals, own_vote, silent > 0, log1p(silent),
            len(date) == _DAY, len(date) == _MONTH, date in votes, lead < 0, log1p(abs(lead)) / 4,
            date == note.date, date == note.admitted, date == note.performed, *by_basis, *hinted.get(date, _NO_HINTS),
        )  # fmt: skip
        rows.append(row + shared)
        points.append(_by(point, note.date))
    return Options(points, rows)


def _by(point: Point, day: str | None) -> Point:
    """What a note speaks of had begun by that note's day."""
    return replace(point, latest=day) if day and (point.earliest or "") <= day < (point.latest or "9") else point


def feature_rows(options: Sequence[Options]) -> Floats:
    rows = [row for each in options for row in each.features]
    return np.frombuffer(b"".join(rows), np.float32).reshape(len(rows), -1).copy()


def choose_starts(options: Sequence[Options], model: Maxent, at_least: float) -> list[Start]:
    """The most precise date that is likely enough. A month has the probability of its days as well as its own."""
    # In double precision, so that a rounded share does not depend on which other events are weighed with it.
    rows = cast(Floats, feature_rows(options).astype(np.float64))
    odds = iter(np.exp(np.clip(model.numeric_scores(rows)[:, 0], -40, 40)).tolist())
    return [_choose(points, list(islice(odds, len(points))), at_least) for points, _ in options]


def _choose(points: list[Point], odds: list[float], at_least: float) -> Start:
    total = sum(odds)
    dated = [(point, share / total) for point, share in zip(points[1:], odds[1:], strict=True)]
    ranked = []
    for point, support in dated:
        if len(date := point.date or "") < _DAY:
            inside = [(other, share) for other, share in dated if (other.date or "").startswith(date)]
            support = min(sum([share for _, share in inside]), 1)
            point = _widened(point, [other for other, share in inside if share >= _WORTH_ROOM])
        if support >= at_least or support >= _WORTH_A_GUESS:
            ranked.append((point, support))
    ranked.sort(key=lambda pair: (-len(pair[0].date or ""), -pair[1]))
    shown = next((replace(p, confidence=round(share, 3)) for p, share in ranked if share >= at_least), points[0])
    for point, share in ranked:
        if share >= _WORTH_A_GUESS and _within(point, shown):
            return Start(shown, replace(point, confidence=round(share, 3)))
    return Start(shown, shown)


def _widened(point: Point, finer: Sequence[Point]) -> Point:
    """A year that owes its probability to a day in March cannot keep the bounds of "last summer"."""
    spanned = (point, *finer)
    return replace(point, earliest=min(p.earliest or "" for p in spanned), latest=max(p.latest or "" for p in spanned))


def _within(inner: Point, outer: Point) -> bool:
    return (outer.earliest or "") <= (inner.earliest or "") and (inner.latest or "9") <= (outer.latest or "9")
