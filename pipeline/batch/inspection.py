"""What a run would read of a patient, and the date that it would give each note."""

from msgspec import Struct

from clinseq.pipeline.records import DateOrder, Day, NoteKind
from clinseq.pipeline.sources.charts import Chart, Failure, LeftOut
from clinseq.pipeline.times.note_dates import date_notes


class SeenNote(Struct, frozen=True):
    id: str
    kind: NoteKind
    date: Day | None
    date_source: str | None
    characters: int


class Inspection(Struct, frozen=True, kw_only=True):
    """A line of `inspect --json`. The line with no patient holds what belongs to the input as a whole."""

    patient: str | None = None
    birth_date: Day | None = None
    date_order: DateOrder | None = None
    notes: tuple[SeenNote, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()


def inspect_chart(chart: Chart, date_order: DateOrder | None = None) -> Inspection:
    dated = date_notes(chart.patient, date_order)
    return Inspection(
        patient=chart.patient.id,
        birth_date=dated.birth_date,
        date_order=dated.date_order,
        notes=tuple(SeenNote(note.id, note.kind, note.date, note.date_source, len(note.text)) for note in dated.notes),
        left_out=chart.left_out,
        warnings=(*chart.warnings, *dated.warnings),
        failures=chart.failures,
    )
