"""`clinseq extract`: the first half of `run`."""

from typing import Any

import click

from clinseq.cli.options import batch_options, extract_options, plan_of, reading_of


@click.command()
@extract_options
@batch_options
def extract(**options: Any) -> None:
    """Find the mentions and times in each note of INPUT.

    This is the first half of `clinseq run`; `clinseq align` is the second.
    """
    from clinseq.cli.progress import run_aloud
    from clinseq.pipeline.batch.runs import input_work

    plan = plan_of(options, align=False)
    work = input_work(plan, options["source"], reading_of(options), options["note_dates"], options["spans"])
    run_aloud(work, options["jobs"], options["scheduler"])
