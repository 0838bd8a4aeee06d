"""One patient's answer to a question. Whatever is in doubt gives `possible`, since a wrong yes does most harm."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.outputs.snippets import snippet
from clinseq.pipeline.query.findings import OTHER_SIDE, Chart, Finding, denials_of, findings_of, in_window
from clinseq.pipeline.query.order import count_distinct, in_order
from clinseq.pipeline.query.terms import Subject
from clinseq.pipeline.query.windows import Days, window_of
from clinseq.pipeline.records import Day, EventType, Mention, Passage, Point, Side, Stop
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.vocabulary.terms import Vocabulary, load_vocabulary

Verdict = Literal["yes", "possible", "no", "not_documented"]
Relation = Literal["before", "after"]
CONTEXT = 60
LEFT_OFF_AS: dict[str | None, str] = {
    "negated": "denied in part or at another time",
    "other_person": "another person's",
    "planned": "planned",
    "hypothetical": "hypothetical",
    "generic": "said in general",
    "allergy": "an allergy",
    "routine": "routine",
    "rejected": "rejected by a reviewer",
}


class Question(Struct, frozen=True):
    subject: Subject
    window: Days | None
    active: bool
    at_least: int
    relations: dict[Relation, Subject]


class Quote(Struct, frozen=True):
    """A mention, with the words around it in `passage`."""

    note: str
    start: int
    end: int
    text: str
    passage: str
    excluded: str | None = None


class CitedEvent(Struct, frozen=True):
    """`caveats` say why the event does not count, or not for certain."""

    id: str
    label: str
    type: EventType
    concept: str
    side: Side | None
    start: Point
    stop: Stop
    caveats: tuple[str, ...]
    mentions: list[Quote]


class Answer(Struct, frozen=True):
    """The answer rests on `events`. `other_events` are those of the term that do not count."""

    patient: str
    answer: Verdict
    reason: str
    events: list[CitedEvent]
    other_events: list[CitedEvent]
    left_off: list[Quote]
    birth_date: Day | None = None
    warnings: tuple[str, ...] = ()


def vocabulary_of(config: Path | None) -> Vocabulary:
    return load_vocabulary(tuple(map(Path, load_settings(config).mentions.term_tables)))


def pose(
    vocabulary: Vocabulary,
    term: str,
    *,
    as_of: date | None = None,
    within: str | None = None,
    active: bool = False,
    at_least: int = 1,
    before: str | None = None,
    after: str | None = None,
) -> Question:
    """A window that is given no `as_of` ends today."""
    if at_least < 1:
        raise UsageError("at_least: must be 1 or more")
    has_window = as_of is not None or within is not None or active
    window = window_of(as_of or date.today(), within, active) if has_window else None
    others: dict[Relation, str | None] = {"before": before, "after": after}
    relations = {relation: Subject(words, vocabulary) for relation, words in others.items() if words is not None}
    return Question(Subject(term, vocabulary), window, active, at_least, relations)


def answer(question: Question, folder: Path) -> Answer:
    chart = Chart(folder, [question.subject, *question.relations.values()])
    findings = findings_of(question.subject, chart)
    if question.window:
        findings = in_window(findings, question.window, question.active)
    missing = None
    for relation, other in question.relations.items():
        others = findings_of(other, chart)
        if not _on_its_side(others):
            verdict, reason = _without_events(other, None, chart)
            missing = verdict, f"{other}: {reason}"
        findings = in_order(findings, relation, others)
    named = _on_its_side(findings)
    verdict, reason = (
        missing or _count(named, question) if named else _without_events(question.subject, question.window, chart)
    )
    counting = {each.event.id for each in findings if each.is_sure or (verdict != "yes" and not each.objections)}
    left_off = [each for each in chart.left_off if question.subject.names(each)]
    denials = denials_of(question.subject, chart) if verdict == "no" else []
    return Answer(
        chart.manifest.patient,
        verdict,
        reason,
        [_cited(each, chart) for each in findings if each.event.id in counting],
        [_cited(each, chart) for each in findings if each.event.id not in counting],
        [_quote(each, chart, each.excluded) for each in dict.fromkeys([*denials, *left_off])],
        chart.manifest.birth_date,
        chart.manifest.warnings,
    )


def _on_its_side(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if OTHER_SIDE not in finding.objections]


def _listed(reasons: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(reasons))


def _count(findings: Sequence[Finding], question: Question) -> tuple[Verdict, str]:
    at_least = question.at_least
    sure = [finding for finding in findings if finding.is_sure]
    standing = [finding for finding in findings if not finding.objections]
    distinct = count_distinct(sure, at_least, question.subject.term.chronic)
    if distinct == at_least:
        return "yes", "documented" if at_least == 1 else f"documented at least {at_least} times"
    if len(standing) >= at_least:
        doubts = [doubt for finding in standing for doubt in finding.doubts]
        return "possible", _listed(["may be one event told twice"] * (distinct < len(sure)) + doubts)
    if len(standing) + sum(finding.has_rival_dates for finding in standing) >= at_least:
        return "possible", "dates in conflict, which may be those of two events"
    if standing:
        return "no", f"too few: {len(standing)} of {at_least}"
    return "no", _listed(finding.objections[0] for finding in findings)


def _without_events(subject: Subject, window: Days | None, chart: Chart) -> tuple[Verdict, str]:
    named = [each for each in chart.left_off if subject.names(each) and not subject.is_other_side(each.side)]
    first = (window or Days()).first

    def is_recent(mention: Mention) -> bool:
        """A note says nothing of the time after it."""
        return (chart.notes[mention.note].date or first) >= first

    # A listed lab value or a visit is left off, and did happen. A routine problem is often a normal finding.
    if routine := [each for each in named if each.excluded == "routine" and each.type != "problem"]:
        if any(map(is_recent, routine)):
            return "possible", "named only as routine, which the timeline leaves off"
        return "no", "outside the window"
    if any(map(is_recent, denials_of(subject, chart))):
        return "no", "denied"
    reasons = [LEFT_OFF_AS[each.excluded] for each in named] + [OTHER_SIDE] * bool(findings_of(subject, chart))
    return "not_documented", f"only {_listed(reasons)}" if reasons else "not named"


def _cited(finding: Finding, chart: Chart) -> CitedEvent:
    event, caveats = finding.event, finding.objections or finding.doubts
    quotes = [_quote(passage, chart) for passage in event.mentions]
    return CitedEvent(
        event.id, event.label, event.type, event.concept, event.side, event.start, event.stop, caveats, quotes
    )


def _quote(span: Passage | Mention, chart: Chart, excluded: str | None = None) -> Quote:
    text = chart.notes[span.note].text
    return Quote(span.note, span.start, span.end, span.text, snippet(text, span.start, span.end, CONTEXT), excluded)
