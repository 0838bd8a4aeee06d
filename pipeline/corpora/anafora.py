"""Anafora XML, as THYME uses it: a folder for each note, with its text and one XML file for each schema."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from clinseq.pipeline.corpora.chains import with_events
from clinseq.pipeline.corpora.labels import GoldLink, GoldMention, GoldNote, GoldPatient, GoldTime, Status
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_bytes, read_text
from clinseq.pipeline.records import DocTime, Modality, Polarity

_POLARITIES: dict[str, Polarity] = {"POS": "positive", "NEG": "negative"}
_MODALITIES: dict[str, Modality] = {name.upper(): name for name in get_args(Modality)}
_DOC_TIMES: dict[str, DocTime] = {name.upper().replace("_", "/"): name for name in get_args(DocTime)}
_TIME_CLASSES = {"DATE", "TIME", "DURATION", "SET"}
# What each TLINK says of the two starts.
_SOURCE_STARTS_FIRST = {"BEFORE", "CONTAINS", "CONTAINS-SUBEVENT", "ENDS-ON"}
_START_TOGETHER = {"OVERLAP", "BEGINS-ON"}
_THYME_PATIENT = re.compile(r"ID[0-9]+(?=_)")
_SPAN = re.compile(r"[0-9]{1,9},[0-9]{1,9}(;[0-9]{1,9},[0-9]{1,9})*")
_AFTER_HEAD = re.compile(r"\s(of|in|on|at|to|for|from|with|that|which)\s|\s?[,(]|\Z", re.IGNORECASE)


def read_anafora(root: Path) -> list[GoldPatient]:
    """A patient's notes share a THYME prefix (`ID007_`) or a folder below `root`; any other note stands alone."""
    patients: dict[str, list[Path]] = {}
    for folder in sorted({path.parent for path in root.rglob("*.xml")}):
        if prefix := _THYME_PATIENT.match(folder.resolve().name):
            name = prefix[0]
        elif root in (folder, folder.parent):
            name = folder.resolve().name
        else:
            name = folder.parent.relative_to(root).as_posix()
        patients.setdefault(name, []).append(folder)
    return [_patient(name, folders) for name, folders in patients.items()]


def _patient(name: str, folders: Sequence[Path]) -> GoldPatient:
    notes: list[GoldNote] = []
    mentions: list[GoldMention] = []
    times: list[GoldTime] = []
    links: list[GoldLink] = []
    places: dict[str, int] = {}
    chains: list[list[str]] = []
    for folder in folders:
        note = _note(folder)
        if any(note.id == other.id for other in notes):
            raise InputError(f"{folder}: patient {name} has another note of this name")
        notes.append(note)
        files = {path: _annotations(path) for path in _annotation_files(folder)}
        entities = [
            (path, _span(entity, note, path), entity) for path in files for entity in files[path].iter("entity")
        ]
        # THYME's relation files repeat the entities of its entity files.
        events = {span: entity for _, span, entity in entities if _field(entity, "type") == "EVENT"}
        _check_fit(list(events), note.text, folder)
        place_of_span = {span: place for place, span in enumerate(sorted(events), len(mentions))}
        place_of_end = {end: place for (_, end), place in place_of_span.items()}
        mentions += (_mention(note.id, span, events[span]) for span in place_of_span)
        found = {span: kind for _, span, entity in entities if (kind := _time_class(entity))}
        times += (GoldTime(note.id, *span, found[span]) for span in sorted(found))
        for path, span, entity in entities:
            kind, key = _field(entity, "type"), f"{path}#{_field(entity, 'id')}"
            if kind == "EVENT":
                places[key] = place_of_span[span]
            elif kind == "Markable" and (head := _head_end(note.text, *span)) in place_of_end:
                places[key] = place_of_end[head]
        for path, annotations in files.items():
            links += _links(annotations, path, places)
            chains += _chains(annotations, path)
    mentions, chained = with_events(mentions, places, chains)
    return GoldPatient(name, notes, mentions, chained, times, list(dict.fromkeys(links)))


def _note(folder: Path) -> GoldNote:
    name = folder.resolve().name
    for path in (folder / name, folder / f"{name}.txt"):
        if path.is_file():
            return GoldNote(f"{name.removesuffix('.txt')}.txt", read_text(path))
    raise InputError(f"{folder}: the note's text must be beside its XML, in a file named like the folder")


def _annotation_files(folder: Path) -> list[Path]:
    """Files are named NOTE.SCHEMA.ANNOTATOR.STATUS.xml. The annotator `gold` overrules the others."""
    by_annotator: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*.xml")):
        by_annotator.setdefault("".join(path.name.split(".")[-3:-2]), []).append(path)
    if "gold" not in by_annotator and len(by_annotator) > 1:
        raise InputError(f"{folder}: the files of several annotators, and none is gold; keep one annotator's")
    return by_annotator.get("gold") or next(iter(by_annotator.values()))


def _annotations(path: Path) -> Element:
    try:
        root = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not XML ({error})") from None
    if root.tag != "data":
        raise InputError(f"{path}: not Anafora XML, whose root is <data>")
    return root


def _field(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _span(entity: Element, note: GoldNote, path: Path) -> tuple[int, int]:
    """A discontinuous span runs from its first fragment to its last."""
    if _SPAN.fullmatch(span := _field(entity, "span")):
        offsets = [int(offset) for offset in re.split("[,;]", span)]
        if min(offsets) < max(offsets) <= len(note.text):
            return min(offsets), max(offsets)
    raise InputError(f"{path}: entity {_field(entity, 'id')} has no span within the note's text")


def _check_fit(spans: Sequence[tuple[int, int]], text: str, folder: Path) -> None:
    """Anafora quotes no words, so the only sign of a changed text is that the offsets cut words in two."""
    cutting = sum(any(0 < at < len(text) and text[at - 1 : at + 1].isalpha() for at in span) for span in spans)
    if cutting > max(2, len(spans) / 3):
        raise InputError(
            f"{folder}: {cutting} of {len(spans)} events cut a word in two; was the text changed, or its line ends?"
        )


def _head_end(text: str, start: int, end: int) -> int:
    """Coreference marks whole noun phrases, and an event is a head word: "a large *mass* in the colon"."""
    return next(_AFTER_HEAD.finditer(text, start, end)).start()


def _mention(note: str, span: tuple[int, int], entity: Element) -> GoldMention:
    polarity = _POLARITIES.get(_field(entity, "properties/Polarity"))
    modality = _MODALITIES.get(_field(entity, "properties/ContextualModality"))
    doc_time = _DOC_TIMES.get(_field(entity, "properties/DocTimeRel"))
    status = _status(polarity, modality, doc_time)
    return GoldMention(note, *span, status=status, polarity=polarity, modality=modality, doc_time=doc_time)


def _status(polarity: Polarity | None, modality: Modality | None, doc_time: DocTime | None) -> Status | None:
    """THYME does not mark relatives or routine findings, so nothing is known to be a fact."""
    if modality in ("generic", "hypothetical"):
        return modality
    if polarity == "negative":
        return "negated"
    if doc_time == "after":
        return "planned"
    return "hedged" if modality == "hedged" else None


def _time_class(entity: Element) -> str | None:
    if _field(entity, "type") in ("DOCTIME", "SECTIONTIME"):
        return "DATE"
    kind = _field(entity, "properties/Class")
    return kind if _field(entity, "type") == "TIMEX3" and kind in _TIME_CLASSES else None


def _links(annotations: Element, path: Path, places: dict[str, int]) -> Iterator[GoldLink]:
    for relation in annotations.iter("relation"):
        source, target = (places.get(f"{path}#{_field(relation, f'properties/{end}')}") for end in ("Source", "Target"))
        if _field(relation, "type") != "TLINK" or source is None or target is None or source == target:
            continue
        if (kind := _field(relation, "properties/Type")) in _SOURCE_STARTS_FIRST:
            yield GoldLink(source, target, "before")
        elif kind in _START_TOGETHER:
            yield GoldLink(source, target, "simultaneous")


def _chains(annotations: Element, path: Path) -> Iterator[list[str]]:
    for relation in annotations.iter("relation"):
        if _field(relation, "type") == "Identical":
            yield [f"{path}#{member.text.strip()}" for member in relation.iterfind("properties/*") if member.text]
