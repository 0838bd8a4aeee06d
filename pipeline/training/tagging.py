"""Training the shipped tagger with CRFsuite."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn_crfsuite import CRF

from clinseq.pipeline.events.crf import LABELS, CrfWeights
from clinseq.pipeline.events.tagger import Tagged, to_labels
from clinseq.pipeline.events.token_features import token_features
from clinseq.pipeline.text.words import sentence_at
from clinseq.pipeline.training.lessons import Lesson
from clinseq.pipeline.vocabulary.terms import Vocabulary

# A label that the data never shows must never be chosen.
_IMPOSSIBLE = -1000.0


def token_labels(lesson: Lesson) -> list[list[str]]:
    notes = lesson.reading.wordings
    spans: dict[tuple[str, int], list[Tagged]] = {}
    for found in lesson.found:
        number = sentence_at(notes[found.note], found.start)
        tokens = notes[found.note][number].token_range(found.start, found.end)
        spans.setdefault((found.note, number), []).append(Tagged(*tokens, found.type))
    return [
        to_labels(len(wording.words), spans.get((name, number), []))
        for name, note in notes.items()
        for number, wording in enumerate(note)
    ]


def _features(lessons: Sequence[Lesson], vocabulary: Vocabulary) -> Iterator[list[list[str]]]:
    for lesson in lessons:
        yield from token_features([w for note in lesson.reading.wordings.values() for w in note], vocabulary)


def fit_crf(lessons: Sequence[Lesson], vocabulary: Vocabulary, iterations: int = 80) -> CRF:
    crf = CRF(algorithm="lbfgs", c1=0.1, c2=0.6, max_iterations=iterations, all_possible_transitions=True)
    return crf.fit(_features(lessons, vocabulary), [labels for lesson in lessons for labels in token_labels(lesson)])


def weights_of(crf: CRF) -> CrfWeights:
    column = {label: number for number, label in enumerate(LABELS)}
    weighted = crf.state_features_
    index = {name: row for row, name in enumerate(sorted({name for name, _ in weighted} | {"0:bias"}), 1)}
    states = np.zeros((len(index) + 1, len(LABELS)), np.float32)
    for (name, label), weight in weighted.items():
        states[index[name], column[label]] = weight
    states[index["0:bias"], [column[label] for label in LABELS if label not in crf.classes_]] = _IMPOSSIBLE
    transitions = np.zeros((len(LABELS), len(LABELS)), np.float32)
    for (source, target), weight in crf.transition_features_.items():
        transitions[column[source], column[target]] = weight
    return CrfWeights(index, states, transitions)
