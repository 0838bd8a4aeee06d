"""Whether two events are certainly two, and whether one certainly came first."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from clinseq.pipeline.query.findings import SURE_DATE, Finding, has_weak_date
from clinseq.pipeline.query.windows import days_of
from clinseq.pipeline.records import Event

_FIRM_DATE = 0.7
_FAR_APART_DAYS = 60


def count_distinct(findings: Sequence[Finding], enough: int, lasting: bool) -> int:
    """A lower bound, and no higher than `enough`. Taking those that end first leaves most room for the rest.

    A `lasting` condition that the notes date twice is still one.
    """
    counted: list[Finding] = []
    for finding in sorted(findings, key=_last_day):
        if len(counted) < enough and all(_are_two(finding, other, lasting) for other in counted):
            counted.append(finding)
    return len(counted)


def _may_be_one(a: Event, b: Event) -> bool:
    return any(twin.event == other.id for one, other in ((a, b), (b, a)) for twin in one.possibly_same)


def _are_two(first: Finding, second: Finding, lasting: bool) -> bool:
    """The timeline's keeping them apart is not enough: a stay in intensive care is part of its admission."""
    a, b = first.event, second.event
    if not lasting and _surely_far_apart(first, second):
        return True
    if _may_be_one(a, b):
        return False
    are_kin = a.concept in (b.concept, *b.broader) or b.concept in a.broader
    if {a.side, b.side} == {"left", "right"} or (a.type not in ("problem", "encounter") and not are_kin):
        return True
    if lasting and are_kin:
        return False
    return _last_day(first) < second.start.first or _last_day(second) < first.start.first


def _surely_far_apart(first: Finding, second: Finding) -> bool:
    """Two days that the notes give firmly outweigh a likeness of names, and an end that is only inferred."""
    early, late = sorted((first, second), key=lambda finding: finding.start.first)
    starts = early.event.start, late.event.start
    if any(not start.date or start.confidence is None or start.confidence < _FIRM_DATE for start in starts):
        return False
    stop = early.event.stop
    last = max(early.start.last, days_of(stop).last if stop.date else "")
    return (date.fromisoformat(late.start.first) - date.fromisoformat(last)).days > _FAR_APART_DAYS


def _last_day(finding: Finding) -> str:
    """The last day on which the notes place the event."""
    stop = finding.event.stop
    return max(finding.start.last, days_of(stop).last if stop.date else days_of(stop).first)


def precedes(first: Finding, second: Finding) -> bool | None:
    """Dates decide. Within a day the ranks do, if one note tells of both: else they may be no more than a guess."""
    a, b = first.event, second.event
    if first.start.first > second.start.last:
        return False
    if first.start.last > second.start.first or _may_be_one(a, b) or has_weak_date(a) or has_weak_date(b):
        return None
    if first.start.last < second.start.first:
        return True
    share_a_note = not {each.note for each in a.mentions}.isdisjoint(each.note for each in b.mentions)
    if a.rank == b.rank or not share_a_note or min(a.rank_confidence, b.rank_confidence) < SURE_DATE:
        return None
    return a.rank < b.rank


def in_order(
    findings: Sequence[Finding], relation: Literal["before", "after"], others: Sequence[Finding]
) -> list[Finding]:
    """Tests each finding for starting before, or after, at least one of the others."""
    tested = []
    for finding in findings:
        outcome: bool | None = False
        for other in others:
            if other.objections or other.event.id == finding.event.id:
                continue
            holds = precedes(finding, other) if relation == "before" else precedes(other, finding)
            if holds and other.is_sure:
                outcome = True
                break
            if holds is not False:
                outcome = None
        tested.append(finding.tested(outcome, f"not {relation} it", f"not certainly {relation} it"))
    return tested
