"""`clinseq correct`: apply a reviewer's corrections."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clinseq.cli.options import FILE, FOLDER

if TYPE_CHECKING:
    from clinseq.pipeline.batch.stages import Outcome


@click.command()
@click.argument("out", type=FOLDER)
@click.argument("file", type=FILE)
@click.option("--models", type=FOLDER, help="The models that OUT was made with, if not the shipped ones.")
@click.option("--config", type=FILE, help="The settings that OUT was made with, if they list term tables.")
def correct(out: Path, file: Path, models: Path | None, config: Path | None) -> None:
    """Apply the corrections saved from a timeline's page.

    Those in FILE are added to OUT/PATIENT/corrections.jsonl, and their patients are aligned again. Every later run
    applies them too.
    """
    from clinseq.pipeline.batch.runs import carry_out
    from clinseq.pipeline.corrections.intake import check_file, keep
    from clinseq.pipeline.outputs.index import write_index
    from clinseq.pipeline.outputs.terminal import counted, inert
    from clinseq.pipeline.settings import load_settings
    from clinseq.pipeline.store import INDEX, PAGE

    intakes = check_file(out, file, load_settings(config), models)
    cohort = intakes[0].work.plan.out
    had_index, failed = (cohort / INDEX).exists(), False
    for intake in intakes:
        keep(intake)
        summary = carry_out(intake.work, watch=_tell)
        result = "but the timeline could not be made" if summary.failed else f"see {intake.folder / PAGE}"
        click.echo(inert(f"{intake.patient}: {counted(len(intake.corrections), 'correction')} stored; {result}"))
        failed |= summary.failed > 0
    # A run of one patient removes a large cohort's index, but a reviewer is about to go back to it.
    if had_index and not (cohort / INDEX).exists():
        write_index(cohort)
    if failed:
        sys.exit(1)


def _tell(outcome: "Outcome") -> None:
    from clinseq.pipeline.outputs.terminal import inert

    for warning in outcome.warnings:
        click.echo(inert(f"warning: {outcome.patient}: {warning}"), err=True)
    for failure in outcome.failures:
        click.echo(inert(f"failed: {failure.message}"), err=True)
