"""`clinseq report`: write the pages."""

from pathlib import Path

import click


@click.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
def report(out: Path) -> None:
    """Write timeline.html for each patient in OUT, and an index.html of them all."""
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
