"""Training the paper's four systems."""

from collections.abc import Sequence
from pathlib import Path

from sklearn_crfsuite import CRF

from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.events.tagger import to_spans
from clinseq.pipeline.tempeval.chain import Chain, constant_chain, crf_chain, hmm_chain
from clinseq.pipeline.tempeval.features import NOT_IN_SPAN, extended_features, paper_features
from clinseq.pipeline.tempeval.hmm import count_hmm
from clinseq.pipeline.tempeval.scoring import pooled, span_counts
from clinseq.pipeline.tempeval.tagger import Features, PaperTagger, System
from clinseq.pipeline.tempeval.tasks import SPAN_LABELS, Example, Task, examples
from clinseq.pipeline.tempeval.tuning import Search, climb, evolve

_UNLABELLED: dict[Task, str] = {"modality": "actual", "type": "problem"}
_TUNERS = {"evolution": evolve, "climbing": climb}
_PAPERS_SEARCH = Search()
_L2: dict[Task, float] = {"spans": 2.0, "modality": 0.1, "type": 0.3}
_EAGERNESS = (0.0, 0.4, 0.8)
# Fewer sentences than this leave too few to hold out.
_MIN_SENTENCES = 40


def train_paper_tagger(system: System, patients: Sequence[GoldPatient], folder: Path, seed: int) -> None:
    """Writes the files that `load_paper_tagger` reads."""
    tagger = fit_paper_tagger(system, patients, seed)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror})") from None
    tagger.save(folder)


def fit_paper_tagger(
    system: System, patients: Sequence[GoldPatient], seed: int, extended: bool = True, search: Search = _PAPERS_SEARCH
) -> PaperTagger:
    """Without `extended`, the CRF has the paper's features alone. An HMM always sees one symbol a word."""
    by_task = examples(patients)
    if not any(SPAN_LABELS[1] in example.labels for example in by_task["spans"]):
        raise UsageError("a tagger learns from notes in which every mention is marked, and these corpora have none")
    features: Features = "word" if system != "crf" else "extended" if extended else "paper"
    chains = {}
    for task, taught in by_task.items():
        labels = SPAN_LABELS if task == "spans" else tuple(sorted({name for each in taught for name in each.labels}))
        if len(labels) < 2:
            chains[task] = constant_chain(labels[0] if labels else _UNLABELLED[task])
        elif features == "extended" and task == "spans":
            chains[task] = _fit_crf(task, taught, labels, extended).eager(NOT_IN_SPAN, _best_eagerness(taught))
        elif system == "crf":
            chains[task] = _fit_crf(task, taught, labels, extended)
        else:
            hmm = count_hmm(taught, labels)
            tuned = system in _TUNERS and task != "type"
            chains[task] = hmm_chain(_TUNERS[system](hmm, taught, search, seed) if tuned else hmm)
    return PaperTagger(system, features, chains)


def _fit_crf(task: Task, taught: Sequence[Example], labels: tuple[str, ...], extended: bool) -> Chain:
    describe = extended_features if extended else paper_features
    crf = CRF(algorithm="lbfgs", c1=0, c2=_L2[task], max_iterations=60, all_possible_transitions=True)
    crf.fit((describe(example.tokens) for example in taught), [example.labels for example in taught])
    return crf_chain(crf, labels)


def _best_eagerness(taught: Sequence[Example]) -> float:
    """The likeliest labels miss too many spans where labels are noisy. A third of the sentences tell by how much."""
    if len(taught) < _MIN_SENTENCES:
        return 0.0
    held_out, rest = taught[: len(taught) // 3], taught[len(taught) // 3 :]
    chain = _fit_crf("spans", rest, SPAN_LABELS, extended=True)
    described = [extended_features(example.tokens) for example in held_out]

    def f1(eagerness: float) -> float:
        decoded = zip(held_out, chain.eager(NOT_IN_SPAN, eagerness).decode(described), strict=True)
        return pooled(span_counts(to_spans(example.labels), to_spans(labels)) for example, labels in decoded).f1

    return max(_EAGERNESS, key=f1)
