"""A timeline as FHIR R4 resources: the patient, the notes, and one resource for each event."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from clinseq.pipeline.exports.patients import Timeline
from clinseq.pipeline.outputs.date_words import point_words, stop_words
from clinseq.pipeline.outputs.terminal import full_label, inert
from clinseq.pipeline.records import Event, EventType, Note, Point

Json = dict[str, Any]
_HL7 = "http://terminology.hl7.org/CodeSystem/"
# By the prefix of a code, in lower case.
_SYSTEMS = {
    "mondo": "http://purl.obolibrary.org/obo/mondo.owl",
    "hp": "http://human-phenotype-ontology.org",
    "drugbank": "https://www.drugbank.ca",
    "snomed": "http://snomed.info/sct",
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "loinc": "http://loinc.org",
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
}
_PREFIX_IS_PART_OF_CODE = ("mondo", "hp")
_MOST_QUOTES = 20


def bundle_bytes(timelines: Iterable[Timeline]) -> bytes:
    resources = (resource for timeline in timelines for resource in _resources(timeline))
    entries = [{"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource} for resource in resources]
    bundle = _pruned({"resourceType": "Bundle", "type": "collection", "entry": entries})
    return json.dumps(bundle, ensure_ascii=False).encode() + b"\n"


def _pruned(value: Any) -> Any:
    """FHIR allows no null, and no empty string, list or object."""
    if isinstance(value, dict):
        return {name: kept for name, each in value.items() if (kept := _pruned(each))}
    return [kept for each in value if (kept := _pruned(each))] if isinstance(value, list) else value


def _id(*names: str) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(["clinseq", *names])))


def _reference(id: str) -> Json:
    return {"reference": f"urn:uuid:{id}"}


def _resources(timeline: Timeline) -> Iterator[Json]:
    patient = timeline.patient
    subject = _reference(_id(patient))
    yield {
        "resourceType": "Patient",
        "id": _id(patient),
        "identifier": _identifier(patient),
        "birthDate": timeline.birth_date,
    }
    told_in: dict[str, list[Json]] = {note.id: [] for note in timeline.notes}
    for event in timeline.events:
        id = _id(patient, "event", event.id)
        for name in dict.fromkeys(mention.note for mention in event.mentions):
            told_in[name].append(_reference(id))
        shared = {
            "id": id,
            "identifier": _identifier(event.id),
            "subject": subject,
            "text": _narrative(event, timeline),
        }
        yield _RESOURCES[event.type](event, timeline.birth_date) | shared
    for note in timeline.notes:
        yield _document(note, told_in[note.id]) | {"id": _id(patient, "note", note.id), "subject": subject}


def _identifier(value: str) -> list[Json]:
    return [{"value": inert(value)}]


def _document(note: Note, events: list[Json]) -> Json:
    attachment = {"contentType": "text/plain; charset=utf-8", "data": b64encode(note.text.encode()).decode()}
    return {
        "resourceType": "DocumentReference",
        "identifier": _identifier(note.id),
        "status": "current",
        "type": {"text": note.kind},
        "content": [{"attachment": attachment}],
        "context": {"period": {"start": note.date}, "related": events},
    }


def _narrative(event: Event, timeline: Timeline) -> Json:
    """Holds what FHIR has no element for: bounds, doubts, and the words behind the event."""
    when = (point_words(event.start, timeline.birth_date), stop_words(event.start, event.stop))
    lines = [f"{full_label(event.label, event.side)}: {', '.join(filter(None, when))}"]
    lines += ["Only suspected."] * (event.modality == "hedged")
    lines += (f"The notes conflict about its {conflict.about}." for conflict in event.conflicts)
    lines += (f"May be the same event as {twin.event}." for twin in event.possibly_same)
    lines += (f"{each.note}:{each.start}-{each.end} “{each.text}”" for each in event.mentions[:_MOST_QUOTES])
    lines.append("Read from the notes by clinseq.")
    paragraphs = "".join(f"<p>{escape(inert(line))}</p>" for line in lines)
    return {"status": "additional", "div": f'<div xmlns="http://www.w3.org/1999/xhtml">{paragraphs}</div>'}


def _code(event: Event) -> Json:
    return {"coding": list(map(_coding, event.codes)), "text": inert(full_label(event.label, event.side))}


def _coding(code: str) -> Json:
    prefix, _, rest = code.partition(":")
    system = _SYSTEMS.get(prefix.lower())
    return {"system": system, "code": inert(rest if system and prefix.lower() not in _PREFIX_IS_PART_OF_CODE else code)}


def _hl7(system: str, code: str) -> Json:
    return {"system": _HL7 + system, "code": code}


def _site(event: Event) -> Json:
    return {"text": " ".join(filter(None, (event.side, event.site)))}


def _is_doubted(event: Event) -> bool:
    return event.modality != "actual" or any(conflict.about == "polarity" for conflict in event.conflicts)


def _status(event: Event, ended: str, ongoing: str) -> str:
    return "unknown" if _is_doubted(event) else {"ended": ended, "ongoing": ongoing}.get(event.stop.status, "unknown")


def _period(event: Event) -> Json:
    """A period's start must not follow its end, which FHIR cannot tell of 2021-03 and 2021-03-14."""
    start, end = event.start.date, event.stop.date
    if start and end and start[: len(end)] >= end[: len(start)] and start != end:
        end = None
    return {"start": start, "end": end}


def _timing(name: str, event: Event) -> Json:
    """A period without an end means "ongoing", so any other such event has its start alone."""
    period = _period(event)
    is_period = period["end"] not in (None, period["start"]) or event.stop.status == "ongoing"
    return {f"{name}Period": period} if is_period else {f"{name}DateTime": event.start.date}


def _moment(name: str, point: Point, birth_date: str | None) -> Json:
    if point.date:
        return {f"{name}DateTime": point.date}
    return {f"{name}String": point_words(point, birth_date) if point.latest else None}


def _condition(event: Event, birth_date: str | None) -> Json:
    clinical = {"ended": "inactive", "ongoing": "active"}.get(event.stop.status)
    verification = "unconfirmed" if _is_doubted(event) else "confirmed"
    return {
        "resourceType": "Condition",
        "clinicalStatus": clinical and {"coding": [_hl7("condition-clinical", clinical)]},
        "verificationStatus": {"coding": [_hl7("condition-ver-status", verification)]},
        "code": _code(event),
        "bodySite": [_site(event)],
        **_moment("onset", event.start, birth_date),
        **(_moment("abatement", event.stop, birth_date) if event.stop.status == "ended" else {}),
    }


def _observation(event: Event, _: str | None) -> Json:
    """That the test was done. Its result is not read."""
    status = _status(event, "final", "unknown")
    return {
        "resourceType": "Observation",
        "status": status,
        "code": _code(event),
        "bodySite": _site(event),
        **_timing("effective", event),
    }


def _procedure(event: Event, birth_date: str | None) -> Json:
    return {
        "resourceType": "Procedure",
        "status": _status(event, "completed", "in-progress"),
        "code": _code(event),
        "bodySite": [_site(event)],
        **(_timing("performed", event) if event.start.date else _moment("performed", event.start, birth_date)),
    }


def _medication(event: Event, _: str | None) -> Json:
    return {
        "resourceType": "MedicationStatement",
        "status": _status(event, "completed", "active"),
        "medicationCodeableConcept": _code(event),
        **_timing("effective", event),
    }


def _encounter(event: Event, _: str | None) -> Json:
    is_stay = "admission" in (event.concept, *event.broader)
    return {
        "resourceType": "Encounter",
        "status": _status(event, "finished", "in-progress"),
        "class": _hl7("v3-ActCode", "IMP") if is_stay else _hl7("v3-NullFlavor", "UNK"),
        "type": [_code(event)],
        "period": _period(event),
    }


_RESOURCES: dict[EventType, Callable[[Event, str | None], Json]] = {
    "problem": _condition,
    "test": _observation,
    "procedure": _procedure,
    "medication": _medication,
    "encounter": _encounter,
}
