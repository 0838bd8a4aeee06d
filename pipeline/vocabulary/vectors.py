"""Word vectors and word clusters, so that models generalise to words that they never saw in training."""

import re
from functools import cache, lru_cache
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
        self.phrase = lru_cache(maxsize=4096)(self._phrase)

    def clusters(self, word: str) -> tuple[int, ...]:
        """The word's cluster among 64, among 256 and among 1024. Empty if the word is unknown."""
        row = self._row(word)
        return () if row is None else tuple(self._clusters[row].tolist())

    def cluster_names(self, word: str) -> list[str]:
        """The clusters as names of features."""
        return [f"c{grain}={cluster}" for grain, cluster in enumerate(self.clusters(word))]

    def _phrase(self, text: str) -> NDArray[np.float32]:
        """The mean direction of the known words, or zeros. Read-only, since callers share it through the cache."""
        rows = [self._row(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS]
        total = np.zeros(self._vectors.shape[1], np.float32)
        for row in rows:
            if row is not None:
                total += self._vectors[row] / self._lengths[row]
        direction: NDArray[np.float32] = total / (np.sqrt(total.dot(total)) or np.float32(1))
        direction.flags.writeable = False
        return direction

    def _row(self, word: str) -> int | None:
        row = self._rows.get(word.lower())
        return self._rows.get(fold(word)) if row is None else row
