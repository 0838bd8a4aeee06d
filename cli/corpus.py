"""`clinseq corpus`: check and unpack labelled patients."""

from pathlib import Path

import click

from clinseq.cli.options import FOLDER, NEW_FOLDER


@click.group()
def corpus() -> None:
    """Check and unpack labelled patients.

    corpus/GUIDE.md in the repository describes the inline labels.
    """


@corpus.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
def check(folders: tuple[Path, ...]) -> None:
    """Report broken marks, and orders that contradict dates."""
    from clinseq.pipeline.corpora.inline import read_inline
    from clinseq.pipeline.errors import InputError, UsageError

    patients = sorted({path.parent for folder in folders for path in folder.rglob("*.note")})
    if not patients:
        raise UsageError(f"{folders[0]}: no .note files in or below it")
    faults = []
    for folder in patients:
        try:
            patient = read_inline(folder)
        except InputError as error:
            faults.append(str(error))
            continue
        words = sum(len(note.text.split()) for note in patient.notes)
        click.echo(
            f"{folder}: {len(patient.notes)} notes, {words} words, "
            f"{len(patient.mentions)} mentions, {len(patient.events)} events"
        )
    if faults:
        raise InputError("\n".join(faults))


@corpus.command()
@click.argument("labelled", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", required=True, type=NEW_FOLDER, help="Where to write.")
def unpack(labelled: Path, out: Path) -> None:
    """Write labelled patients as plain notes with gold.jsonl.

    `run` and `evaluate` take these folders.
    """
    from clinseq.pipeline.corpora.corpus import read_corpus
    from clinseq.pipeline.corpora.gold import write_gold
    from clinseq.pipeline.store import patient_folder

    read = read_corpus(labelled)
    for warning in read.warnings:
        click.echo(f"warning: {warning}", err=True)
    for patient in read.patients:
        write_gold(patient, patient_folder(out, patient.id))
    click.echo(f"{len(read.patients)} patients written to {out}")
