"""Notes in, timelines out, in this process. Nothing is written to disk."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import get_args

import msgspec

from clinseq.pipeline.align import build_timeline, score
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.exports.patients import Timeline
from clinseq.pipeline.extract import extract
from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.models import Models, load_models
from clinseq.pipeline.records import DateOrder, SourceNote
from clinseq.pipeline.settings import Settings, load_settings
from clinseq.pipeline.sources.charts import Chart, Layout, Reading, check_text, make_chart, text_encoding, too_large
from clinseq.pipeline.sources.inputs import open_input
from clinseq.pipeline.sources.table_dates import birth_day

StrPath = str | PathLike[str]


def timeline(
    notes: str | Mapping[str, str] | Iterable[str | SourceNote],
    *,
    patient: str = "patient",
    birth_date: str | None = None,
    date_order: DateOrder | None = None,
    models: StrPath | None = None,
    config: StrPath | None = None,
) -> Timeline:
    """One patient's timeline, from a note's text, several texts, texts by name, or SourceNotes that bring a date."""
    _check_choice("date_order", date_order, get_args(DateOrder))
    born = birth_date and birth_day(str(birth_date), date_order)
    if birth_date and not born:
        raise UsageError("birth_date: cannot be read as one day; write it as YYYY-MM-DD")
    chart = make_chart(str(patient), "notes", _source_notes(notes), birth_date=born)
    if chart.failures:
        raise InputError(chart.failures[0].message)
    return _timeline_of(chart, date_order, *_load(models, config))


def timelines(
    source: StrPath,
    *,
    layout: Layout | None = None,
    encoding: str = "utf-8",
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    models: StrPath | None = None,
    config: StrPath | None = None,
) -> Iterator[Timeline]:
    """The timelines of whatever `clinseq run` takes as INPUT, one at a time. What cannot be read gives a warning."""
    _check_choice("layout", layout, get_args(Layout))
    _check_choice("date_order", date_order, get_args(DateOrder))
    for role in columns or ():
        _check_choice("columns: a role", role, tuple(phrase_lists("columns")))
    if not isinstance(source, str | PathLike):
        raise UsageError("source: must be a path; save a frame with to_parquet, or call clinseq.timeline on its texts")
    reading = Reading(layout, text_encoding(encoding), dict(columns or {}), date_order)
    loaded = _load(models, config)
    cohort = open_input(Path(source), reading)
    _warn([*cohort.warnings, *(failure.message for failure in cohort.failures)])
    return _each_timeline(cohort.charts, date_order, *loaded)


def _each_timeline(
    charts: Iterable[Chart], date_order: DateOrder | None, models: Models, settings: Settings
) -> Iterator[Timeline]:
    for chart in charts:
        _warn(failure.message for failure in chart.failures)
        if chart.patient.notes:
            try:
                yield _timeline_of(chart, date_order, models, settings)
            except InputError as error:
                _warn([f"{chart.patient.id}: {error}"])


def _timeline_of(chart: Chart, date_order: DateOrder | None, models: Models, settings: Settings) -> Timeline:
    found = extract(chart.patient, models, settings, date_order)
    events = build_timeline(found, score(found, models, settings), models, settings)
    all_warnings = chart.warnings + found.warnings
    return Timeline(chart.patient.id, events, found.notes, found.mentions, found.times, found.birth_date, all_warnings)


def _load(models: StrPath | None, config: StrPath | None) -> tuple[Models, Settings]:
    settings = load_settings(None if config is None else Path(config))
    return load_models(None if models is None else Path(models), settings), settings


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _check_choice(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"{name}: must be {' or '.join(choices)}")


def _source_notes(notes: str | Mapping[str, str] | Iterable[str | SourceNote]) -> list[SourceNote]:
    if hasattr(notes, "columns"):
        # Going through a frame gives its columns' names, which would pass for notes.
        raise UsageError("notes: is a whole frame; give its column of texts")
    if isinstance(notes, Mapping):
        given = [SourceNote(name, text) for name, text in notes.items()]
    elif isinstance(notes, Iterable):
        listed = [notes] if isinstance(notes, str) else list(notes)
        # Numbered to one width, so that undated notes sort as they were given.
        names = (f"note{number:0{len(str(len(listed)))}}" for number in range(1, len(listed) + 1))
        given = [
            each if isinstance(each, SourceNote) else SourceNote(name, each)
            for name, each in zip(names, listed, strict=True)
        ]
    else:
        raise UsageError("notes: must be texts; for a folder or a table, call clinseq.timelines")
    sources = list(map(_checked, given))
    if len({note.id for note in sources}) < len(sources):
        raise UsageError("notes: two of them have the same id")
    if fault := too_large(len(sources), sum(len(note.text.encode()) for note in sources)):
        raise InputError(f"notes: {fault}")
    return sources


def _checked(note: SourceNote) -> SourceNote:
    """An id may be a number, and a date a `datetime.date`, as they come from a database."""
    fields = msgspec.structs.asdict(note) | {"id": str(note.id), "date": None if note.date is None else str(note.date)}
    try:
        checked = msgspec.convert(fields, SourceNote)
        check_text(checked.text)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"note {note.id}: {error}") from None
    except UnicodeError:
        raise InputError(f"note {note.id}: holds a lone surrogate, so it is not Unicode text") from None
    return checked
