"""The NegEx test kit (chapmanbe/negex, Apache-2.0): a table of sentences, each with one labelled concept."""

import re
from operator import contains
from pathlib import Path

from clinseq.pipeline.corpora.labels import GoldMention, GoldNote, GoldPatient, Status
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_text
from clinseq.pipeline.records import Experiencer, Modality

_NOTE = "sentence.txt"
_NEGATIONS = ("affirmed", "negated", "possible")
_HYPOTHETICAL = ("hypothetical", "not particular")
_TEMPORALITIES = ("recent", "historical", *_HYPOTHETICAL)
_EXPERIENCERS: dict[str, Experiencer] = {"patient": "patient", "family member": "other", "other": "other"}


def read_negex(path: Path) -> tuple[list[GoldPatient], list[int]]:
    """A one-note patient for each row, and the line numbers of the rows whose concept is not in their sentence."""
    patients, unplaced = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        fields = [field.strip() for field in line.split("\t")]
        if not any(fields) or fields[0].lower() == "line number":
            continue
        labels = [field.lower() for field in fields[3:]]
        if len(labels) != 3 or not all(map(contains, (_NEGATIONS, _TEMPORALITIES, _EXPERIENCERS), labels)):
            raise InputError(
                f"{path}, line {number}: expected a number, concept, sentence, negation ({', '.join(_NEGATIONS)}), "
                f"temporality ({', '.join(_TEMPORALITIES)}) and experiencer ({', '.join(_EXPERIENCERS)}), between tabs"
            )
        if found := _restore(fields[1], fields[2]):
            text, span = found
            mention = _mention(span, *labels)
            patients.append(GoldPatient(f"line{number:06}", [GoldNote(_NOTE, text)], [mention], exhaustive=False))
        else:
            unplaced.append(number)
    return patients, unplaced


def _restore(concept: str, sentence: str) -> tuple[str, tuple[int, int]] | None:
    """The kit upper-cases the concept in its sentence; the concept's own column keeps the author's spelling."""
    concept, sentence = " ".join(concept.split()), " ".join(sentence.split())
    if not concept or len(concept.upper()) != len(concept):
        return None
    shouted = re.escape(concept.upper())
    match = re.search(rf"(?<!\w){shouted}(?!\w)", sentence) or re.search(shouted, sentence)
    return (sentence.replace(concept.upper(), concept), match.span()) if match else None


def _mention(span: tuple[int, int], negation: str, temporality: str, person: str) -> GoldMention:
    """Neither "recent" nor "historical" says whether a condition is over, so there is no doc_time."""
    modality: Modality = "hedged" if negation == "possible" else "actual"
    modality = "hypothetical" if temporality in _HYPOTHETICAL else modality
    reasons: dict[Status, bool] = {
        "other_person": _EXPERIENCERS[person] == "other",
        "hypothetical": modality == "hypothetical",
        "negated": negation == "negated",
        "hedged": modality == "hedged",
    }
    return GoldMention(
        _NOTE,
        *span,
        status=next((status for status, holds in reasons.items() if holds), None),
        polarity="negative" if negation == "negated" else "positive",
        modality=modality,
        experiencer=_EXPERIENCERS[person],
    )
