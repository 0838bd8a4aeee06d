"""The one kind of classifier here: a maximum-entropy model whose features include learned conjunctions.

Its input is named features and an array of numbers. One matrix maps them to a score for each outcome and, beside
these, to rectified units that stand for conjunctions of features; a second matrix adds the units to the scores.
"""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.feature_rows import Features, RowFinder, StoredNames, sum_rows, written
from clinseq.pipeline.jsonl import read_bytes, write_atomically

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def save_arrays(path: Path, names: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
    """An .npz file of half-precision weights, and the features that their rows stand for."""
    content = io.BytesIO()
    halves: dict[str, Any] = {key: array.astype(np.float16) for key, array in arrays.items()}
    np.savez_compressed(content, names=np.frombuffer("\n".join(names).encode(), np.uint8), **halves)
    write_atomically(path, content.getvalue())


def load_arrays(path: Path, keys: Sequence[str]) -> tuple[Mapping[str, int], list[Floats]]:
    try:
        with np.load(io.BytesIO(read_bytes(path))) as stored:
            index = StoredNames(stored["names"].tobytes().decode() + "\n")
            return index, [stored[key].astype(np.float32) for key in keys]
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: not a clinseq model, or a damaged one") from None


@dataclass(frozen=True)
class Maxent:
    index: Mapping[str, int]
    named: Floats
    numeric: Floats
    bias: Floats
    conjunctions: Floats

    @cached_property
    def finder(self) -> RowFinder:
        return RowFinder(self.index)

    def weigh(self, rows: Sequence[Sequence[str]]) -> Floats:
        """What named features add to the input of `scores`; parts of one example can be weighed apart and summed."""
        return self.weigh_written(list(map(written, rows)))

    def weigh_written(self, examples: Sequence[Features]) -> Floats:
        return sum_rows(self.named, self.finder, examples)

    def scores(self, weighed: Floats) -> Floats:
        outcomes = self.conjunctions.shape[1]
        total = weighed + self.bias
        units = total[:, outcomes:]
        scores: Floats = total[:, :outcomes] + np.maximum(units, 0, out=units) @ self.conjunctions
        return scores

    def numeric_scores(self, numbers: Floats) -> Floats:
        return self.scores(numbers @ self.numeric)

    def save(self, path: Path) -> None:
        arrays = {"named": self.named, "numeric": self.numeric, "bias": self.bias, "conjunctions": self.conjunctions}
        save_arrays(path, list(self.index), arrays)

    @staticmethod
    def load(path: Path) -> "Maxent":
        index, arrays = load_arrays(path, ["named", "numeric", "bias", "conjunctions"])
        return Maxent(index, *arrays)
