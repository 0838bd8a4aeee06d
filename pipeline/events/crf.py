"""The shipped tagger: a CRF that CRFsuite trains, decoded here for all of a patient's sentences at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from clinseq.pipeline.events.tagger import OUTSIDE, Tagged, to_spans
from clinseq.pipeline.events.token_features import (
    BEYOND,
    DISTANCES,
    place_features,
    published_reports,
    word_features,
)
from clinseq.pipeline.maxent import Floats, Ints, load_arrays, save_arrays, sum_rows
from clinseq.pipeline.records import EventType
from clinseq.pipeline.text.words import Wording
from clinseq.pipeline.vocabulary.terms import Vocabulary

LABELS = (OUTSIDE, *(f"{part}-{kind}" for kind in get_args(EventType) for part in "BI"))
_MAX_CACHED_WORDS = 100_000
_SENTENCES_AT_ONCE = 4000


@dataclass(frozen=True)
class CrfWeights:
    index: dict[str, int]
    states: Floats
    transitions: Floats

    def save(self, path: Path) -> None:
        save_arrays(path, list(self.index), {"states": self.states, "transitions": self.transitions})

    @staticmethod
    def load(path: Path) -> "CrfWeights":
        index, arrays = load_arrays(path, ["states", "transitions"])
        return CrfWeights(index, *arrays)


def viterbi(emissions: Floats, lengths: Ints, transitions: Floats) -> Ints:
    """The best label of each token. `emissions` holds the sentences end to end, and none is empty."""
    order = np.argsort(-lengths, kind="stable")
    starts = (np.cumsum(lengths) - lengths)[order]
    # With the longest sentences first, those that reach a step are a prefix.
    reaching = np.searchsorted(-lengths[order], -np.arange(lengths.max() + 1), side="left").tolist()
    best = [emissions[starts].T]
    for step, count in enumerate(reaching[1:-1], 1):
        best.append(
            (best[-1][:, None, :count] + transitions[:, :, None]).max(axis=0) + emissions[starts[:count] + step].T
        )
    labels = np.empty(len(emissions), np.intp)
    following = np.empty(0, np.intp)
    for step in reversed(range(len(best))):
        best[step][:, : len(following)] += transitions[:, following]
        following = labels[starts[: reaching[step]] + step] = best[step].argmax(axis=0)
    return labels


@dataclass(frozen=True)
class CrfTagger:
    """`eagerness` is taken off the score of every token that is left untagged, which trades precision for recall."""

    weights: CrfWeights
    vocabulary: Vocabulary
    eagerness: float = 0.0
    _weighed_words: dict[str, Floats] = field(default_factory=dict)

    def tag(self, sentences: Sequence[Wording]) -> list[list[Tagged]]:
        reports = published_reports(sentences)
        tagged = []
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            batch = sentences[first : first + _SENTENCES_AT_ONCE]
            lengths = np.array([len(wording.words) for wording in batch])
            numbers = viterbi(self._emissions(batch, lengths, reports), lengths, self.weights.transitions)
            labels = [LABELS[number] for number in numbers.tolist()]
            ends = np.cumsum(lengths).tolist()
            tagged += [to_spans(labels[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        return tagged

    def _emissions(self, sentences: Sequence[Wording], lengths: Ints, reports: set[str]) -> Floats:
        rows: list[list[str]] = []
        padded = [BEYOND, BEYOND]
        for wording in sentences:
            rows += place_features(wording, self.vocabulary.match(wording.words), wording.note.id in reports)
            padded += (*wording.words, BEYOND, BEYOND)
        emissions = sum_rows(self.weights.states, self.weights.index, rows)
        distinct = {word: number for number, word in enumerate(dict.fromkeys(padded))}
        by_word = self._weigh_words(list(distinct))
        numbers = np.fromiter(map(distinct.__getitem__, padded), np.intp, len(padded))
        places = np.arange(len(rows)) + 2 * np.repeat(np.arange(len(sentences)), lengths)
        for slot in range(len(DISTANCES)):
            emissions += by_word[numbers[places + slot], slot]
        emissions[:, 0] -= self.eagerness
        return emissions

    def _weigh_words(self, words: list[str]) -> Floats:
        cached = self._weighed_words
        if len(cached) > _MAX_CACHED_WORDS:
            cached.clear()
        new = [word for word in words if word not in cached]
        sums = sum_rows(self.weights.states, self.weights.index, [row for word in new for row in word_features(word)])
        cached.update(zip(new, sums.reshape(len(new), len(DISTANCES), len(LABELS)), strict=True))
        return np.array([cached[word] for word in words])
