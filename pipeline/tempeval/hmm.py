"""The hidden Markov model, as one vector of log probabilities, counted from labelled sentences."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.tempeval.tasks import Example
from clinseq.pipeline.tempeval.tokens import Token

# Rarer words count as their class, which is how the model learns what to expect of unseen ones.
_MIN_COUNT = 2
_TRANSITION_PRIOR = 0.5
_EMISSION_PRIOR = 0.1


@dataclass(frozen=True)
class Hmm:
    """`vector` is a table laid flat: a column for each label, and rows for the start, each label and each symbol."""

    labels: tuple[str, ...]
    symbols: dict[str, int]
    vector: Floats

    @property
    def first_symbol_row(self) -> int:
        return 1 + len(self.labels)

    def rows(self, tokens: Sequence[Token]) -> Ints:
        """The table's row for each token of a sentence that the model was counted from."""
        return np.array([self.first_symbol_row + self.symbols[symbol(token, self.symbols)] for token in tokens])


def symbol(token: Token, known: Container[str]) -> str:
    """What the token's state emits: the word if it is known, else its part of speech and token type."""
    word = _word(token)
    return word if word in known else f"{token.in_span:d} {token.tag} {token.type}"


def _word(token: Token) -> str:
    return f"{token.in_span:d} {token.lower}"


def count_hmm(examples: Sequence[Example], labels: tuple[str, ...]) -> Hmm:
    words = Counter(_word(token) for example in examples for token in example.tokens)
    common = {word for word, count in words.items() if count >= _MIN_COUNT}
    emitted = [[symbol(token, common) for token in example.tokens] for example in examples]
    symbols = {name: number for number, name in enumerate(sorted({name for names in emitted for name in names}))}
    transitions = np.full((1 + len(labels), len(labels)), _TRANSITION_PRIOR)
    emissions = np.full((len(symbols), len(labels)), _EMISSION_PRIOR)
    for example, names in zip(examples, emitted, strict=True):
        states = [labels.index(label) for label in example.labels]
        np.add.at(transitions, ([0, *(state + 1 for state in states[:-1])], states), 1)
        np.add.at(emissions, ([symbols[name] for name in names], states), 1)
    table = np.vstack([transitions / transitions.sum(axis=1, keepdims=True), emissions / emissions.sum(axis=0)])
    return Hmm(labels, symbols, np.log(table).astype(np.float32).ravel())
