"""`clinseq inspect`: what a run would read."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from clinseq.cli.options import input_options, reading_of

if TYPE_CHECKING:
    from clinseq.pipeline.batch.inspection import Inspection


@click.command()
@input_options
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each patient.")
def inspect(as_json: bool, **options: Any) -> None:
    """Show what would be read from INPUT, and what would not.

    Lists each patient's notes with their dates, and all that is left out, with the reason. Writes nothing.
    """
    import msgspec

    from clinseq.pipeline.batch.inspection import Inspection, inspect_chart
    from clinseq.pipeline.outputs.terminal import counted, inert
    from clinseq.pipeline.sources.inputs import open_input

    cohort = open_input(options["source"], reading_of(options), options["note_dates"])
    whole = Inspection(left_out=cohort.left_out, warnings=cohort.warnings, failures=cohort.failures)
    patients = (inspect_chart(chart, options["date_order"]) for chart in cohort.charts)
    totals: Counter[str] = Counter()
    if not as_json:
        click.echo(inert(f"{options['source']}: {cohort.description}"))
    for seen in chain([whole] if whole != Inspection() else [], patients):
        for line in [msgspec.json.encode(seen).decode()] if as_json else _lines(seen):
            click.echo(line)
        about = f"{seen.patient}: " if seen.patient else ""
        for warning in seen.warnings:
            click.echo(inert(f"warning: {about}{warning}"), err=True)
        for failure in seen.failures:
            click.echo(inert(f"failed: {failure.message}"), err=True)
        undated = sum(note.date is None for note in seen.notes)
        totals.update(notes=len(seen.notes), undated=undated, left_out=len(seen.left_out), failed=len(seen.failures))
    if not as_json:
        click.echo(
            f"\n{counted(len(cohort.patients), 'patient')}, {counted(totals['notes'], 'note')} "
            f"({totals['undated']} undated), {totals['left_out']} left out, {totals['failed']} failed"
        )
    sys.exit(1 if totals["failed"] else 0)


def _lines(seen: "Inspection") -> Iterator[str]:
    from clinseq.pipeline.outputs.terminal import counted, inert

    if seen.patient:
        yield ""
        born = f", born {seen.birth_date}" if seen.birth_date else ""
        yield inert(f"{seen.patient}: {counted(len(seen.notes), 'note')}{born}, dates read as {seen.date_order}")
    for note in seen.notes:
        yield f"  {note.date or 'no date':10}  {note.date_source or '':9}  {note.kind:9}  {inert(note.id)}"
    for item in seen.left_out:
        yield f"  left out: {inert(item.name)}: {item.reason}"
