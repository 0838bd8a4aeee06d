"""`clinseq show`: print timelines."""

from pathlib import Path

import click

from clinseq.cli.options import FOLDER


@click.command()
@click.argument("out", type=FOLDER)
@click.argument("patient", required=False)
@click.option("--mentions", is_flag=True, help="Quote each event's mentions, with their notes and offsets.")
def show(out: Path, patient: str | None, mentions: bool) -> None:
    """Print the timeline of PATIENT, or of every patient in OUT."""
    from clinseq.pipeline import store
    from clinseq.pipeline.outputs.finished import each_patient, folder_of, gap_warnings, raise_faults
    from clinseq.pipeline.outputs.terminal import timeline_text

    def text_of(folder: Path) -> str:
        manifest = store.read_manifest(folder)
        return timeline_text(manifest.patient, store.read_timeline(folder), manifest.birth_date, mentions)

    folders = store.patient_folders(out) if patient is None else [folder_of(out, patient)]
    faults: list[str] = []
    for number, text in enumerate(each_patient(folders, text_of, faults)):
        click.echo(f"\n{text}" if number else text)
    for warning in gap_warnings(out):
        click.echo(f"warning: {warning}", err=True)
    raise_faults(faults)
