"""A whole run: hands out the patients, gathers their outcomes, and writes what belongs to all of OUT."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from clinseq.pipeline import store
from clinseq.pipeline.batch.cores import on_cores
from clinseq.pipeline.batch.failures import record_failures
from clinseq.pipeline.batch.locks import locked
from clinseq.pipeline.batch.plan import Plan
from clinseq.pipeline.batch.stages import Outcome, Task
from clinseq.pipeline.batch.tasks import chart_tasks, folder_task, read_spans
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.sources.charts import Failure, Reading
from clinseq.pipeline.sources.inputs import open_input
from clinseq.pipeline.sources.note_dates import other_patients

# The index is made from all of OUT. If each of many small runs made it anew, the time would be quadratic.
_MOST_OTHERS_TO_INDEX = 100


class Work(Struct, frozen=True):
    """`source` is INPUT as it was given, or None if OUT is only to be aligned. The rest belongs to no one patient."""

    plan: Plan
    source: str | None
    count: int
    tasks: Iterator[Task]
    failures: tuple[Failure, ...] = ()
    warnings: tuple[str, ...] = ()
    left_out: int = 0


@dataclass
class Summary:
    """`lacks_index` is set if OUT had an index or was to get one, and now has none."""

    done: int = 0
    unchanged: int = 0
    failed: int = 0
    notes: int = 0
    left_out: int = 0
    failures: list[Failure] = field(default_factory=list)
    lacks_index: bool = False


def input_work(
    plan: Plan, source: Path, reading: Reading, note_dates: Path | None = None, spans: Path | None = None
) -> Work:
    """Writes nothing, so a wrong call leaves no trace."""
    if source.resolve() == plan.out.resolve():
        raise UsageError(f"{plan.out}: is INPUT too; name another folder with -o")
    cohort = open_input(source, reading, note_dates, plan.out)
    if any(store.patient_folder(plan.out, name).resolve() == source.resolve() for name in cohort.patients[:1]):
        raise UsageError(f"{plan.out}: the output would be written among the notes; name another folder with -o")
    given = read_spans(spans) if spans else None
    warnings = (*cohort.warnings, *(other_patients(spans, given.groups(), cohort) if spans and given else ()))
    name = os.fsencode(source).decode(errors="backslashreplace")
    tasks = chart_tasks(cohort, given)
    return Work(plan, name, len(cohort.patients), tasks, cohort.failures, warnings, len(cohort.left_out))


def align_work(plan: Plan) -> Work:
    """`plan.out` may also be one patient's folder in OUT."""
    folders = store.patient_folders(plan.out)
    if folders == [plan.out]:
        folders = [Path(os.path.relpath(plan.out.resolve().parent)) / plan.out.resolve().name]
    return Work(replace(plan, out=folders[0].parent), None, len(folders), map(folder_task, folders))


def carry_out(
    work: Work, jobs: int = 1, scheduler: str | None = None, watch: Callable[[Outcome], None] = lambda _: None
) -> Summary:
    """`watch` is told of each patient as soon as it is finished."""
    summary = Summary(left_out=work.left_out, failures=list(work.failures))
    patients = set()
    wants_index = work.plan.report or os.access(work.plan.out / store.INDEX, os.F_OK)
    with ExitStack() as stack:
        outcomes = stack.enter_context(closing(_outcomes(work, jobs, scheduler, stack)))
        try:
            store.make_folder(work.plan.out)
        except InputError as error:
            raise UsageError(str(error)) from None
        for outcome in outcomes:
            patients.add(outcome.patient)
            _count(summary, outcome)
            watch(outcome)
    with locked(work.plan.out, store.FAILURES):
        record_failures(work.plan.out, work.source, patients, summary.failures)
        if work.plan.report:
            _write_index(work)
    summary.lacks_index = wants_index and summary.done > 0 and not (work.plan.out / store.INDEX).exists()
    return summary


def _outcomes(work: Work, jobs: int, scheduler: str | None, stack: ExitStack) -> Generator[Outcome]:
    plan = work.plan
    if scheduler is None:
        return on_cores(plan, work.tasks, min(jobs, work.count))
    from clinseq.pipeline.batch.cluster import connect, on_cluster

    # A worker has a working directory of its own.
    models, draw = (path and path.absolute() for path in (plan.models, plan.draw))
    plan = replace(plan, out=plan.out.absolute(), models=models, draw=draw)
    return on_cluster(plan, work.tasks, stack.enter_context(connect(scheduler)))


def _count(summary: Summary, outcome: Outcome) -> None:
    summary.failures += outcome.failures
    summary.left_out += outcome.left_out
    if outcome.failed:
        summary.failed += 1
    else:
        summary.done += 1
        summary.unchanged += not outcome.changed
        summary.notes += outcome.notes


def _write_index(work: Work) -> None:
    from clinseq.pipeline.outputs.index import write_index

    if 0 < sum(1 for _ in work.plan.out.glob(f"*/{store.MANIFEST}")) <= work.count + _MOST_OTHERS_TO_INDEX:
        write_index(work.plan.out)
