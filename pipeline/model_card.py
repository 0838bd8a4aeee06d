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
    scores: dict[str, float] = {}


def readable_card(card: ModelCard) -> str:
    lines = [
        "# Model card",
        "",
        f"Trained by clinseq {card.version}. A model that is not listed here is taken from the shipped ones.",
        "The weights hold words of the training notes: guard this folder as you guard those notes.",
        "",
        "| model | method | seed | data | format | licence | patients or documents | mentions |",
        "|---|---|---|---|---|---|---|---|",
    ]
    lines += [
        f"| {name} | {model.method} | {model.seed} | {s.name} | {s.format} | {s.licence} | "
        f"{s.patients} | {s.mentions} |"
        for name, model in card.models.items()
        for s in model.sources
    ]
    lines += ["", "## Scores", ""]
    if card.scores:
        lines += [
            f"From raw text, on {card.scored_on}, which training did not see.",
            "",
            "| figure | value |",
            "|---|---|",
        ]
        lines += [f"| {name} | {value:.3f} |" for name, value in card.scores.items()]
    else:
        lines.append("None: no held-out patients were given with `--dev`.")
    return "\n".join(lines) + "\n"
