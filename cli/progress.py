"""What `run`, `extract` and `align` print: progress and warnings as they go, and a summary."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from clinseq.pipeline.batch.runs import Summary, Work, carry_out
from clinseq.pipeline.batch.stages import Outcome
from clinseq.pipeline.outputs.terminal import counted, inert
from clinseq.pipeline.sources.charts import Failure
from clinseq.pipeline.store import FAILURES, MANIFEST

_WARNINGS_SHOWN = 5
_FAILURES_SHOWN = 20
_INTERRUPTED = 130


def run_aloud(work: Work, jobs: int, scheduler: str | None) -> None:
    """Exits with 1 if anything failed."""
    for line in [*(f"warning: {warning}" for warning in work.warnings), *_failure_lines(work.failures)]:
        click.echo(inert(line), err=True)
    try:
        with _watching(work.count) as watch:
            summary = carry_out(work, jobs, scheduler, watch)
    except KeyboardInterrupt:
        click.echo("Interrupted. The same command goes on from here.", err=True)
        sys.exit(_INTERRUPTED)
    click.echo(inert(_totals(summary, work)))
    if summary.lacks_index:
        click.echo(inert(f"`clinseq report {work.plan.out}` brings the pages and their index up to date."), err=True)
    if summary.failures:
        sys.exit(1)


@contextmanager
def _watching(count: int) -> Iterator[Callable[[Outcome], None]]:
    """A bar is drawn only on a terminal, and only for several patients."""
    if count == 1 or not sys.stderr.isatty():
        yield lambda outcome: click.echo(_remarks(outcome), err=True, nl=False)
        return
    from tqdm import tqdm

    with tqdm(total=count, unit="patient", leave=False) as bar:

        def watch(outcome: Outcome) -> None:
            if remarks := _remarks(outcome):
                bar.write(remarks, file=sys.stderr, end="")
            bar.update()

        yield watch


def _failure_lines(failures: Sequence[Failure]) -> list[str]:
    lines = [f"failed: {failure.message}" for failure in failures[:_FAILURES_SHOWN]]
    return lines + [f"failed: {len(failures) - len(lines)} more, listed in {FAILURES}"] * (len(failures) > len(lines))


def _remarks(outcome: Outcome) -> str:
    failed = tuple(f"{failure.note}: missing" for failure in outcome.failures)
    warnings = [warning for warning in outcome.warnings if not warning.startswith(failed)]
    if len(warnings) > _WARNINGS_SHOWN + 1:
        warnings[_WARNINGS_SHOWN:] = [f"{len(warnings) - _WARNINGS_SHOWN} more, listed in its {MANIFEST}"]
    lines = [*(f"warning: {outcome.patient}: {warning}" for warning in warnings), *_failure_lines(outcome.failures)]
    return "".join(f"{inert(line)}\n" for line in lines)


def _totals(summary: Summary, work: Work) -> str:
    out = work.plan.out
    notes = f" with {counted(summary.notes, 'note')}" if work.source else ""
    unchanged = f" ({summary.unchanged} unchanged)" if summary.unchanged else ""
    sentences = [f"{counted(summary.done, 'patient')}{notes} in {out}{unchanged}."]
    if summary.left_out:
        sentences.append(f"Left out: {summary.left_out}, which `clinseq inspect` lists.")
    if summary.failures:
        counts = {
            "patient": summary.failed,
            "note": sum(failure.note is not None for failure in summary.failures),
            "record": sum(failure.patient is None for failure in summary.failures),
        }
        failed = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        sentences.append(f"Failed: {failed}; see {out / FAILURES}.")
    return " ".join(sentences)
