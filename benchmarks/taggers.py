"""The Clinical TempEval paper's two tables, for E3C and for our corpus: python benchmarks/taggers.py DATA

DATA holds e3c/train and e3c/test. Every system is trained on a train split, stored, loaded again and scored on a
test split. docs/taggers.md explains the columns.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from clinseq.pipeline.corpora.corpus import read_corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.events.crf import CrfTagger
from clinseq.pipeline.records import Modality
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.tempeval.measuring import ModalityScores, score_modality, score_spans
from clinseq.pipeline.tempeval.scoring import Counts, macro_f1
from clinseq.pipeline.tempeval.tagger import PaperTagger, System, load_paper_tagger
from clinseq.pipeline.tempeval.training import fit_paper_tagger
from clinseq.pipeline.training.lessons import prepare
from clinseq.pipeline.training.tagging import fit_crf, weights_of
from clinseq.pipeline.vocabulary.terms import load_vocabulary

# A row's name, its system, whether its features are extended, and the paper's span F1 and modality macro F1.
ROWS: list[tuple[str, System, bool, str, str]] = [
    ("HMM", "hmm", False, "0.743", "0.383"),
    ("HMM, hill climbing", "climbing", False, "0.907", "0.405"),
    ("HMM, evolution", "evolution", False, "0.928", "0.443"),
    ("CRF, the paper's features", "crf", False, "0.981", "0.532"),
    ("CRF, extended features", "crf", True, "-", "-"),
]
PAPER = "paper, on closed THYME"
DIFFERENCES = """\
The paper's figures are on THYME, a closed corpus, and do not compare with these. Its chunk feature reads as the
event's own B/I/O label, which would leak the answer; ours is syntactic. A span counts here only if both its offsets
are right. Our corpus is model-written and model-labelled, so its scores are optimistic."""


def stored(tagger: PaperTagger) -> PaperTagger:
    with tempfile.TemporaryDirectory() as folder:
        tagger.save(Path(folder))
        loaded = load_paper_tagger(Path(folder))
    assert loaded
    return loaded


def shipped_features(patients: Sequence[GoldPatient]) -> CrfTagger:
    """The shipped tagger's features and settings, trained on these patients alone."""
    vocabulary = load_vocabulary()
    typed = [replace(p, mentions=[replace(m, type=m.type or "problem") for m in p.mentions]) for p in patients]
    weights = weights_of(fit_crf([prepare(patient, vocabulary) for patient in typed], vocabulary))
    return CrfTagger(weights, vocabulary, load_settings(None).mentions.eagerness)


def span_cells(counts: Counts, seconds: float) -> list[str]:
    return [f"{counts.precision:.3f}", f"{counts.recall:.3f}", f"{counts.f1:.3f}", f"{seconds:.0f}"]


def modality_cells(scores: ModalityScores) -> list[str]:
    by_class = [f"{scores.given[name].f1:.3f}" if name in scores.given else "-" for name in get_args(Modality)]
    return [*by_class, f"{macro_f1(scores.given):.3f}", f"{scores.official.f1:.3f}"]


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    print("", *(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows]), sep="\n", flush=True)


def compare(train_folder: Path, test_folder: Path, seed: int) -> None:
    train, test = read_corpus(train_folder), read_corpus(test_folder)
    spans, modalities = [], []
    for name, system, extended, paper_spans, paper_modality in tqdm(ROWS, desc=train.name):
        started = time.process_time()
        tagger = stored(fit_paper_tagger(system, train.patients, seed, extended))
        seconds = time.process_time() - started
        spans.append([name, *span_cells(score_spans(tagger, test.patients), seconds), paper_spans])
        modalities.append([name, *modality_cells(score_modality(tagger, test.patients)), paper_modality])
        tqdm.write(f"{name}: span F1 {spans[-1][3]}, modality macro F1 {modalities[-1][5]}", sys.stderr)
    started = time.process_time()
    shipped = shipped_features(train.patients)
    seconds = time.process_time() - started
    spans.append(["CRF, the shipped tagger's features", *span_cells(score_spans(shipped, test.patients), seconds), "-"])
    for corpus in (train, test):
        labels = [mention.modality for patient in corpus.patients for mention in patient.mentions]
        shares = ", ".join(f"{labels.count(name)} {name}" for name in get_args(Modality))
        print(f"\n{corpus.name}: {len(corpus.patients)} patients, {len(labels)} mentions ({shares})")
    print_table(["spans", "precision", "recall", "F1", "training, CPU s", PAPER], spans)
    print_table(["modality", *get_args(Modality), "macro F1", "official F1", PAPER], modalities)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[1] / "corpus")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="of our corpus, to score on")
    parser.add_argument("--only", choices=["e3c", "corpus"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        with threadpool_limits(1):
            if options.only != "corpus":
                compare(options.data / "e3c" / "train", options.data / "e3c" / "test", options.seed)
            if options.only != "e3c":
                compare(options.corpus / "train", options.corpus / options.split, options.seed)
    except InputError as error:
        parser.error(str(error))
    print(f"\n{DIFFERENCES}")


if __name__ == "__main__":
    main()
