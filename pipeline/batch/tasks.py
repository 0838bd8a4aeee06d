"""The tasks of a run: one a patient, made only as they are needed."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.batch.stages import Task
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.sources.charts import Chart, Cohort
from clinseq.pipeline.sources.rows import json_objects
from clinseq.pipeline.sources.spool import Spool


def read_spans(path: Path) -> Spool[GivenSpan]:
    spans = Spool(GivenSpan)
    try:
        for where, fields in json_objects(path, "utf-8-sig"):
            if isinstance(fields, str):
                raise InputError(f"{where}: {fields}")
            # A table's ids are often numbers.
            ids = {name: str(fields[name]) for name in ("patient", "note") if isinstance(fields.get(name), int)}
            try:
                span = msgspec.convert(fields | ids, GivenSpan)
            except msgspec.ValidationError as error:
                raise InputError(f"{where}: {error}") from None
            spans.add(span.patient, span)
    except InputError as error:
        raise UsageError(str(error)) from None
    return spans


def chart_tasks(cohort: Cohort, spans: Spool[GivenSpan] | None) -> Iterator[Task]:
    for chart in cohort.charts:
        patient = chart.patient.id
        task = Task(patient, store.patient_folder(Path(), patient).name, chart)
        yield _with_spans(task, chart, spans) if spans else task


def _with_spans(task: Task, chart: Chart, spans: Spool[GivenSpan]) -> Task:
    unread = {failure.note for failure in chart.failures}
    given = [span for span in spans.records(task.patient) if span.note not in unread]
    warnings = () if given else ("--spans gives no span for this patient, so the timeline is empty",)
    return replace(task, chart=replace(chart, warnings=chart.warnings + warnings), spans=given)


def folder_task(folder: Path) -> Task:
    try:
        return Task(store.read_manifest(folder).patient, folder.name)
    except InputError:
        # The task will meet the same fault, and report it.
        return Task(folder.name, folder.name)
