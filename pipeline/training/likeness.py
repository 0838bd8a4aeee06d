"""Learning the vectors of names from labelled patients and the lexicons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.pairs.likeness import Name, general_meanings, name_features
from clinseq.pipeline.records import EventType
from clinseq.pipeline.training.fitting import Adam, named_matrix, thinned
from clinseq.pipeline.training.lessons import Lesson
from clinseq.pipeline.vocabulary.tables import read_entries, read_kindred
from clinseq.pipeline.vocabulary.terms import Vocabulary

# The names of one event.
Family = Sequence[Name]


@dataclass(frozen=True)
class LikenessSchedule:
    width: int = 64
    epochs: int = 16
    rate: float = 0.006
    decay: float = 0.4
    sharpness: float = 8
    feature_dropout: float = 0.35
    families_at_once: int = 48


def families_of(lesson: Lesson) -> list[Family]:
    families: dict[str, dict[Name, None]] = {}
    texts = {note.id: note.text for note in lesson.gold.notes}
    for found, label in zip(lesson.found, lesson.labels(lesson.found), strict=True):
        if label and label.event:
            name = Name(texts[found.note][found.start : found.end], found.term.concept, found.type)
            families.setdefault(label.event, {})[name] = None
    return [list(names) for names in families.values()]


def lexicon_families(vocabulary: Vocabulary) -> tuple[list[Family], ...]:
    def family(texts: Sequence[str], type: EventType) -> Family:
        return [Name(text, vocabulary.lookup(text, type).concept, type) for text in texts]

    entries = read_entries().values()
    return (
        [family([entry.concept, *entry.synonyms[:6], *entry.parents], entry.type) for entry in entries],
        [family(names, type) for type, names in read_kindred()],
    )


def _rounds(
    patients: Sequence[Sequence[Family]], lexicons: Sequence[Sequence[Family]], size: int, random: np.random.Generator
) -> Iterator[Sequence[Family]]:
    """Families that are to be told apart: those of one patient, or some neighbours in a lexicon and some others."""
    rounds = list(patients)
    for families in lexicons:
        first = int(random.integers(size // 4))
        runs = [families[max(at, 0) : at + size // 4] for at in range(-first, len(families), size // 4)]
        order = random.permutation(len(runs)).tolist()
        rounds += [[each for run in order[at : at + 4] for each in runs[run]] for at in range(0, len(runs), 4)]
    return (rounds[number] for number in random.permutation(len(rounds)))


def _gradient(vectors: Floats, together: NDArray[np.bool_], sharpness: float) -> Floats:
    """Of the loss that each name prefers each of its kin to all strangers."""
    length = np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    units = vectors / length
    odds = np.exp(sharpness * (units @ units.T - 1))
    strangers = odds * ~together
    kin = together & ~np.eye(len(units), dtype=bool)
    total = strangers.sum(axis=1, keepdims=True) + 1e-9
    missed = kin * total / (odds + total) / np.maximum(kin.sum(axis=1, keepdims=True), 1)
    of_likeness = sharpness * (strangers / total * missed.sum(axis=1, keepdims=True) - missed)
    of_units = (of_likeness + of_likeness.T) @ units
    return np.asarray((of_units - units * (of_units * units).sum(axis=1, keepdims=True)) / length, np.float32)


def fit_likeness(
    patients: Sequence[Sequence[Family]], vocabulary: Vocabulary, seed: int, schedule: LikenessSchedule
) -> Maxent:
    random, lexicons = np.random.default_rng(seed), lexicon_families(vocabulary)
    names = list(dict.fromkeys(name for each in (*patients, *lexicons) for family in each for name in family))
    row = {name: number for number, name in enumerate(names)}
    index, named = named_matrix([name_features(name, vocabulary) for name in names], min_count=1)
    general = general_meanings(names, vocabulary)
    by_name = Adam((0.02 * random.standard_normal((len(index) + 1, schedule.width))).astype(np.float32))
    by_name.weights[0] = 0
    by_meaning = Adam(2 * np.eye(general.shape[1], schedule.width, dtype=np.float32))
    for epoch in range(schedule.epochs):
        rate = schedule.rate * (1 - epoch / schedule.epochs)
        for families in _rounds(patients, lexicons, schedule.families_at_once, random):
            rows, place = np.unique([row[name] for family in families for name in family], return_inverse=True)
            member = np.zeros((len(rows), len(families)), np.float32)
            member[place, np.repeat(np.arange(len(families)), list(map(len, families)))] = 1
            used, part = thinned(named[rows], schedule.feature_dropout, random)
            vectors = part @ by_name.weights[used] + general[rows] @ by_meaning.weights
            gradient = _gradient(vectors, member @ member.T > 0, schedule.sharpness)
            by_name.step(part.T @ gradient, rate, schedule.decay, used)
            by_meaning.step(general[rows].T @ gradient, rate / 4, 0)
    nothing = np.zeros((0, 0), np.float32)
    return Maxent(index, by_name.weights, by_meaning.weights, nothing, nothing)
