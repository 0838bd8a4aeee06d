"""From labelled corpora to a folder of models with its card."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import cast

from msgspec.structs import replace
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from clinseq.pipeline.corpora.corpus import Corpus
from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.errors import InputError, UsageError
from clinseq.pipeline.evaluation.patients import gold_patients, pooled, stage_figures
from clinseq.pipeline.evaluation.trial import trial
from clinseq.pipeline.jsonl import write_atomically, write_jsonl
from clinseq.pipeline.model_card import CARD_FILE, MODEL_FORMAT, ModelCard, Source, TrainedModel, readable_card
from clinseq.pipeline.models import SHIPPED_TAGGER, load_models, read_card, read_models
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.store import make_folder
from clinseq.pipeline.tempeval.tagger import System
from clinseq.pipeline.tempeval.training import train_paper_tagger
from clinseq.pipeline.training.plan import Training
from clinseq.pipeline.vocabulary.terms import load_vocabulary

NEEDS = {
    "tagger": "notes in which every mention is marked",
    "attributes": "mentions with their polarity, modality, experiencer or doc_time",
    "mention_dates": "events with dates",
    "likeness": "events that go by several names",
    "coreference": "events with several mentions",
    "gathering": "events that go by several names",
    "event_dates": "events with dates",
    "order": "ranked events, or links between mentions",
}


@dataclass(frozen=True)
class Request:
    wanted: Collection[str]
    tagger: str = SHIPPED_TAGGER
    seed: int = 0
    jobs: int = 1


def _teaches(name: str, patient: GoldPatient) -> bool:
    if name == "tagger":
        return patient.exhaustive
    if name in ("mention_dates", "event_dates"):
        return patient.dated
    return name == "attributes" or bool(patient.events or patient.links)


def _sources(name: str, corpora: Sequence[Corpus]) -> tuple[Source, ...]:
    used = ((corpus, [patient for patient in corpus.patients if _teaches(name, patient)]) for corpus in corpora)
    return tuple(
        Source(corpus.name, corpus.format, corpus.licence or "not stated", len(own), sum(len(p.mentions) for p in own))
        for corpus, own in used
        if own
    )


def train_folder(
    corpora: Sequence[Corpus], held_out: Corpus | None, folder: Path, request: Request, settings: Settings
) -> ModelCard:
    """Models that the folder already holds, and that are not trained again, stay."""
    patients = [patient for corpus in corpora for patient in corpus.patients]
    seen = {note.text for patient in patients for note in patient.notes}
    for patient in held_out.patients if held_out else ():
        if all(note.text in seen for note in patient.notes):
            raise UsageError(f"patient {patient.id} of --dev is also among the training patients")
    earlier = read_card(folder).models if (folder / CARD_FILE).exists() else {}
    make_folder(folder)
    methods = dict.fromkeys(request.wanted, "maxent") | {"tagger": request.tagger, "likeness": "embedding"}
    wanted = [name for name in request.wanted if name != "tagger" or request.tagger == SHIPPED_TAGGER]
    vocabulary = load_vocabulary(tuple(map(Path, settings.mentions.term_tables)))
    with threadpool_limits(1):
        training = Training(
            wanted,
            vocabulary,
            settings,
            lambda: load_models(folder if earlier else None, settings),
            request.seed,
            request.jobs,
        )
        models = training.run(patients) if wanted else {}
        trained = list(models)
        if len(wanted) < len(request.wanted) and (taught := [patient for patient in patients if patient.exhaustive]):
            train_paper_tagger(cast(System, request.tagger), taught, folder, request.seed)
            trained.append("tagger")
    if not trained:
        raise InputError(
            "; ".join(f"{name} needs {NEEDS[name]}" for name in request.wanted) + ", and the data has none"
        )
    for name, model in models.items():
        model.save(folder / f"{name}.npz")
    entries = earlier | {name: TrainedModel(methods[name], request.seed, _sources(name, corpora)) for name in trained}
    card = ModelCard(MODEL_FORMAT, version("clinseq"), {name: entries[name] for name in NEEDS if name in entries})
    _write_card(folder, card)
    if held_out:
        loaded = read_models(folder, settings.mentions)
        stages = stage_figures(
            pooled(trial(p, loaded, settings) for p in tqdm(gold_patients(held_out), "scoring", unit="patient"))
        )
        scores = {
            f"{stage}.{name}": value for stage, of in stages.items() for name, value in of.items() if value is not None
        }
        card = replace(card, scored_on=f"{held_out.name} ({len(held_out.patients)} patients)", scores=scores)
        _write_card(folder, card)
    return card


def _write_card(folder: Path, card: ModelCard) -> None:
    write_jsonl(folder / CARD_FILE, [card])
    write_atomically(folder / "MODEL_CARD.md", readable_card(card).encode())
