"""The shipped models on MACCROBAT's test split, and negation on NegEx's sentences, cross-validated.

DATA holds maccrobat/ and negex/. Each fold's attribute model also learns from CORPUS, as the shipped one does.
"""

from dataclasses import replace
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from clinseq.pipeline.align import score
from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.evaluation.extraction import score_extraction
from clinseq.pipeline.evaluation.pairs import score_pairs
from clinseq.pipeline.evaluation.patients import stage_figures
from clinseq.pipeline.evaluation.tally import Figures, Tally
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.extract import extract
from clinseq.pipeline.models import Models, load_models
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.training import mentions
from clinseq.pipeline.training.fitting import fit
from clinseq.pipeline.training.lessons import prepare

SETTINGS = load_settings()
FOLDS = 5


def maccrobat(documents: list[GoldPatient], models: Models) -> dict[str, Figures]:
    """Spans from raw text. Order from gold spans, all kept, since the links join negated and routine mentions too."""
    tally = Tally()
    for gold in documents:
        score_extraction(gold, extract(gold.unlabelled(), models, SETTINGS), tally)
        spans = [GivenSpan(gold.id, m.note, m.start, m.end, excluded=None) for m in gold.mentions]
        extraction = extract(gold.unlabelled(), models, SETTINGS, spans=spans)
        scored = score(extraction, models, SETTINGS)
        score_pairs(gold, extraction.mentions, scored.sequences, scored.pairs, tally)
    return stage_figures(tally)


def negation_f1(sentences: list[GoldPatient], others: list[GoldPatient], models: Models) -> float | None:
    """Rows that share a sentence share a fold."""
    distinct = sorted({" ".join(gold.notes[0].text.lower().split()) for gold in sentences})
    fold_of = {text: number % FOLDS for number, text in enumerate(distinct)}
    folds = [fold_of[" ".join(gold.notes[0].text.lower().split())] for gold in sentences]
    own, always = (
        [mentions.attribute_examples(prepare(gold, models.vocabulary), ()) for gold in golds]
        for golds in (sentences, others)
    )
    tally = Tally()
    for fold in range(FOLDS):
        taught = always + [examples for examples, its in zip(own, folds, strict=True) if its != fold]
        if choices := mentions.choices(
            [example for examples in taught for example in examples], mentions.ATTRIBUTE_HEADS
        ):
            fitted = replace(models, attributes=fit(choices, mentions.ATTRIBUTE_SCHEDULE, 0))
            for gold in (gold for gold, its in zip(sentences, folds, strict=True) if its == fold):
                spans = [GivenSpan(gold.id, m.note, m.start, m.end) for m in gold.mentions]
                score_extraction(gold, extract(gold.unlabelled(), fitted, SETTINGS, spans=spans), tally)
    return stage_figures(tally)["attributes"]["negation_f1"]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("corpus", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(data: Path, corpus: tuple[Path, ...]) -> None:
    models = load_models(None, SETTINGS)
    with threadpool_limits(1):
        stages = maccrobat(read_corpus(data / "maccrobat" / "test").patients, models)
        print("MACCROBAT spans:", stages["mentions"])
        print("MACCROBAT BEFORE and AFTER links:", {name: value for name, value in stages["order"].items() if value})
        others = [gold for path in (*corpus, data / "maccrobat" / "train") for gold in read_corpus(path).patients]
        print("NegEx negation F1:", negation_f1(read_corpus(data / "negex").patients, others, models))


if __name__ == "__main__":
    main()
