"""`clinseq run`: from notes to timelines."""

from typing import Any

import click

from clinseq.cli.options import align_options, batch_options, extract_options, plan_of, reading_of


@click.command()
@extract_options
@click.option("--no-report", is_flag=True, help="Write no pages.")
@align_options
@batch_options
def run(no_report: bool, **options: Any) -> None:
    """Make a timeline for each patient in INPUT.

    INPUT is a folder of one patient's .txt notes, a folder of such folders, a table with a note in each row, or
    FHIR. A rerun redoes only what has changed.
    """
    from clinseq.cli.progress import run_aloud
    from clinseq.pipeline.batch.runs import input_work

    plan = plan_of(options, report=not no_report)
    work = input_work(plan, options["source"], reading_of(options), options["note_dates"], options["spans"])
    run_aloud(work, options["jobs"], options["scheduler"])
