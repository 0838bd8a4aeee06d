"""A row for each event: the cohort's CSV, and the API's data frame."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clinseq.pipeline.exports.files import csv_bytes, write_file
from clinseq.pipeline.exports.patients import Timeline
from clinseq.pipeline.outputs.snippets import snippet
from clinseq.pipeline.outputs.terminal import inert

_PRECISIONS = {4: "year", 7: "month", 10: "day"}
_CONTEXT = 80
# Excel's limit is 32,767, and escaping lengthens a cell.
_LONGEST_CELL = 32_000
# Where the list separator is a semicolon, Excel starts a cell there too.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[ \"]{0,9}[-=+@＝＋－＠])")


class EventRow(NamedTuple):
    patient: str
    event: str
    label: str
    type: str
    concept: str
    codes: str
    side: str | None
    site: str | None
    modality: str
    confidence: float
    rank: int
    start: str | None
    start_precision: str | None
    start_earliest: str | None
    start_latest: str | None
    start_basis: str
    stop: str | None
    stop_earliest: str | None
    stop_latest: str | None
    stop_status: str
    conflicts: str
    possibly_same: str
    corrected: bool
    mentions: int
    notes: int
    first_note: str
    passage: str


def event_rows(timeline: Timeline) -> Iterator[EventRow]:
    texts = {note.id: note.text for note in timeline.notes}
    for event in timeline.events:
        first = event.mentions[0]
        yield EventRow(
            patient=timeline.patient,
            event=event.id,
            label=event.label,
            type=event.type,
            concept=event.concept,
            codes="|".join(event.codes),
            side=event.side,
            site=event.site,
            modality=event.modality,
            confidence=event.confidence,
            rank=event.rank,
            start=event.start.date,
            start_precision=_PRECISIONS.get(len(event.start.date or "")),
            start_earliest=event.start.earliest,
            start_latest=event.start.latest,
            start_basis=event.start.basis,
            stop=event.stop.date,
            stop_earliest=event.stop.earliest,
            stop_latest=event.stop.latest,
            stop_status=event.stop.status,
            conflicts="|".join(dict.fromkeys(conflict.about for conflict in event.conflicts)),
            possibly_same="|".join(twin.event for twin in event.possibly_same),
            corrected=event.corrected,
            mentions=len(event.mentions),
            notes=len({mention.note for mention in event.mentions}),
            first_note=first.note,
            passage=snippet(texts[first.note], first.start, first.end, _CONTEXT),
        )


def write_csv(timelines: Iterable[Timeline], path: Path) -> None:
    """The byte order mark tells Excel that the file is UTF-8."""
    rows = (list(map(_safe, row)) for timeline in timelines for row in event_rows(timeline))
    write_file(path, csv_bytes(EventRow._fields, rows, "utf-8-sig"))


def _safe(cell: object) -> object:
    return _FORMULA.sub("'", inert(cell))[:_LONGEST_CELL] if isinstance(cell, str) else cell
