"""Mentions that another tool, or gold, supplies in place of the tagger's."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TypeVar

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.records import (
    DocTime,
    EventType,
    Exclusion,
    Experiencer,
    Mention,
    Modality,
    Offset,
    Point,
    Polarity,
    Side,
    When,
)
from clinseq.pipeline.text.words import Wording
from clinseq.pipeline.times.calendar import day_bounds

AnyPoint = TypeVar("AnyPoint", bound=Point)


class GivenSpan(Struct, frozen=True):
    """A line of `--spans`. What is left unset is worked out as usual."""

    patient: str
    note: str
    start: Offset
    end: Offset
    text: str | UnsetType = UNSET
    type: EventType | UnsetType = UNSET
    concept: str | UnsetType = UNSET
    codes: tuple[str, ...] | UnsetType = UNSET
    side: Side | UnsetType | None = UNSET
    site: str | UnsetType | None = UNSET
    polarity: Polarity | UnsetType = UNSET
    modality: Modality | UnsetType = UNSET
    experiencer: Experiencer | UnsetType = UNSET
    doc_time: DocTime | UnsetType = UNSET
    excluded: Exclusion | UnsetType | None = UNSET
    cue: str | UnsetType | None = UNSET
    when: When | UnsetType = UNSET


def checked(spans: Sequence[GivenSpan], sentences: Mapping[str, Sequence[Wording]]) -> list[GivenSpan]:
    """Each span once, in the order of notes and offsets."""
    for span in spans:
        where = f"--spans: {span.note} {span.start}-{span.end}"
        if span.note not in sentences:
            raise InputError(f"{where}: the patient has no such note")
        text = sentences[span.note][0].note.text if sentences[span.note] else ""
        if span.end > len(text) or not text[span.start : span.end].strip():
            raise InputError(f"{where}: the span is empty, or runs past the end of the note")
        if span.text is not UNSET and span.text != text[span.start : span.end]:
            raise InputError(
                f"{where}: its text is not what stands there; offsets count characters, line ends included"
            )
        if span.when is not UNSET and not all(map(_exists, (span.when.start, span.when.stop, *span.when.other_starts))):
            raise InputError(f"{where}: its `when` has a day that does not exist, or bounds in the wrong order")
    place = {note: number for number, note in enumerate(sentences)}
    distinct = {(place[span.note], span.start, span.end): span for span in spans}
    return [distinct[key] for key in sorted(distinct)]


def _bounded(point: AnyPoint) -> AnyPoint:
    """Ordering and queries go by bounds, so a date that is given without them gets its own."""
    if point.date is None:
        return point
    first, last = day_bounds(point.date)
    return replace(point, earliest=point.earliest or first, latest=point.latest or last)


def _exists(point: Point) -> bool:
    try:
        point = _bounded(point)
        for day in filter(None, (point.earliest, point.latest, *(day_bounds(point.date) if point.date else ()))):
            date.fromisoformat(day)
    except ValueError:
        return False
    return not (point.earliest and point.latest and point.earliest > point.latest)


def overrule(mention: Mention, span: GivenSpan) -> Mention:
    """The given fields replace ours, and a given attribute decides whether the mention is left off."""
    given = {name: value for name, value in asdict(span).items() if value is not UNSET and name != "patient"}
    if (when := span.when) is not UNSET:
        given["when"] = When(_bounded(when.start), _bounded(when.stop), tuple(map(_bounded, when.other_starts)))
    if span.excluded is None:
        doc_time = "overlap" if mention.doc_time == "after" else mention.doc_time
        modality = "hedged" if mention.modality == "hedged" else "actual"
        mention = replace(mention, polarity="positive", modality=modality, experiencer="patient", doc_time=doc_time)
    merged = replace(mention, **given)
    if span.excluded is UNSET and given.keys() & {"polarity", "modality", "experiencer", "doc_time"}:
        reasons: dict[Exclusion, bool] = {
            "other_person": merged.experiencer == "other",
            "allergy": mention.excluded == "allergy",
            "generic": merged.modality == "generic",
            "hypothetical": merged.modality == "hypothetical",
            "negated": merged.polarity == "negative",
            "planned": merged.doc_time == "after",
            "routine": mention.excluded == "routine",
        }
        merged = replace(merged, excluded=next((reason for reason, holds in reasons.items() if holds), None))
    if merged.excluded == mention.excluded:
        return merged
    return replace(merged, cue=given.get("cue"), presence=float(merged.excluded is None))
