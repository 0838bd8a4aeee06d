"""`clinseq evaluate`: score an output folder against gold."""

import json
from pathlib import Path

import click

from clinseq.cli.options import FOLDER

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("gold", type=_EXISTING)
@click.argument("out", type=FOLDER)
@click.option("--json", "as_json", is_flag=True, help="Print one object, with the timeline's figures at its top level.")
@click.option("--errors", is_flag=True, help="List the errors in place of the figures, one JSON line each.")
def evaluate(gold: Path, out: Path, as_json: bool, errors: bool) -> None:
    """Score OUT against the labelled patients in GOLD.

    There are figures for each stage, and for the timeline.
    """
    import msgspec

    from clinseq.pipeline import store
    from clinseq.pipeline.corpora.corpus import read_corpus
    from clinseq.pipeline.errors import UsageError
    from clinseq.pipeline.evaluation.patients import gold_patients, pooled, score_folder, stage_figures
    from clinseq.pipeline.evaluation.tables import figure_tables

    corpus = read_corpus(gold)
    patients = gold_patients(corpus)
    folders = {patient.id: store.patient_folder(out, patient.id) for patient in patients}
    if not any(folder.is_dir() for folder in folders.values()):
        raise UsageError(f"{out}: holds none of the patients of {gold}")
    missing = [folder for folder in folders.values() if not (folder / store.TIMELINE).exists()]
    for warning in (*corpus.warnings, *(f"{folder}: no timeline, so it is scored as empty" for folder in missing)):
        click.echo(f"warning: {warning}", err=True)
    tallies = {patient.id: score_folder(patient, folders[patient.id]) for patient in patients}
    total, each = stage_figures(pooled(tallies.values())), {name: stage_figures(t) for name, t in tallies.items()}
    if errors:
        for patient in patients:
            texts = {note.id: note.text for note in patient.notes}
            for fault in tallies[patient.id].faults:
                words = texts.get(fault.note, "")[fault.start : fault.end]
                click.echo(json.dumps({"patient": patient.id, **msgspec.structs.asdict(fault), "text": words}))
    elif as_json:
        by_patient = {name: {**stages.pop("timeline"), "stages": stages} for name, stages in each.items()}
        click.echo(json.dumps({**total.pop("timeline"), "stages": total, "patients": by_patient}))
    else:
        click.echo(figure_tables(total, each))
