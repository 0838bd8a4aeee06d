"""One patient's work: each stage is run, or kept if its recipe and its files are unchanged.

The stages are imported only when they must run, so that a rerun with nothing to do loads no model.
"""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.batch.locks import locked
from clinseq.pipeline.batch.plan import Plan, align_recipe, extract_recipe
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.garbage import collector_paused
from clinseq.pipeline.jsonl import read_jsonl, write_atomically
from clinseq.pipeline.records import FORMAT, Extraction, NoteSequence, Pair
from clinseq.pipeline.sources.charts import Chart, Failure, Step
from clinseq.pipeline.store import Manifest, Recipe, Stage

if TYPE_CHECKING:
    from clinseq.pipeline.models import Models


class Task(Struct, frozen=True):
    """`name` is that of the patient's folder in OUT. Without a chart, what has been extracted there is aligned."""

    patient: str
    name: str
    chart: Chart | None = None
    spans: list[GivenSpan] | None = None


@dataclass
class Outcome:
    patient: str
    step: Step = "read"
    changed: bool = False
    notes: int = 0
    left_out: int = 0
    warnings: tuple[str, ...] = ()
    failures: list[Failure] = field(default_factory=list)

    def fail(self, message: str) -> None:
        self.failures.append(Failure(patient=self.patient, stage=self.step, message=message))

    @property
    def failed(self) -> bool:
        return any(failure.note is None for failure in self.failures)


def process(plan: Plan, task: Task) -> Outcome:
    """Raises only UsageError, for a fault that every patient would meet. Any other costs this patient alone."""
    folder, chart = plan.out / task.name, task.chart
    outcome = Outcome(task.patient, "extract" if chart else "align")
    if chart:
        outcome.failures += chart.failures
        outcome.notes, outcome.left_out = len(chart.patient.notes), len(chart.left_out)
    try:
        with locked(plan.out, task.name), collector_paused():
            _run_stages(plan, task, folder, outcome)
    except UsageError:
        raise
    except InputError as error:
        outcome.fail(str(error) if str(error).startswith(str(plan.out)) else f"{folder}: {error}")
    except Exception as error:
        outcome.fail(f"{folder}: {_without_text(error)}")
    return outcome


def _without_text(error: Exception) -> str:
    """An exception's own message may quote a note, so only its kind and its place are told."""
    if isinstance(error, MemoryError):
        return "out of memory"
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"a fault in clinseq, not in the notes: {type(error).__name__} at {places}"


def _run_stages(plan: Plan, task: Task, folder: Path, outcome: Outcome) -> None:
    extraction = None
    if task.chart:
        earlier = _earlier_manifest(folder, task.patient)
        if not task.chart.patient.notes:
            # What an earlier run made of this patient's notes no longer holds.
            _begin_change(plan, outcome)
            store.clear_extraction(folder, task.patient)
            return
        extraction = _extract(plan, task.chart, task.spans, folder, earlier, outcome)
    manifest = store.read_manifest(folder)
    outcome.warnings = store.finished_extract(folder, manifest).warnings if task.chart else ()
    if plan.align:
        outcome.step = "align"
        outcome.warnings += _align(plan, folder, manifest, extraction, outcome)
    if plan.report and not (folder / store.PAGE).exists():
        from clinseq.pipeline.outputs.page import write_page

        outcome.step = "report"
        write_page(folder)


def _earlier_manifest(folder: Path, patient: str) -> Manifest | None:
    """None if there is none or it is damaged. Raises if the folder must not be overwritten."""
    try:
        is_newer = store.written_format(folder) > FORMAT
        manifest = None if is_newer else store.read_manifest(folder)
    except InputError:
        return None
    if manifest is None:
        raise InputError(f"{folder}: was written by a newer clinseq; upgrade, or use another OUT")
    if manifest.patient != patient:
        raise InputError(f"{folder}: holds patient {manifest.patient}, not {patient}; use another OUT")
    return manifest


def _is_current(plan: Plan, folder: Path, stage: Stage | None, recipe: Recipe) -> bool:
    if plan.force or stage is None or stage.recipe != recipe:
        return False
    return store.file_digests(folder, stage.files) == stage.files


def _begin_change(plan: Plan, outcome: Outcome) -> None:
    """The index goes first, so that a run cut short cannot leave a stale one."""
    outcome.changed = True
    store.remove_files(plan.out, [store.INDEX])


def _models(plan: Plan) -> "Models":
    from clinseq.pipeline.models import load_models

    try:
        return load_models(plan.models, plan.settings)
    except InputError as error:
        raise UsageError(str(error)) from None


def _extract(
    plan: Plan,
    chart: Chart,
    spans: Sequence[GivenSpan] | None,
    folder: Path,
    earlier: Manifest | None,
    outcome: Outcome,
) -> Extraction | None:
    """None if what is there is current."""
    recipe = extract_recipe(plan, {"notes": (chart.patient, chart.warnings), "spans": spans})
    if _is_current(plan, folder, earlier.extract if earlier else None, recipe):
        return None
    from clinseq.pipeline.extract import extract

    models = _models(plan)
    _begin_change(plan, outcome)
    store.clear_extraction(folder, chart.patient.id)
    extraction = extract(chart.patient, models, plan.settings, plan.date_order, spans)
    extraction = replace(extraction, warnings=(*chart.warnings, *extraction.warnings))
    store.write_extraction(folder, chart.patient.id, extraction, recipe)
    return extraction


def _align(
    plan: Plan, folder: Path, manifest: Manifest, extraction: Extraction | None, outcome: Outcome
) -> tuple[str, ...]:
    """Returns its warnings."""
    extracted = store.finished_extract(folder, manifest).files
    read = (*store.EXTRACTED, store.CORRECTIONS, *(store.SCORED if plan.from_pairs else ()))
    recipe = align_recipe(plan, store.file_digests(folder, read))
    if manifest.align and not plan.draw and _is_current(plan, folder, manifest.align, recipe):
        return manifest.align.warnings
    from clinseq.pipeline.align import Scored, build_timeline, drawings, score
    from clinseq.pipeline.corrections.apply import apply_corrections

    models = _models(plan)
    _begin_change(plan, outcome)
    store.clear_timeline(folder)
    extraction, bindings, warnings = apply_corrections(extraction or store.read_extraction(folder), folder)
    edited = [name for name in extracted if recipe.inputs.get(name) != extracted[name]]
    warnings += [f"{name}: has changed since it was extracted, and is aligned as it now stands" for name in edited]
    if plan.from_pairs:
        scored = Scored(read_jsonl(folder / store.SEQUENCES, NoteSequence), read_jsonl(folder / store.PAIRS, Pair))
    else:
        scored = score(extraction, models, plan.settings, bindings)
    events = build_timeline(extraction, scored, models, plan.settings, bindings)
    store.write_timeline(
        folder, events, None if plan.from_pairs else (scored.sequences, scored.pairs), recipe, warnings
    )
    if plan.draw:
        store.make_folder(plan.draw / folder.name)
        for name, drawing in drawings(scored, plan.settings).items():
            write_atomically(plan.draw / folder.name / name, drawing.encode())
    return tuple(warnings)
