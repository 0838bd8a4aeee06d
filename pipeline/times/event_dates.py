"""The start and stop of each group of mentions that is taken for one event."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.records import Extraction, Mention, Point, Stop
from clinseq.pipeline.text.copies import copied_mentions
from clinseq.pipeline.times.event_starts import Options, Start, choose_starts, start_options
from clinseq.pipeline.times.event_stops import combined_stop, not_before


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


@dataclass
class EventDater:
    """`starts` and `stops` are a reviewer's, by mention id, and outrank ours."""

    extraction: Extraction
    starts: Mapping[str, Point] = field(default_factory=dict)
    stops: Mapping[str, Stop] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.notes = {note.id: note for note in self.extraction.notes}
        self._note_days = sorted(note.date for note in self.extraction.notes if note.date)
        self.copied = copied_mentions(self.extraction.sentences, self.extraction.mentions)

    def witnesses(self, mentions: Sequence[Mention]) -> Sequence[Mention]:
        return [mention for mention in mentions if mention.id not in self.copied] or mentions[:1]

    def options(self, mentions: Sequence[Mention]) -> Options:
        return start_options(self.witnesses(mentions), self.notes, self._note_days, self.extraction.birth_date)

    def date(self, groups: Sequence[Sequence[Mention]], model: Maxent, at_least: float) -> list[Dated]:
        """Each group's mentions are oldest first."""
        starts = choose_starts([self.options(group) for group in groups], model, at_least)
        return [self._dated(group, start) for group, start in zip(groups, starts, strict=True)]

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
