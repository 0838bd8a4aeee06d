"""Reads DocumentReference and DiagnosticReport resources from NDJSON files and Bundles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.sources.charts import Cohort, Failure, LeftOut, Reading, check_text, refused_chart
from clinseq.pipeline.sources.entries import Entry, check_patient_id, spooled_chart
from clinseq.pipeline.sources.fhir_resources import (
    Attachment,
    Document,
    Identifier,
    Person,
    Reference,
    attachment_text,
    readable,
)
from clinseq.pipeline.sources.rows import json_objects
from clinseq.pipeline.sources.spool import Spool

_LITERAL = re.compile(r"(?:(.*)/)?([A-Z][A-Za-z]+)/([^/]+)(?:/_history/[^/]+)?")


class _Found(Struct, frozen=True):
    where: str
    url: str
    document: Document


@dataclass
class _Export:
    """What the first pass gathers. A resource may point at any other, before or after it."""

    documents: Spool[_Found] = field(default_factory=lambda: Spool(_Found))
    binaries: Spool[Attachment] = field(default_factory=lambda: Spool(Attachment))
    # The id of each Patient, by its URL in a Bundle and by its identifiers. None where two share one.
    patients: dict[str, str | None] = field(default_factory=dict)
    births: dict[str, str] = field(default_factory=dict)
    namesakes: set[str] = field(default_factory=set)
    replaced: set[str] = field(default_factory=set)
    others: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)


def is_fhir(path: Path, encoding: str) -> bool:
    objects = (found for _, found in json_objects(path, encoding) if isinstance(found, dict))
    return "resourceType" in next(objects, {})


def read_fhir(source: Path, files: Sequence[Path], reading: Reading, left_out: Sequence[LeftOut] = ()) -> Cohort:
    export = _Export()
    for path in files:
        try:
            for where, resource in json_objects(path, reading.encoding):
                _gather(export, where, "", resource)
        except InputError as error:
            export.failures.append(Failure(message=str(error)))
    spool = Spool(Entry)
    origins: dict[str, str] = {}
    for found in export.documents.records(""):
        try:
            patient = _patient_of(found.document.subject, export, origins)
        except InputError as error:
            export.failures.append(Failure(message=f"{found.where}: {error}"))
        else:
            spool.add(patient, replace(_entry(found, export, reading.encoding), birth=export.births.get(patient)))
    patients = spool.groups()
    if not patients:
        nothing = f"{source}: holds no DocumentReference or DiagnosticReport"
        raise InputError(export.failures[0].message if export.failures else nothing)
    others = [LeftOut(f"{kind} ({count})", "these resources hold no notes") for kind, count in export.others.items()]
    others += [LeftOut(f"Patient/{name}", "it has no notes") for name in sorted(export.births.keys() - set(patients))]
    charts = (
        refused_chart(patient, f"{source}: two Patients with different birth dates have the id {patient}")
        if patient in export.namesakes
        else spooled_chart(spool, patient, str(source))
        for patient in patients
    )
    return Cohort("FHIR resources", patients, charts, tuple(export.failures), (*left_out, *others))


def _token(identifier: Identifier) -> str:
    return f"{identifier.system}|{identifier.value}" if identifier.value else ""


def _target(reference: Reference) -> str:
    """One spelling for the many ways to point at a resource."""
    if "?identifier=" in reference.reference:
        return reference.reference.partition("?identifier=")[2]
    if match := _LITERAL.fullmatch(reference.reference):
        return f"{match[2]}/{match[3]}"
    return reference.reference or _token(reference.identifier)


def _gather(export: _Export, where: str, url: str, resource: dict[str, Any] | str) -> None:
    try:
        if isinstance(resource, str):
            raise InputError(resource)
        kind = resource.get("resourceType")
        if kind == "Bundle":
            for number, entry in enumerate(msgspec.convert(resource.get("entry") or [], list[dict[str, Any]]), 1):
                if isinstance(entry.get("resource"), dict):
                    _gather(export, f"{where}, entry {number}", str(entry.get("fullUrl", "")), entry["resource"])
        elif kind in ("DocumentReference", "DiagnosticReport"):
            document = msgspec.convert(_without_nulls(resource), Document)
            export.documents.add("", _Found(where, url, document))
            if not _is_mistake(document):
                export.replaced |= {_target(link.target) for link in document.relates_to if link.code == "replaces"}
        elif kind == "Binary":
            binary = msgspec.convert(_without_nulls(resource), Attachment)
            export.binaries.add(url if url.startswith("urn:") else f"Binary/{binary.id}", binary)
            if url.startswith("urn:") and binary.id:
                export.binaries.add(f"Binary/{binary.id}", binary)
        elif kind == "Patient":
            person = msgspec.convert(_without_nulls(resource), Person)
            name = person.id or url.removeprefix("urn:uuid:")
            if export.births.get(name) and person.birth_date not in ("", export.births[name]):
                export.namesakes.add(name)
            export.births[name] = person.birth_date or export.births.get(name, "")
            for alias in filter(None, (url, *map(_token, person.identifier))):
                export.patients[alias] = name if export.patients.get(alias, name) == name else None
        elif isinstance(kind, str):
            export.others[kind] += 1
        else:
            raise InputError("no resourceType")
    except (InputError, msgspec.ValidationError, RecursionError) as error:
        export.failures.append(Failure(message=f"{where}: {error}"))


def _without_nulls(value: object) -> object:
    """FHIR forbids nulls, but exports made through a data frame are full of them."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


def _is_mistake(document: Document) -> bool:
    return "entered-in-error" in (document.status, document.doc_status)


def _patient_of(subject: Reference, export: _Export, origins: dict[str, str]) -> str:
    """`origins` holds the server or identifier system of each patient so far: ids of two of them may coincide."""
    target = _target(subject)
    literal = _LITERAL.fullmatch(subject.reference)
    if target in export.patients:
        patient, origin = export.patients[target] or "", ""
    elif target.startswith("urn:uuid:"):
        patient, origin = target.removeprefix("urn:uuid:"), ""
    elif "|" in target:
        origin, _, patient = target.partition("|")
        if patient in export.births:
            raise InputError("its subject's identifier is the id of a Patient who does not have that identifier")
    elif literal and literal[2] == "Patient":
        patient, origin = literal[3], literal[1] or ""
    else:
        raise InputError("its subject is no Patient")
    check_patient_id(patient)
    if origin and origins.setdefault(patient, origin) != origin:
        raise InputError(f"its subject has the id of a patient of {origins[patient]}, but is of {origin}")
    return patient


def _entry(found: _Found, export: _Export, encoding: str) -> Entry:
    document = found.document
    date = document.context.period.start or document.date
    date = date or document.effective_date_time or document.effective_period.start or document.issued
    title = document.type.name() or document.code.name() or document.description
    note = f"{document.resource_type}/{document.id}" if document.id else ""
    entry = Entry(found.where, note, date=date[:10] or None, title=title or None)
    names = {note, found.url, *map(_token, (document.master_identifier, *document.identifier))} - {""}
    # A new version may carry the identifier of the one that it replaces.
    names -= {_target(link.target) for link in document.relates_to}
    if _is_mistake(document):
        return replace(entry, left_out="it was entered in error")
    if names & export.replaced:
        return replace(entry, left_out="another document replaces it")
    attachments = [*(content.attachment for content in document.content), *document.presented_form]
    attachments = [_with_data(attachment, document, export) for attachment in attachments]
    try:
        text = "\n\n".join(dict.fromkeys(attachment_text(item, encoding) for item in readable(attachments)))
        check_text(text := text or document.conclusion)
    except InputError as error:
        return replace(entry, fault=str(error))
    if text or readable(attachments):
        return replace(entry, text=text)
    if not attachments:
        return replace(entry, left_out="it has no text")
    if kinds := sorted({attachment.content_type for attachment in attachments if attachment.data is not None}):
        return replace(entry, fault=f"its attachment is {', '.join(kinds)}; only plain text and HTML are read")
    return replace(entry, fault="its attachment's data is not in the input, and nothing is fetched")


def _with_data(attachment: Attachment, document: Document, export: _Export) -> Attachment:
    if attachment.data is not None or not attachment.url:
        return attachment
    if attachment.url.startswith("#"):
        return next((item for item in document.contained if item.id == attachment.url[1:]), attachment)
    return next(export.binaries.records(_target(Reference(attachment.url))), attachment)
