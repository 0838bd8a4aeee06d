"""Every stage's figures for each labelled set: from raw text, from gold spans, and for a string-merging baseline."""

from pathlib import Path

import click
import pandas as pd
from threadpoolctl import threadpool_limits

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.evaluation.patients import gold_patients, pooled, stage_figures
from clinseq.pipeline.evaluation.tally import Tally
from clinseq.pipeline.evaluation.timeline import Listed, score_timeline
from clinseq.pipeline.evaluation.trial import event_spans, trial
from clinseq.pipeline.extract import extract
from clinseq.pipeline.models import Models, load_models
from clinseq.pipeline.records import Point, Span
from clinseq.pipeline.settings import Settings, load_settings


def string_baseline(gold: GoldPatient, models: Models, settings: Settings) -> Tally:
    """Our mentions, but equal strings are one event, dated by the first note that has it, in the order of the text."""
    extraction = extract(gold.unlabelled(), models, settings)
    days = {note.id: note.date for note in extraction.notes}
    spans: dict[str, list[Span]] = {}
    for mention in extraction.mentions:
        if not mention.excluded:
            spans.setdefault(mention.text.lower(), []).append(Span(mention.note, mention.start, mention.end))
    tally = Tally()
    score_timeline(
        gold, [Listed(rank, Point(days[own[0].note]), tuple(own)) for rank, own in enumerate(spans.values())], tally
    )
    return tally


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--models", "folder", type=click.Path(exists=True, path_type=Path))
def main(sets: tuple[Path, ...], folder: Path | None) -> None:
    settings = load_settings()
    models = load_models(folder, settings)
    for path in sets:
        patients = gold_patients(read_corpus(path))
        with threadpool_limits(1):
            runs = {
                "raw text": [trial(patient, models, settings) for patient in patients],
                "gold spans": [trial(patient, models, settings, event_spans(patient)) for patient in patients],
                "baseline": [string_baseline(patient, models, settings) for patient in patients],
            }
        columns = {
            title: {
                f"{stage}.{name}": value
                for stage, figures in stage_figures(pooled(tallies)).items()
                for name, value in figures.items()
                if title == "raw text" or stage in ("order", "pairs", "timeline")
            }
            for title, tallies in runs.items()
        }
        table = pd.DataFrame(columns, dtype=float).dropna(how="all")
        print(f"{path}: {len(patients)} patients\n{table.to_string(na_rep='-')}\n")


if __name__ == "__main__":
    main()
