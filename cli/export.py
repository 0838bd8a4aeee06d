"""`clinseq export`: take timelines into other tools."""

from pathlib import Path

import click

from clinseq.cli.options import FOLDER

FORMATS = ("csv", "fhir", "omop", "brat", "anafora", "gold")


@click.command()
@click.argument("out", type=FOLDER)
@click.option("--format", type=click.Choice(FORMATS), required=True)
@click.option(
    "-o", "--output", "path", type=click.Path(path_type=Path), required=True, help="The file or folder to write."
)
@click.option("--all", "unreviewed", is_flag=True, help="For gold: take the patients that nobody has reviewed, too.")
@click.option("--force", is_flag=True, help="Write into a folder that is not empty.")
def export(out: Path, format: str, path: Path, unreviewed: bool, force: bool) -> None:
    """Write the patients in OUT in another format.

    \b
    csv      one file, a row for each event
    fhir     a folder with an R4 Bundle for each patient; to NAME.json, one Bundle
    omop     a folder with the NOTE_NLP and NOTE tables; to NAME.csv, NOTE_NLP alone
    brat     a folder of notes with standoff annotations
    anafora  a folder of notes with THYME-style XML
    gold     a folder of the reviewed patients, for `train` and `evaluate`
    """
    from clinseq.pipeline.exports.cohort import export_cohort
    from clinseq.pipeline.outputs.finished import raise_faults
    from clinseq.pipeline.outputs.terminal import counted, inert

    result = export_cohort(out, format, path, unreviewed, force)
    for warning in result.warnings:
        click.echo(inert(f"warning: {warning}"), err=True)
    click.echo(inert(f"Wrote {counted(result.patients, 'patient')} to {path}"), err=True)
    raise_faults(result.faults)
