"""The times that could date a mention, each with the features that speak for or against it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache

from msgspec import Struct

from clinseq.pipeline.events.context import Context, relation_to_note
from clinseq.pipeline.events.sides import MENTION, TIME, reach
from clinseq.pipeline.feature_rows import Features, written
from clinseq.pipeline.records import EventType, Note, Point, Span, TimeExpression
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.times.calendar import shift

_BEFORE, _AFTER = 5, 4
_OF_EARLIER_SENTENCES = 2


class Candidate(Struct, frozen=True):
    point: Point
    features: Features


class _NoteDay(Struct, frozen=True):
    """A date of the note itself, or no date. `name` is the feature that says which."""

    point: Point
    name: str
    features: Features


class _Placed(Struct, frozen=True):
    time: TimeExpression
    point: Point
    sentence_number: int
    first: int
    last: int
    features: Features
    distant_features: Features


@lru_cache(maxsize=2000)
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
        self._of_note = {name: list(self._note_days(note)) for name, note in self._notes.items()}

    def _writer(self, context: Context) -> Note:
        """Copied text speaks from the note where it first stood."""
        origin = context.wording.sentence.copied_from
        return self._notes[origin.note] if origin else context.wording.note

    def day_of(self, context: Context) -> str | None:
        return self._writer(context).date

    def _note_days(self, note: Note) -> Iterator[_NoteDay]:
        yield _NoteDay(Point(), "is=none", f"is=none\nis=none,{note.kind}\n")
        days = {"note": note.date, "admitted": note.admitted, "performed": note.performed}
        for role, day in days.items():
            if day:
                same = ",".join(other for other in days if days[other] == day)
                features = ["", f",{note.kind}", f",as={same}", f",age={_age(day, note.date or day)}"]
                point = _day(day, True, self._header.get((note.id, day)))
                yield _NoteDay(point, f"is={role}", written(features, f"is={role}"))

    def of(self, context: Context) -> list[Candidate]:
        """The first is no date."""
        found, number, note = context.found, context.sentence_number, self._writer(context)
        split = bisect_left(self._starts[found.note], found.start)
        inside, dates, earlier, later = [], [], [], []
        for entry in self._placed[found.note][max(split - _BEFORE, 0) : split + _AFTER]:
            if entry.sentence_number == number:
                inside.append(entry)
            if entry.time.type == "DATE":
                dates.append(entry)
                if entry.sentence_number < number:
                    earlier.append(entry)
                elif entry.sentence_number == number + 1:
                    later.append(entry)
        rivals = f"rivals={min(len(inside), 2)}"
        first_day = self._notes[next(iter(context.notes_naming))].date
        offered = []

        def offer(point: Point, features: Features, of_the_note: bool = False) -> None:
            offered.append(Candidate(point, features + self._record_features(context, first_day, point, of_the_note)))

        for day in self._of_note[note.id]:
            offer(day.point, f"{day.features}{day.name},{rivals}\n{day.name},{found.type}\n", of_the_note=True)
        for entry in inside:
            side = [other for other in inside if (other.first < context.first) == (entry.first < context.first)]
            is_nearest = entry is (side[-1] if entry.first < context.first else side[0])
            features = entry.features + _path_features(context, entry)
            features += f"nearest={is_nearest},{entry.first < context.first},{len(side) < len(inside)}\n"
            if entry.time.type == "DATE":
                offer(entry.point, f"{features}is=date\nis=date,{rivals}\n")
                continue
            anchors = [(day.name, day.point) for day in self._of_note[note.id][1:3]]
            anchors += [("is=named", other.point) for other in dates if other.time.start < entry.time.start][-1:]
            for kind, anchor in anchors:
                if moved := _counted_back(anchor.date, anchor.earliest, anchor.latest, entry.time.value or ""):
                    point = Point(moved.date, moved.earliest, moved.latest, "computed", entry.point.evidence)
                    offer(point, f"{features}is=since\nsince,{kind}\nsince,{kind},{note.kind}\n")
        for back, entry in enumerate(reversed(earlier[-_OF_EARLIER_SENTENCES:])):
            offer(entry.point, _distant_features(f"is=earlier{back}", context, entry, rivals))
        # A sentence with a time of its own, even one that could not be resolved, does not borrow the next one's.
        if later and TIME not in context.masked:
            offer(later[0].point, _distant_features("is=later", context, later[0], rivals))
        return offered

    def _record_features(self, context: Context, first_day: str | None, point: Point, of_the_note: bool) -> Features:
        """How the date stands to the other notes: the first that names the concept, and any written on that day."""
        if not (point.earliest and point.latest and first_day):
            return ""
        found = context.found
        told = "before" if point.latest < first_day else "after" if point.earliest > first_day else "with"
        features = _told_features(told, of_the_note, found.type, found.term.chronic)
        for other in self._on_day.get(point.date, ())[:3]:
            if other.id != found.note:
                is_named = other.id in context.notes_naming
                features += f"that_day={other.kind},{found.type}\nthat_day={is_named},{of_the_note}\n"
        return features


@cache
def _told_features(told: str, of_the_note: bool, kind: EventType, chronic: bool) -> Features:
    return f"record={told},{of_the_note}\nrecord={told},{kind},{chronic}\n"


@lru_cache(maxsize=256)
def _counted_back(day: str | None, earliest: str | None, latest: str | None, duration: str) -> Point | None:
    return shift(Point(day, earliest, latest), duration, -1)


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
    return _Placed(time, point, number, first, last, written(features), written(features, "distant,"))


def _path_features(context: Context, entry: _Placed) -> Features:
    """What lies between a mention and a time in its sentence."""
    side, first, last = (
        ("<", entry.last, context.first) if entry.first < context.first else (">", context.last, entry.first)
    )
    between = list(filter(None, context.masked[first:last]))
    mentions, times = min(between.count(MENTION), 3), min(between.count(TIME), 2)
    breaks = min(between.count(",") + 2 * between.count(";"), 3)
    kinds = [kind for cue in context.cues if first <= cue.first and cue.last <= last for kind in cue.kinds]
    # A time that stands right next to another mention mostly belongs to that one.
    outer = context.masked[max(entry.first - 3, 0) : entry.first] if side == "<" else context.masked[entry.last :][:2]
    return (
        f"gap{side}{reach(len(between))}\n"
        f"over{side}{mentions},{times}\n"
        f"breaks{side}{breaks},{min(mentions, 1)}\n"
        f"brackets{side}{between.count('(') - between.count(')')}\n"
        f"path{side}{' '.join(between[:4])}\n"
        f"path_end{side}{' '.join(between[-2:])}\n"
        f"type{side}{context.found.type},{entry.time.type},{min(mentions, 1)}\n"
        f"{written(dict.fromkeys(between[:14]), f'via{side}')}"
        f"{written(dict.fromkeys(kinds), f'via{side}:')}"
        f"claimed{side}{MENTION in outer or (side == '<' and '' in outer)}\n"
    )


def _distant_features(kind: str, context: Context, entry: _Placed, rivals: str) -> Features:
    start, end = sorted((entry.time.end, context.found.start))
    lines = context.wording.note.text[start : min(end, start + 1000)].split("\n")
    paragraph = all(map(str.strip, lines[1:-1]))
    distance = reach(abs(context.sentence_number - entry.sentence_number))
    return (
        _apart_features(kind, distance, min(len(lines) - 1, 3), paragraph, rivals, entry.first < 3)
        + entry.distant_features
    )


@cache
def _apart_features(kind: str, distance: int, lines: int, paragraph: bool, rivals: str, opens: bool) -> Features:
    return f"{kind}\nis=distant\n" + written(
        [str(distance), f"lines={lines},{paragraph}", rivals, str(opens)], f"{kind},"
    )
