"""The one kind of classifier here: a maximum-entropy model whose features include learned conjunctions.

Its input is named features and an array of numbers. One matrix maps them to a score for each outcome and, beside
these, to rectified units that stand for conjunctions of features; a second matrix adds the units to the scores.
"""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.errors import InputError
from clinseq.pipeline.jsonl import read_bytes, write_atomically

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]


def sum_rows(weights: Floats, index: Mapping[str, int], rows: Sequence[Sequence[str]]) -> Floats:
    """For each row of names, none of them empty, the sum of their weights. Row 0 of `weights` is for unknown names."""
    if not rows:
        return np.zeros((0, weights.shape[1]), np.float32)
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    numbers = np.fromiter(map(index.get, chain.from_iterable(rows), repeat(0)), np.intp, int(lengths.sum()))
    # Every row's first name, then every row's second: with the longest rows first, those that go on are a prefix.
    order = np.argsort(-lengths, kind="stable")
    starts = (np.cumsum(lengths) - lengths)[order]
    sums = np.zeros((len(rows), weights.shape[1]), np.float32)
    for place, count in enumerate(np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist()):
        sums[:count] += weights.take(numbers[starts[:count] + place], axis=0)
    return sums.take(np.argsort(order), axis=0)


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


def load_arrays(path: Path, keys: Sequence[str]) -> tuple[dict[str, int], list[Floats]]:
    try:
        with np.load(io.BytesIO(read_bytes(path))) as stored:
            names = stored["names"].tobytes().decode().split("\n")
            index = {name: row for row, name in enumerate(names, 1) if name}
            return index, [stored[key].astype(np.float32) for key in keys]
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: not a clinseq model, or a damaged one") from None


@dataclass(frozen=True)
class Maxent:
    index: dict[str, int]
    named: Floats
    numeric: Floats
    bias: Floats
    conjunctions: Floats

    def weigh(self, rows: Sequence[Sequence[str]]) -> Floats:
        """What named features add to the input of `scores`; parts of one example can be weighed apart and summed."""
        return sum_rows(self.named, self.index, rows)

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
