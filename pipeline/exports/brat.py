"""Notes and their annotations in brat's standoff format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from clinseq.pipeline.exports.files import file_stems, write_file
from clinseq.pipeline.exports.links import TimeRelation, chains, time_links
from clinseq.pipeline.exports.patients import AnnotatedNote, Timeline, annotated_notes
from clinseq.pipeline.records import (
    DocTime,
    EventType,
    Exclusion,
    Experiencer,
    Mention,
    Modality,
    Polarity,
    Side,
    TimeExpression,
)

# By the field of a mention that gives the value.
_ATTRIBUTES = {
    "polarity": Polarity,
    "modality": Modality,
    "experiencer": Experiencer,
    "doc_time": DocTime,
    "excluded": Exclusion,
    "side": Side,
}
_TIME_TYPES = ("Date", "Time", "Duration", "Set")
# An annotation is one line of tab-separated fields, so a span is cut into fragments at whatever would break that.
_FRAGMENT = re.compile(r"\S+(?: +\S+)*")


def annotation_conf() -> bytes:
    """What brat needs to show the annotations and to let a reader edit them."""
    types = [name.capitalize() for name in get_args(EventType)]
    events = "|".join(types)
    lines = ["[entities]", *types, *_TIME_TYPES, "", "[relations]"]
    lines += (f"{name.capitalize()}\tArg1:{events}, Arg2:Date" for name in get_args(TimeRelation))
    lines.append(f"Equiv\tArg1:{events}, Arg2:{events}, <REL-TYPE>:symmetric-transitive")
    lines += ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", "", "[events]", "", "[attributes]"]
    lines += (
        f"{name.capitalize()}\tArg:{events}, Value:{'|'.join(get_args(values))}" for name, values in _ATTRIBUTES.items()
    )
    return "\n".join([*lines, ""]).encode()


def write_brat(timeline: Timeline, folder: Path) -> None:
    stems = file_stems(note.id for note in timeline.notes)
    for each in annotated_notes(timeline):
        write_file(folder / f"{stems[each.note.id]}.txt", each.note.text.encode())
        write_file(folder / f"{stems[each.note.id]}.ann", "".join(f"{line}\n" for line in _lines(each)).encode())


def _lines(annotated: AnnotatedNote) -> Iterator[str]:
    spans: list[Mention | TimeExpression] = [*annotated.mentions, *annotated.times]
    ids = {span: f"T{number}" for number, span in enumerate(spans, 1)}
    for span, id in ids.items():
        fragments = list(_FRAGMENT.finditer(annotated.note.text, span.start, span.end))
        offsets = ";".join(f"{each.start()} {each.end()}" for each in fragments) or f"{span.start} {span.start}"
        yield f"{id}\t{span.type.capitalize()} {offsets}\t{' '.join(each[0] for each in fragments)}"
    attributes = [
        f"{name.capitalize()} {ids[mention]} {value}"
        for mention in annotated.mentions
        for name in _ATTRIBUTES
        if (value := getattr(mention, name))
    ]
    links = [
        f"{relation.capitalize()} Arg1:{ids[mention]} Arg2:{ids[time]}"
        for mention, relation, time in time_links(annotated.mentions, annotated.times)
    ]
    remarks = [f"AnnotatorNotes {id}\t{remark}" for span, id in ids.items() if (remark := _remark(span, annotated))]
    for prefix, lines in (("A", attributes), ("R", links), ("#", remarks)):
        yield from (f"{prefix}{number}\t{line}" for number, line in enumerate(lines, 1))
    for chain in chains(annotated.mentions, annotated.event_of):
        yield f"*\tEquiv {' '.join(ids[mention] for mention in chain)}"


def _remark(span: Mention | TimeExpression, annotated: AnnotatedNote) -> str | None:
    """A time's value. A mention's concept, and its event, which is what joins it to other notes."""
    if isinstance(span, TimeExpression):
        return span.value
    event = annotated.event_of.get(span.id)
    fields = {
        "concept": " ".join(span.concept.split()),
        "event": event and event.id,
        "start": event and event.start.date,
    }
    return "; ".join(f"{name}={value}" for name, value in fields.items() if value)
