"""Vectors for the names of events, learned so that names which notes use for one event lie close together.

General word vectors put "left" beside "right" and "CT" beside "MRI", and "infiltrate" far from "pneumonia".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clinseq.pipeline.maxent import Floats, Maxent
from clinseq.pipeline.vocabulary.spelling import fold, tokens_of
from clinseq.pipeline.vocabulary.terms import Vocabulary
from clinseq.pipeline.vocabulary.vectors import FUNCTION_WORDS, load_vectors

_MOST_WORDS = 8


class Name(NamedTuple):
    text: str
    concept: str
    type: str


def name_features(name: Name, vocabulary: Vocabulary) -> list[str]:
    """A word's start is a feature too, since notes clip words: "atorva", "methylpred"."""
    words = [
        word
        for text in name[:2]
        for token in tokens_of(text)[:_MOST_WORDS]
        if (word := fold(token)) and word not in FUNCTION_WORDS
    ]
    features = [f"type={name.type}", f"is={name.concept}"]
    features += [f"is={wider}" for wider in vocabulary.broader(name.concept)[:3]]
    features += [part for word in words for part in (word, f"{word[:4]}-", f"{word[:6]}-")]
    return list(dict.fromkeys(features))


def general_meanings(names: Sequence[Name], vocabulary: Vocabulary) -> Floats:
    """Of each name's text and concept, and less of the two nearest broader concepts."""
    phrases: dict[str, int] = {}
    rows = [
        phrases.setdefault(phrase, len(phrases))
        for name in names
        for phrase in (name.text, name.concept, *vocabulary.broader(name.concept)[:2], "", "")[:4]
    ]
    vectors = load_vectors().phrases(list(phrases))
    text, concept, parent, grandparent = vectors[np.reshape(rows, (-1, 4)).T]
    return unit(text + concept + (0.4 * parent + 0.4 * grandparent))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6), np.float32)


def meanings_and_names(names: Sequence[Name], model: Maxent, vocabulary: Vocabulary) -> tuple[Floats, Floats]:
    """For each name, its general meaning and its learned vector."""
    row = {name: number for number, name in enumerate(dict.fromkeys(names))}
    general = general_meanings(list(row), vocabulary)
    vectors = model.weigh([name_features(name, vocabulary) for name in row]) + general @ model.numeric
    rows = np.array([row[name] for name in names])
    return general[rows], unit(vectors)[rows]
