"""Word vectors and word clusters, so that models generalise to words that they never saw in training."""

import re
from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.vocabulary.spelling import fold
from clinseq.pipeline.vocabulary.tables import CONFIGS, embedded_words

WORD = re.compile(r"[^\W\d_]+")
FUNCTION_WORDS = frozenset({"a", "an", "and", "for", "her", "his", "in", "of", "on", "s", "the", "to", "with"})


@cache
def load_vectors() -> "WordVectors":
    vectors, clusters = (
        np.load(BytesIO((CONFIGS / "vocabulary" / name).read_bytes())) for name in ("vectors.npy", "clusters.npy")
    )
    return WordVectors(embedded_words(), vectors, clusters)


class WordVectors:
    def __init__(self, words: list[str], vectors: NDArray[np.int8], clusters: NDArray[np.int16]) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._vectors = vectors
        self._lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32))[:, None]
        self._clusters = clusters

    def clusters(self, word: str) -> tuple[int, ...]:
        """The word's cluster among 64, among 256 and among 1024. Empty if the word is unknown."""
        row = self._row(word)
        return () if row is None else tuple(self._clusters[row].tolist())

    def cluster_names(self, word: str) -> list[str]:
        """The clusters as names of features."""
        return [f"c{grain}={cluster}" for grain, cluster in enumerate(self.clusters(word))]

    def phrase(self, text: str) -> NDArray[np.float32]:
        direction: NDArray[np.float32] = self.phrases([text])[0]
        return direction

    def phrases(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, the mean direction of its known words, or zeros."""
        rows: list[int] = []
        cuts, known = [], []
        for number, text in enumerate(texts):
            own = [self._row(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS]
            if found := [row for row in own if row is not None]:
                known.append(number)
                cuts.append(len(rows))
                rows += found
        totals = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        if rows:
            totals[known] = np.add.reduceat(self._vectors[rows] / self._lengths[rows], cuts)
        lengths = np.linalg.norm(totals, axis=1, keepdims=True)
        return np.asarray(totals / np.where(lengths, lengths, 1), np.float32)

    def _row(self, word: str) -> int | None:
        row = self._rows.get(word.lower())
        return self._rows.get(fold(word)) if row is None else row
