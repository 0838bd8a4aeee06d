"""The trained models: the shipped ones, or those of a folder that `clinseq train` wrote."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.jsonl import read_bytes, read_jsonl
from clinseq.pipeline.lexicons import CONFIGS
from clinseq.pipeline.model_card import CARD_FILE, MODEL_FORMAT, ModelCard
from clinseq.pipeline.settings import MentionSettings, Settings

if TYPE_CHECKING:
    from clinseq.pipeline.events.tagger import Tagger
    from clinseq.pipeline.maxent import Maxent
    from clinseq.pipeline.vocabulary.terms import Vocabulary

SHIPPED = CONFIGS / "models"
SHIPPED_TAGGER = "clinseq"
CLASSIFIERS = ("attributes", "mention_dates", "likeness", "coreference", "gathering", "event_dates", "order")


@dataclass(frozen=True, eq=False)
class Models:
    vocabulary: "Vocabulary"
    tagger: "Tagger"
    attributes: "Maxent"
    mention_dates: "Maxent"
    likeness: "Maxent"
    coreference: "Maxent"
    gathering: "Maxent"
    event_dates: "Maxent"
    order: "Maxent"


def read_card(folder: Path) -> ModelCard:
    cards = read_jsonl(folder / CARD_FILE, ModelCard) if (folder / CARD_FILE).is_file() else []
    if len(cards) != 1:
        raise UsageError(f"{folder}: not a folder that clinseq train wrote (it needs a {CARD_FILE} of one line)")
    if cards[0].format > MODEL_FORMAT:
        raise UsageError(f"{folder}: these models are from a newer clinseq")
    return cards[0]


def load_models(folder: Path | None, settings: Settings) -> Models:
    """What the folder lacks is taken from the shipped models."""
    return _read_once(folder or SHIPPED, settings.mentions)


def read_models(folder: Path, settings: MentionSettings) -> Models:
    # Imported here, so that a rerun can compare digests without loading numpy.
    from clinseq.pipeline.events.crf import CrfTagger, CrfWeights
    from clinseq.pipeline.maxent import Maxent
    from clinseq.pipeline.vocabulary.terms import load_vocabulary

    trained = read_card(folder).models

    def path(name: str) -> Path:
        return (folder if name in trained else SHIPPED) / f"{name}.npz"

    vocabulary = load_vocabulary(tuple(map(Path, settings.term_tables)))
    if "tagger" in trained and trained["tagger"].method != SHIPPED_TAGGER:
        from clinseq.pipeline.tempeval.tagger import load_paper_tagger

        tagger: Tagger | None = load_paper_tagger(folder)
        if tagger is None:
            raise UsageError(f"{folder}: its card names a tagger that is not there")
    else:
        tagger = CrfTagger(CrfWeights.load(path("tagger")), vocabulary, settings.eagerness)
    return Models(vocabulary, tagger, *(Maxent.load(path(name)) for name in CLASSIFIERS))


_read_once = cache(read_models)


@cache
def model_digest(folder: Path | None) -> str:
    """A hash of all the data that a result depends on, besides the notes and the settings."""
    if folder:
        read_card(folder)
    digest = hashlib.sha256()
    for place in (CONFIGS / "lexicons", CONFIGS / "vocabulary", SHIPPED, *([folder] if folder else [])):
        for path in sorted(path for path in place.iterdir() if path.is_file()):
            digest.update(path.name.encode() + read_bytes(path))
    return digest.hexdigest()
