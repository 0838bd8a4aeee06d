"""The start and stop of each group of mentions that is taken for one event."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.records import Extraction, Mention, Point, Stop
from clinseq.pipeline.text.copies import copied_mentions
from clinseq.pipeline.times.days import confidence
from clinseq.pipeline.times.event_starts import (
    Hint,
    Options,
    Record,
    Start,
    Votes,
    choose_starts,
    start_options,
    votes_of,
)
from clinseq.pipeline.times.event_stops import combined_stop, not_before

_NEXT_TO = 200
_SENTENCE_END = re.compile(r"\.\s|\n\W")


@dataclass(frozen=True)
class Dated:
    mentions: Sequence[Mention]
    # Copied text is one witness with its original, so it is not among these.
    witnesses: Sequence[Mention]
    start: Start
    stop: Stop

    @property
    def is_instant(self) -> bool:
        is_brief = self.witnesses[0].type in ("test", "procedure")
        return is_brief and self.stop.status == "ended" and self.stop.date == self.start.shown.date


class _Case(NamedTuple):
    """All that a group's start depends on, besides the record."""

    witnesses: Sequence[Mention]
    votes: Votes
    hints: list[Hint]


@dataclass
class EventDater:
    """`starts` and `stops` are a reviewer's, by mention id, and outrank ours."""

    extraction: Extraction
    starts: Mapping[str, Point] = field(default_factory=dict)
    stops: Mapping[str, Stop] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.notes = {note.id: note for note in self.extraction.notes}
        days = sorted(note.date for note in self.extraction.notes if note.date)
        self._record = Record(self.notes, days, self.extraction.birth_date)
        self.copied = copied_mentions(self.extraction.sentences, self.extraction.mentions)
        self._judge: tuple[Maxent, float] | None = None
        # By the id of the group's first mention.
        self._judged: dict[str, tuple[_Case, Dated]] = {}

    def witnesses(self, mentions: Sequence[Mention]) -> Sequence[Mention]:
        return [mention for mention in mentions if mention.id not in self.copied] or mentions[:1]

    def options(self, groups: Sequence[Sequence[Mention]]) -> list[Options]:
        return [start_options(*case, self._record) for case in self._cases(groups)]

    def _cases(self, groups: Sequence[Sequence[Mention]]) -> list[_Case]:
        witnesses = [self.witnesses(group) for group in groups]
        votes = [votes_of(group) for group in witnesses]
        likeliest = [max(next(iter(each.values())).values(), key=confidence) if each else None for each in votes]
        told = sorted(
            ((m.note, m.start, number, m) for number, group in enumerate(witnesses) for m in group),
            key=lambda row: row[:3],
        )
        hints: list[list[Hint]] = [[] for _ in groups]
        for (note, _, a, left), (other_note, _, b, right) in pairwise(told):
            if note == other_note and a != b and right.start - left.end < _NEXT_TO:
                between = self.notes[note].text[left.end : right.start]
                apart = bool(_SENTENCE_END.search(between))
                # A finding takes the date of the test that shows it more readily than the other way round.
                if point := likeliest[a]:
                    hints[b].append(Hint(0 if apart else 1 if left.type in ("test", "procedure") else 2, point))
                if point := likeliest[b]:
                    hints[a].append(Hint(3 if apart else 4 if right.type == left.type else 5, point))
        return list(map(_Case, witnesses, votes, hints))

    def date(self, groups: Sequence[Sequence[Mention]], model: Maxent, at_least: float) -> list[Dated]:
        """Each group's mentions are oldest first. A group whose case is as in an earlier call is not judged again."""
        if not (self._judge and self._judge[0] is model and self._judge[1] == at_least):
            self._judge, self._judged = (model, at_least), {}
        new = [
            (group, case)
            for group, case in zip(groups, self._cases(groups), strict=True)
            if not ((known := self._judged.get(group[0].id)) and known[0] == case and known[1].mentions == group)
        ]
        if new:
            starts = choose_starts([start_options(*case, self._record) for _, case in new], model, at_least)
            for (group, case), start in zip(new, starts, strict=True):
                self._judged[group[0].id] = case, self._dated(group, start)
        return [self._judged[group[0].id][1] for group in groups]

    def _dated(self, mentions: Sequence[Mention], start: Start) -> Dated:
        witnesses = self.witnesses(mentions)
        start = next((Start(self.starts[m.id], self.starts[m.id]) for m in mentions if m.id in self.starts), start)
        stop = next((self.stops[mention.id] for mention in mentions if mention.id in self.stops), None)
        if stop and stop.latest and (start.shown.earliest or "") > stop.latest:
            start = Start(Point(latest=stop.latest), Point(latest=stop.latest))
        stop = not_before(stop, start.shown) if stop else combined_stop(witnesses, start.shown)
        if stop.latest and (start.guess.earliest or "") > stop.latest:
            start = Start(start.shown, start.shown)
        if stop.latest and (start.shown.latest or "9") > stop.latest:
            start = Start(*(replace(point, latest=min(point.latest or "9", stop.latest)) for point in start))
        return Dated(mentions, witnesses, start, stop)
