"""brat standoff files, with MACCROBAT's types or ours. brat links nothing across documents, so each is a patient."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, get_args

from clinseq.pipeline.corpora.chains import with_events
from clinseq.pipeline.corpora.labels import GoldLink, GoldMention, GoldNote, GoldPatient, GoldTime, Status
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_text
from clinseq.pipeline.records import DocTime, EventType, Exclusion, Experiencer, Modality

_TYPES: dict[str, EventType] = {
    "sign_symptom": "problem",
    "disease_disorder": "problem",
    "diagnostic_procedure": "test",
    "therapeutic_procedure": "procedure",
    "clinical_event": "encounter",
    **{name: name for name in get_args(EventType)},
}
_TIMES = {"date": "DATE", "time": "TIME", "duration": "DURATION", "frequency": "SET", "set": "SET"}
_MODALITIES: dict[str, Modality] = {name: name for name in get_args(Modality)}
_EXPERIENCERS: dict[str, Experiencer] = {name: name for name in get_args(Experiencer)}
_DOC_TIMES: dict[str, DocTime] = {name: name for name in get_args(DocTime)}
_EXCLUSIONS: dict[str, Status] = {name: name for name in get_args(Exclusion)}
_FRAGMENTS = re.compile(r"[0-9]{1,9} [0-9]{1,9}(;[0-9]{1,9} [0-9]{1,9})*")


class _Mark(NamedTuple):
    """Marked words. A discontinuous mark runs from its first fragment to its last."""

    start: int
    end: int
    type: str


class _Document(NamedTuple):
    """Relations and attributes name marks by their `T` ids."""

    text: str
    marks: dict[str, _Mark]
    attributes: dict[str, dict[str, str]]
    relations: dict[str, list[list[str]]]


def read_brat(path: Path) -> GoldPatient:
    """`path` is the .ann file, beside its .txt. Links are those stated; an OVERLAP line links each to the next."""
    document, note = _parse(path), f"{path.stem}.txt"
    marks, places = _mention_marks(document)
    attributes: list[dict[str, str]] = [{} for _ in marks]
    for name, place in places.items():
        attributes[place] |= document.attributes.get(name, {})
    mentions = [_mention(note, *pair) for pair in zip(marks, attributes, strict=True)]
    chains = [chain for name in ("identical", "equiv") for chain in document.relations.get(name, [])]
    mentions, events = with_events(mentions, places, chains)
    times = [
        GoldTime(note, mark.start, mark.end, _TIMES[mark.type])
        for mark in sorted(set(document.marks.values()))
        if mark.type in _TIMES
    ]
    links = [GoldLink(places[a], places[b], "before") for a, b in _befores(document) if a in places and b in places]
    for group in document.relations.get("overlap", []):
        members = sorted({places[name] for name in group if name in places})
        links += (GoldLink(a, b, "simultaneous") for a, b in pairwise(members))
    links = [link for link in dict.fromkeys(links) if link.first != link.second]
    return GoldPatient(path.stem, [GoldNote(note, document.text)], mentions, events, times, links)


def _befores(document: _Document) -> Iterator[tuple[str, str]]:
    for names in document.relations.get("before", []):
        yield from pairwise(names)
    for names in document.relations.get("after", []):
        yield from pairwise(reversed(names))


def _mention_marks(document: _Document) -> tuple[list[_Mark], dict[str, int]]:
    """The marks of our five types in text order, one for each span, and the place of each id among them."""
    ours = {name: mark for name, mark in document.marks.items() if mark.type in _TYPES}
    by_span = {mark[:2]: mark for mark in sorted(ours.values())}
    places = {span: place for place, span in enumerate(by_span)}
    return list(by_span.values()), {name: places[mark[:2]] for name, mark in ours.items()}


def _mention(note: str, mark: _Mark, attributes: dict[str, str]) -> GoldMention:
    polarity = attributes.get("polarity")
    negated = polarity in ("neg", "maybe_neg", "negative") or bool({"negated", "negation"} & attributes.keys())
    hedged = polarity in ("uncertain", "maybe_pos")
    modality = "hedged" if hedged else _MODALITIES.get(attributes.get("modality", ""), "actual")
    marked: Status | None = "negated" if negated else "hedged" if modality == "hedged" else None
    return GoldMention(
        note,
        mark.start,
        mark.end,
        _TYPES[mark.type],
        status=_EXCLUSIONS.get(attributes.get("excluded", ""), marked),
        polarity="negative" if negated else "positive",
        modality=modality,
        experiencer=_EXPERIENCERS.get(attributes.get("experiencer", "")),
        doc_time=_DOC_TIMES.get(attributes.get("doctime", "")),
    )


def _parse(path: Path) -> _Document:
    # brat counts a byte order mark as a character of the text.
    document = _Document(read_text(path.with_suffix(".txt"), "utf-8"), {}, {}, {})
    lines = [(number, line.rstrip("\r")) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    marks_by_id: dict[str, str] = {}
    # A line may refer to a later one, so marks are read first, then events, then what refers to either.
    for number, line in sorted(lines, key=lambda numbered: {"T": 0, "E": 1}.get(numbered[1][0], 2)):
        try:
            _add_line(line, document, marks_by_id)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return document


def _add_line(line: str, document: _Document, marks_by_id: dict[str, str]) -> None:
    name, body, quoted = [*line.split("\t", 2), "", ""][:3]
    kind, *arguments = body.split() or [""]
    if name.startswith(("#", "N")):
        return
    if not kind or not name.startswith(("T", "E", "R", "A", "M", "*")):
        raise ValueError("not a brat annotation: an id, a tab, then a type and its arguments")
    if name in marks_by_id:
        raise ValueError("its id is used twice")
    if name[0] == "T":
        document.marks[name] = _Mark(*_extent(" ".join(arguments), quoted, document.text), kind.lower())
        marks_by_id[name] = name
        return
    targets = {"E": [kind], "A": arguments[:1], "M": arguments[:1]}.get(name[0], arguments)
    if name[0] == "R":
        if len(targets) != 2:
            raise ValueError("a relation has two arguments")
        targets.sort(key=lambda argument: argument.startswith("Arg2:"))
    ids = [target.rpartition(":")[2] for target in targets]
    if not ids or any(target not in marks_by_id for target in ids):
        raise ValueError("it refers to an id that the file does not define")
    marks = [marks_by_id[target] for target in ids]
    if name[0] == "E":
        marks_by_id[name] = marks[0]
    elif name[0] in "AM":
        document.attributes.setdefault(marks[0], {})[kind.lower().replace("_", "")] = " ".join(arguments[1:]).lower()
    else:
        document.relations.setdefault(kind.lower(), []).append(marks)


def _extent(offsets: str, quoted: str, text: str) -> tuple[int, int]:
    if not _FRAGMENTS.fullmatch(offsets):
        raise ValueError("offsets must be 'START END', with ';' between fragments")
    fragments = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    if not all(start < end <= len(text) for start, end in fragments):
        raise ValueError("its offsets are empty or lie outside the text")
    if " ".join(text[start:end] for start, end in fragments).split() != quoted.split():
        raise ValueError("its words are not those at its offsets; was the .txt file changed, or its line ends?")
    return min(fragments)[0], max(end for _, end in fragments)
