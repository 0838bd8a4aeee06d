"""The times that could date a mention, each with the features that speak for or against it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from clinseq.pipeline.events.context import MENTION, TIME, Context, reach, relation_to_note
from clinseq.pipeline.records import Note, Point, Span, TimeExpression
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.times.calendar import shift

_BEFORE, _AFTER = 5, 4
_OF_EARLIER_SENTENCES = 2
_OF_THE_NOTE = ("is=note", "is=admitted", "is=performed")


class Candidate(NamedTuple):
    point: Point
    features: list[str]


class _Placed(NamedTuple):
    time: TimeExpression
    point: Point
    sentence_number: int
    first: int
    last: int
    features: list[str]
    distant_features: list[str]


@lru_cache(maxsize=20_000)
def _age(earlier: str, later: str) -> int:
    """The days between two dates, on a scale of doublings."""
    return abs((date.fromisoformat(later) - date.fromisoformat(earlier)).days).bit_length()


def _day(day: str, basis_of_note: bool, evidence: Span | None) -> Point:
    return Point(day, day, day, "note_date" if basis_of_note else "computed", evidence)


class Candidates:
    """One patient's times, indexed by note."""

    def __init__(
        self, sentences: Mapping[str, Sequence[Wording]], times: Sequence[TimeExpression], birth_date: str | None
    ) -> None:
        self.birth_date = birth_date
        self._notes = {name: note[0].note for name, note in sentences.items() if note}
        self._on_day: dict[str | None, list[Note]] = {}
        for note in self._notes.values():
            self._on_day.setdefault(note.date, []).append(note)
        self._header: dict[tuple[str, str | None], Span] = {}
        self._placed: dict[str, list[_Placed]] = {name: [] for name in sentences}
        for time in times:
            span = Span(time.note, time.start, time.end)
            if time.role:
                self._header.setdefault((time.note, time.value), span)
            if time.value and time.type in ("DATE", "DURATION") and time.role not in ("birth", "clerical", "note"):
                self._placed[time.note].append(_place(time, span, sentences[time.note]))
        self._starts = {name: [placed.time.start for placed in note] for name, note in self._placed.items()}
        self._of_note = {name: list(self._note_candidates(note)) for name, note in self._notes.items()}

    def _writer(self, context: Context) -> Note:
        """Copied text speaks from the note where it first stood."""
        origin = context.wording.sentence.copied_from
        return self._notes[origin.note] if origin else context.wording.note

    def day_of(self, context: Context) -> str | None:
        return self._writer(context).date

    def _note_candidates(self, note: Note) -> Iterator[Candidate]:
        yield Candidate(Point(), ["is=none", f"is=none,{note.kind}"])
        days = {"note": note.date, "admitted": note.admitted, "performed": note.performed}
        for role, day in days.items():
            if day:
                same = ",".join(other for other in days if days[other] == day)
                features = [f"is={role}", f"is={role},{note.kind}", f"is={role},as={same}"]
                features.append(f"is={role},age={_age(day, note.date or day)}")
                yield Candidate(_day(day, True, self._header.get((note.id, day))), features)

    def of(self, context: Context) -> list[Candidate]:
        note = self._writer(context)
        placed = self._placed[context.found.note]
        split = bisect_left(self._starts[context.found.note], context.found.start)
        near = placed[max(split - _BEFORE, 0) : split + _AFTER]
        inside = [entry for entry in near if entry.sentence_number == context.sentence_number]
        dates = [entry for entry in near if entry.time.type == "DATE"]
        earlier = [entry for entry in dates if entry.sentence_number < context.sentence_number]
        # A sentence with a time of its own, even one that could not be resolved, does not borrow the next one's.
        borrows = TIME not in context.masked
        later = [entry for entry in dates if borrows and entry.sentence_number == context.sentence_number + 1]
        rivals = f"rivals={min(len(inside), 2)}"
        offered = [
            Candidate(point, [*features, f"{features[0]},{rivals}", f"{features[0]},{context.found.type}"])
            for point, features in self._of_note[note.id]
        ]
        for entry in inside:
            features = entry.features + _path_features(context, entry)
            side = [other for other in inside if (other.first < context.first) == (entry.first < context.first)]
            is_nearest = entry is (side[-1] if entry.first < context.first else side[0])
            features.append(f"nearest={is_nearest},{entry.first < context.first},{len(side) < len(inside)}")
            if entry.time.type == "DATE":
                offered.append(Candidate(entry.point, [*features, "is=date", f"is=date,{rivals}"]))
                continue
            anchors = [(kind[0], point) for point, kind in self._of_note[note.id][1:3]]
            anchors += [("is=named", other.point) for other in dates if other.time.start < entry.time.start][-1:]
            for kind, anchor in anchors:
                if moved := shift(anchor, entry.time.value or "", -1):
                    point = Point(moved.date, moved.earliest, moved.latest, "computed", entry.point.evidence)
                    offered.append(
                        Candidate(point, [*features, "is=since", f"since,{kind}", f"since,{kind},{note.kind}"])
                    )
        for back, entry in enumerate(reversed(earlier[-_OF_EARLIER_SENTENCES:])):
            offered.append(Candidate(entry.point, _distant_features(f"is=earlier{back}", context, entry, rivals)))
        offered += [
            Candidate(entry.point, _distant_features("is=later", context, entry, rivals)) for entry in later[:1]
        ]
        for point, features in offered:
            features += self._record_features(context, point, features[0] in _OF_THE_NOTE)
        return offered

    def _record_features(self, context: Context, point: Point, of_the_note: bool) -> list[str]:
        """How the date stands to the other notes: the first that names the concept, and any written on that day."""
        first_day = self._notes[next(iter(context.notes_naming))].date
        if not (point.earliest and point.latest and first_day):
            return []
        told = "before" if point.latest < first_day else "after" if point.earliest > first_day else "with"
        kind = f"{context.found.type},{context.found.term.chronic}"
        features = [f"record={told},{of_the_note}", f"record={told},{kind}"]
        for other in self._on_day.get(point.date, ())[:3]:
            if other.id != context.found.note:
                features.append(f"that_day={other.kind},{context.found.type}")
                features.append(f"that_day={other.id in context.notes_naming},{of_the_note}")
        return features


def _place(time: TimeExpression, span: Span, note: Sequence[Wording]) -> _Placed:
    number = sentence_at(note, time.start)
    wording = note[number]
    first, last = wording.token_range(time.start, time.end)
    two, one = ("^", "^", *wording.lower[max(first - 2, 0) : first])[-2:]
    following = wording.lower[last] if last < len(wording.lower) else "$"
    value = time.value or ""
    grain = len(value) if time.type == "DATE" else value[-1:]
    features = [f"t={time.pattern}", f"t:grain={grain}", f"t:role={time.role}", f"t<{one}", f"t<{two} {one}"]
    features += [f"t>{following}", f"t:{relation_to_note(time, wording.note.date)}", f"t:opens={first < 3}"]
    features += [f"t:w={word}" for word in wording.lower[first:last] if word.isalpha()]
    if time.latest and wording.note.date:
        features.append(f"t:age={_age(time.latest, wording.note.date)}")
    point = Point(value, time.earliest, time.latest, time.basis, span) if time.type == "DATE" else Point(evidence=span)
    return _Placed(time, point, number, first, last, features, [f"distant,{feature}" for feature in features])


def _path_features(context: Context, entry: _Placed) -> list[str]:
    """What lies between a mention and a time in its sentence."""
    side, first, last = (
        ("<", entry.last, context.first) if entry.first < context.first else (">", context.last, entry.first)
    )
    between = [word for word in context.masked[first:last] if word]
    mentions, times = min(between.count(MENTION), 3), min(between.count(TIME), 2)
    breaks = min(between.count(",") + 2 * between.count(";"), 3)
    features = [
        f"gap{side}{reach(len(between))}",
        f"over{side}{mentions},{times}",
        f"breaks{side}{breaks},{min(mentions, 1)}",
        f"brackets{side}{between.count('(') - between.count(')')}",
        f"path{side}{' '.join(between[:4])}",
        f"path_end{side}{' '.join(between[-2:])}",
        f"type{side}{context.found.type},{entry.time.type},{min(mentions, 1)}",
    ]
    features += [f"via{side}{word}" for word in dict.fromkeys(between[:14])]
    kinds = (kind for cue in context.cues if first <= cue.first and cue.last <= last for kind in cue.kinds)
    features += [f"via{side}:{kind}" for kind in dict.fromkeys(kinds)]
    # A time that stands right next to another mention mostly belongs to that one.
    outer = context.masked[max(entry.first - 3, 0) : entry.first] if side == "<" else context.masked[entry.last :][:2]
    features.append(f"claimed{side}{MENTION in outer or (side == '<' and '' in outer)}")
    return features


def _distant_features(kind: str, context: Context, entry: _Placed, rivals: str) -> list[str]:
    text = context.wording.note.text
    start, end = sorted((entry.time.end, context.found.start))
    between = text[start : min(end, start + 1000)]
    lines = min(between.count("\n"), 3)
    paragraph = all(map(str.strip, between.split("\n")[1:-1]))
    distance = reach(abs(context.sentence_number - entry.sentence_number))
    own = [f"{kind},{distance}", f"{kind},lines={lines},{paragraph}", f"{kind},{rivals}", f"{kind},{entry.first < 3}"]
    return [kind, "is=distant", *own, *entry.distant_features]
