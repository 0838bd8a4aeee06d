"""The events of one patient that a term names, each with what speaks against counting it."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.json import Decoder, decode
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.corrections.apply import apply_corrections
from clinseq.pipeline.jsonl import read_jsonl, read_text
from clinseq.pipeline.query.terms import Subject
from clinseq.pipeline.query.windows import Days, days_of, goes_on_in, hull, starts_in
from clinseq.pipeline.records import Event, Mention, Note, Point, Side, Stop

# Below these probabilities, that an event happened or that its date is right, the answer is no better than possible.
SURE_EVENT = 0.9
SURE_DATE = 0.5
# A denial this soon after a suspicion answers it.
RULING_OUT_DAYS = 30
OTHER_SIDE = "on the other side"


class _Naming(Struct):
    """Enough of a mention to tell whether it is worth reading whole, which takes several times as long."""

    id: str
    concept: str = ""
    side: Side | None = None
    site: str | None = None


class Chart:
    """One patient's output, with the mentions that bear on the subjects. Notes are read only to be quoted."""

    def __init__(self, folder: Path, subjects: Sequence[Subject]) -> None:
        self._folder = folder
        self.events = store.read_timeline(folder)
        self.manifest = store.read_manifest(folder)
        if (folder / store.CORRECTIONS).exists():
            mentions = apply_corrections(store.read_extraction(folder), folder)[0].mentions
        else:
            mentions = list(self._mentions_of(subjects))
        self.mentions = {mention.id: mention for mention in mentions}
        cited = {passage.id for event in self.events for passage in event.mentions}
        self.left_off = [each for each in self.mentions.values() if each.excluded and each.id not in cited]

    def _mentions_of(self, subjects: Sequence[Subject]) -> Iterator[Mention]:
        """The file is known to be sound, since it is still the one that the timeline was made from."""
        disputed = {id for event in self.events for conflict in event.conflicts for id in conflict.mentions}
        lines = [line for line in read_text(self._folder / store.MENTIONS).split("\n") if line.strip()]
        for line, each in zip(lines, map(Decoder(_Naming).decode, lines), strict=True):
            if each.id in disputed or any(subject.bears_on(each.concept, each.side, each.site) for subject in subjects):
                yield decode(line, type=Mention)

    @cached_property
    def notes(self) -> dict[str, Note]:
        return {note.id: note for note in read_jsonl(self._folder / store.NOTES, Note)}


class Finding(Struct, frozen=True):
    """`start` takes in every date that the notes give. An objection rules the event out; a doubt only weakens it."""

    event: Event
    start: Days
    stop: Stop
    objections: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def has_rival_dates(self) -> bool:
        return any(conflict.about == "date" for conflict in self.event.conflicts)

    @property
    def is_sure(self) -> bool:
        return not self.objections and not self.doubts

    def tested(self, outcome: bool | None, objection: str, doubt: str) -> "Finding":
        if outcome is None:
            return replace(self, doubts=(*self.doubts, doubt))
        return self if outcome else replace(self, objections=(*self.objections, objection))


def denials_of(subject: Subject, chart: Chart) -> list[Mention]:
    denials = (mention for mention in chart.left_off if mention.excluded == "negated")
    return [each for each in denials if subject.is_denied_by(each, chart.notes[each.note].text)]


def findings_of(subject: Subject, chart: Chart) -> list[Finding]:
    findings = []
    for event in chart.events:
        own = [chart.mentions[passage.id] for passage in event.mentions if passage.id in chart.mentions]
        naming = list(filter(subject.names, own))
        if naming or subject.names_event(event):
            findings.append(_finding(subject, chart, event, naming))
    denials = denials_of(subject, chart) if any(each.event.modality == "hedged" for each in findings) else []
    return [each.tested(not _is_ruled_out(each.event, denials, chart), "ruled out", "") for each in findings]


def _finding(subject: Subject, chart: Chart, event: Event, naming: Sequence[Mention]) -> Finding:
    disputed = {conflict.about for conflict in event.conflicts}
    # A certain infarction may be only a suspected STEMI.
    named_in_doubt = bool(naming) and all(mention.modality == "hedged" for mention in naming) and not event.corrected
    passages = ((passage, chart.notes[passage.note].text) for passage in event.mentions)
    doubts = {
        "only suspected": event.modality != "actual" or named_in_doubt,
        "also denied": "polarity" in disputed,
        "uncertain reading": event.confidence < SURE_EVENT and not event.corrected,
        "side in conflict": subject.side and "side" in disputed,
        "side not stated": subject.side and not event.side,
        "one side only": subject.side == "bilateral" and event.side in ("left", "right"),
        f"not said to be {' '.join(subject.qualifiers)}": not subject.is_qualified(event.site, passages),
    }
    rivals = (id for conflict in event.conflicts if conflict.about == "date" for id in conflict.mentions)
    starts = [chart.mentions[id].when.start if id in chart.mentions else Point() for id in rivals]
    objections = (OTHER_SIDE,) if subject.is_other_side(event.side) and "side" not in disputed else ()
    return Finding(
        event,
        hull([event.start, *starts]),
        _witnessed_stop(event, chart),
        objections,
        tuple(filter(doubts.get, doubts)),
    )


def _witnessed_stop(event: Event, chart: Chart) -> Stop:
    """A stop after the last note that tells of the event is a plan: "aspirin for a year" may end any day."""
    last_told = max(chart.notes[passage.note].date or "" for passage in event.mentions)
    is_planned = last_told and days_of(event.stop).first > last_told and not event.corrected
    return replace(event.stop, earliest=last_told) if is_planned else event.stop


def _is_ruled_out(event: Event, denials: Sequence[Mention], chart: Chart) -> bool:
    if event.modality != "hedged" or not denials:
        return False
    day, note, offset = max((chart.notes[each.note].date or "", each.note, each.start) for each in event.mentions)
    for denial in denials:
        then = chart.notes[denial.note].date
        if denial.note == note and denial.start > offset:
            return True
        if day and then and 0 < (date.fromisoformat(then) - date.fromisoformat(day)).days <= RULING_OUT_DAYS:
            return True
    return False


def has_weak_date(event: Event) -> bool:
    return bool(event.start.date) and event.start.confidence is not None and event.start.confidence < SURE_DATE


def in_window(findings: Sequence[Finding], window: Days, active: bool) -> list[Finding]:
    outcomes = {
        each.event.id: goes_on_in(each.start, each.stop, window) if active else starts_in(each.start, window)
        for each in findings
    }
    tested = []
    for finding in findings:
        event, outcome = finding.event, outcomes[finding.event.id]
        if finding.has_rival_dates:
            doubt = "dates in conflict"
        elif active and finding.start.last <= window.last:
            doubt = "may have stopped before the window"
        else:
            doubt = "date may lie outside the window"
        # A note that retells an old event without a date lends it its own.
        is_retold = event.start.basis == "note_date" and any(
            outcomes.get(twin.event) is False for twin in event.possibly_same
        )
        if outcome and not active and (is_retold or has_weak_date(event)):
            outcome, doubt = None, "may be an event outside the window, retold" if is_retold else "uncertain date"
        tested.append(finding.tested(outcome, "outside the window", doubt))
    return tested
