"""`clinseq report`: write the pages."""

from pathlib import Path

import click

from clinseq.cli.options import FOLDER


@click.command()
@click.argument("out", type=FOLDER)
def report(out: Path) -> None:
    """Write the pages for the timelines in OUT.

    Each patient gets a timeline.html, and OUT an index.html of them all.
    """
    from clinseq.pipeline.outputs.finished import each_patient, raise_faults
    from clinseq.pipeline.outputs.index import write_index
    from clinseq.pipeline.outputs.page import write_page
    from clinseq.pipeline.store import patient_folders

    folders = patient_folders(out)
    faults: list[str] = []
    pages = list(each_patient(folders, write_page, faults))
    for path in pages if folders == [out] else [write_index(out)]:
        click.echo(path)
    raise_faults(faults)
