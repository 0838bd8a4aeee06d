"""Whether a mention happened to this patient, and when as its note sees it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, get_args

import numpy as np
from msgspec import Struct

from clinseq.pipeline.events.context import Context
from clinseq.pipeline.maxent import Maxent, softmax
from clinseq.pipeline.records import DocTime, Exclusion, Experiencer, Modality, Polarity
from clinseq.pipeline.settings import MentionSettings

STATUSES = ("fact", "hedged", *get_args(Exclusion))
HEADS: dict[str, tuple[Any, ...]] = {
    "status": STATUSES,
    "polarity": get_args(Polarity),
    "modality": get_args(Modality),
    "experiencer": get_args(Experiencer),
    "doc_time": get_args(DocTime),
}
_CUES_OF_STATUS = {
    "hedged": {"doubt"},
    "negated": {"denial", "denied", "refusal"},
    "other_person": {"relative"},
    "planned": {"intention"},
    "hypothetical": {"condition"},
    "generic": {"generality"},
    "allergy": {"allergy"},
    "routine": {"normality"},
}
_SECTIONS_OF_STATUS = {
    "hedged": {"differential"},
    "other_person": {"family"},
    "planned": {"plan", "assessment_plan", "follow_up"},
    "hypothetical": {"instructions"},
    "generic": {"consent"},
    "allergy": {"allergies"},
    "routine": {"vitals", "examination", "results"},
}


class Attributes(Struct, frozen=True):
    polarity: Polarity
    modality: Modality
    experiencer: Experiencer
    doc_time: DocTime
    excluded: Exclusion | None
    cue: str | None
    presence: float


def classify(contexts: Sequence[Context], model: Maxent, settings: MentionSettings) -> list[Attributes]:
    scores = model.scores(model.weigh_written([context.features for context in contexts]))
    bounds = np.cumsum([len(outcomes) for outcomes in HEADS.values()])[:-1]
    status, polarity, modality, experiencer, doc_time = np.split(scores, bounds, axis=1)
    shares = softmax(status)
    presence = shares[:, :2].sum(axis=1)
    # A plan or a denial shown as a fact misleads; a normal finding only takes up a line.
    harm = shares[:, 2:-1].sum(axis=1) * settings.caution + shares[:, -1] * settings.routine_caution
    chosen = np.where(presence >= harm, shares[:, :2].argmax(axis=1), 2 + shares[:, 2:].argmax(axis=1))
    doc_time[chosen < 2, HEADS["doc_time"].index("after")] = -np.inf
    columns = [column.argmax(axis=1).tolist() for column in (polarity, modality, experiencer, doc_time)]
    return [
        _attributes(context, STATUSES[number], choices, round(min(share, 1), 3))
        for context, number, share, choices in zip(
            contexts, chosen.tolist(), presence.tolist(), zip(*columns, strict=True), strict=True
        )
    ]


def _attributes(context: Context, status: str, choices: tuple[int, ...], presence: float) -> Attributes:
    return Attributes(*_agreeing(status, choices), None if status == "fact" else _cue(context, status), presence)


@cache
def _agreeing(
    status: Any, choices: tuple[int, ...]
) -> tuple[Polarity, Modality, Experiencer, DocTime, Exclusion | None]:
    """The status decides; the other heads fill in what it leaves open, such as a relative's denial."""
    polarity, modality, experiencer, doc_time = (
        outcomes[choice] for outcomes, choice in zip(list(HEADS.values())[1:], choices, strict=True)
    )
    if status in ("fact", "hedged", "planned", "routine"):
        polarity, modality = "positive", "actual"
    return (
        "negative" if status == "negated" else polarity,
        status if status in HEADS["modality"] else "actual" if status == "negated" else modality,
        "other" if status == "other_person" else experiencer if status == "generic" else "patient",
        "after" if status == "planned" else doc_time,
        None if status in ("fact", "hedged") else status,
    )


def _cue(context: Context, status: str) -> str | None:
    """The nearest words that speak for the status, or else the section that does."""
    cues = [cue for cue in context.cues if not _CUES_OF_STATUS[status].isdisjoint(cue.kinds)]
    if cues:
        # Cues mostly stand before what they govern.
        return min(cues, key=lambda cue: max(context.first - cue.last, 3 * (cue.first - context.last) + 1)).phrase
    section = context.wording.sentence.section
    return f"section: {section}" if section in _SECTIONS_OF_STATUS.get(status, ()) else None
