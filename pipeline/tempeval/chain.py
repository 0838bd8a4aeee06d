"""What all four systems come to once trained: weights on a linear chain, decoded by Viterbi."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn_crfsuite import CRF

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.events.crf import CrfWeights, viterbi
from clinseq.pipeline.feature_rows import written
from clinseq.pipeline.tempeval.hmm import Hmm, symbol
from clinseq.pipeline.tempeval.tokens import Token

Rows = list[list[str]]
_FIRST = "first"


@dataclass(frozen=True)
class Chain:
    labels: tuple[str, ...]
    weights: CrfWeights

    def decode(self, sequences: Sequence[Rows]) -> list[list[str]]:
        """Each token's label, from its features. No sequence is empty."""
        if not sequences:
            return []
        lengths = np.array([len(rows) for rows in sequences])
        emissions = self.weights.weigh([written(row) for rows in sequences for row in rows])
        numbers = np.split(viterbi(emissions, lengths, self.weights.transitions), np.cumsum(lengths)[:-1])
        return [[self.labels[number] for number in sequence.tolist()] for sequence in numbers]

    def eager(self, feature: str, eagerness: float) -> "Chain":
        """The chain with `eagerness` taken off the first label's score at each token that has the feature."""
        states = self.weights.states.copy()
        if feature in self.weights.index:
            states[self.weights.index[feature], 0] -= eagerness
        return Chain(self.labels, CrfWeights(self.weights.index, states, self.weights.transitions))


def load_chain(path: Path, labels: tuple[str, ...]) -> Chain:
    weights, size = CrfWeights.load(path), len(labels)
    if weights.states.shape != (len(weights.index) + 1, size) or weights.transitions.shape != (size, size):
        raise InputError(f"{path}: does not fit the labels listed beside it; train the tagger again")
    return Chain(labels, weights)


def constant_chain(label: str) -> Chain:
    return Chain((label,), CrfWeights({}, np.zeros((1, 1), np.float32), np.zeros((1, 1), np.float32)))


def hmm_chain(hmm: Hmm) -> Chain:
    start, transitions, emissions = np.split(hmm.vector.reshape(-1, len(hmm.labels)), [1, hmm.first_symbol_row])
    index = {name: row for row, name in enumerate([_FIRST, *hmm.symbols], 1)}
    return Chain(hmm.labels, CrfWeights(index, np.vstack([np.zeros_like(start), start, emissions]), transitions))


def hmm_features(tokens: Sequence[Token], chain: Chain) -> Rows:
    rows = [[symbol(token, chain.weights.index)] for token in tokens]
    rows[0].append(_FIRST)
    return rows


def crf_chain(crf: CRF, labels: tuple[str, ...]) -> Chain:
    """`labels` that the training data never shows are left out, so they are never chosen."""
    column = {label: number for number, label in enumerate(label for label in labels if label in crf.classes_)}
    weighted = crf.state_features_
    index = {name: row for row, name in enumerate(sorted({name for name, _ in weighted}), 1)}
    states = np.zeros((len(index) + 1, len(column)), np.float32)
    for (name, label), weight in weighted.items():
        states[index[name], column[label]] = weight
    transitions = np.zeros((len(column), len(column)), np.float32)
    for (source, target), weight in crf.transition_features_.items():
        transitions[column[source], column[target]] = weight
    return Chain(tuple(column), CrfWeights(index, states, transitions))
