"""What a folder of models says of itself."""

from msgspec import Struct

CARD_FILE = "card.jsonl"
# Weights mean something only with the features that they were trained on, so a change of features raises this.
MODEL_FORMAT = 1


class Source(Struct, frozen=True):
    name: str
    format: str
    licence: str
    patients: int
    mentions: int


class TrainedModel(Struct, frozen=True):
    method: str
    seed: int
    sources: tuple[Source, ...]


class ModelCard(Struct, frozen=True):
    format: int
    version: str
    models: dict[str, TrainedModel]
    scored_on: str = ""
    scores: dict[str, float | None] = {}
