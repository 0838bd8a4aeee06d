"""The shipped tagger: a CRF that CRFsuite trains, decoded here for all of a patient's sentences at once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, filterfalse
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
from clinseq.pipeline.feature_rows import Features, RowFinder, sum_rows
from clinseq.pipeline.maxent import Floats, Ints, load_arrays, save_arrays
from clinseq.pipeline.memo import forget_newest
from clinseq.pipeline.records import EventType
from clinseq.pipeline.text.words import Wording
from clinseq.pipeline.vocabulary.terms import Vocabulary

LABELS = (OUTSIDE, *(f"{part}-{kind}" for kind in get_args(EventType) for part in "BI"))
_MAX_CACHED_WORDS = 10_000
_SENTENCES_AT_ONCE = 4000


@dataclass(frozen=True)
class CrfWeights:
    index: Mapping[str, int]
    states: Floats
    transitions: Floats

    @cached_property
    def finder(self) -> RowFinder:
        return RowFinder(self.index)

    def weigh(self, tokens: Sequence[Features]) -> Floats:
        return sum_rows(self.states, self.finder, tokens)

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
    for step, going_on in enumerate(reaching[1:-1], 1):
        scores = (best[-1][:, None, :going_on] + transitions[:, :, None]).max(axis=0)
        best.append(scores + emissions.take(starts[:going_on] + step, axis=0).T)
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
    _weighed_words: dict[str, bytes] = field(default_factory=dict)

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
        rows: list[Features] = []
        padded = [BEYOND, BEYOND]
        for wording in sentences:
            rows += place_features(wording, self.vocabulary.match(wording.words), wording.note.id in reports)
            padded += (*wording.words, BEYOND, BEYOND)
        emissions = self.weights.weigh(rows)
        distinct = dict(zip(dict.fromkeys(padded), count()))
        by_word = self._weigh_words(distinct.keys())
        numbers = np.fromiter(map(distinct.__getitem__, padded), np.intp, len(padded)) * len(DISTANCES)
        places = np.arange(len(rows)) + 2 * np.repeat(np.arange(len(sentences)), lengths)
        for slot in range(len(DISTANCES)):
            emissions += by_word.take(numbers.take(places + slot) + slot, axis=0)
        emissions[:, 0] -= self.eagerness
        return emissions

    def _weigh_words(self, words: Collection[str]) -> Floats:
        """A row for each word and distance. They are kept as bytes, which are smaller and join faster than arrays."""
        cached = self._weighed_words
        if len(cached) > _MAX_CACHED_WORDS:
            forget_newest(cached, _MAX_CACHED_WORDS * 3 // 4)
        new = list(filterfalse(cached.__contains__, words))
        sums = self.weights.weigh([row for word in new for row in word_features(word)])
        cached.update(zip(new, map(np.ndarray.tobytes, sums.reshape(-1, len(DISTANCES) * len(LABELS))), strict=True))
        return np.frombuffer(b"".join(map(cached.__getitem__, words)), sums.dtype).reshape(-1, len(LABELS))
