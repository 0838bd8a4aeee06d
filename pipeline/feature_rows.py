"""From the names of features to the sums of their weights.

A Python object and a dict look-up for each name would cost more than all else that a model does. So features are
written as text, a name on each line, and arrays cut, hash and find all the lines at once.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Hashes = NDArray[np.uint64]
# Names of features, each ended by a newline. They are joined by adding them.
Features = str

_WORD = 8
_FIRST_BYTES = np.array([256**count - 1 for count in range(_WORD + 1)], np.uint64)
# The constants of SplitMix64.
_STEP, _FIRST_MIX, _SECOND_MIX = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def written(names: Iterable[str], prefix: str = "") -> Features:
    """Each name after the prefix. A lone empty name counts as none."""
    lines = f"\n{prefix}".join(names)
    return f"{prefix}{lines}\n" if lines else ""


def names_in(features: Features) -> list[str]:
    return features.split("\n")[:-1]


def _lines(features: Features) -> tuple[bytes, Ints]:
    """The text in UTF-8, with room to read a word past its end, and where each line ends."""
    text = features.encode(errors="surrogatepass") + bytes(_WORD)
    return text, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1


def _hashes(text: bytes, ends: Ints) -> Hashes:
    """Of each line: the sum of its 8-byte words, each scrambled together with its distance from the line's end."""
    sizes = ends.copy()
    sizes[1:] -= ends[:-1]
    counts = (sizes + (_WORD - 1)) // _WORD
    firsts = counts.cumsum() - counts
    left = (sizes + _WORD * firsts).repeat(counts) - np.arange(0, _WORD * counts.sum(), _WORD)
    word_at = np.ndarray(len(text) - _WORD, "<u8", text, strides=1)
    words = word_at[ends.repeat(counts) - left] & _FIRST_BYTES.take(left, mode="clip")
    words += left.astype(np.uint64) * _STEP
    for shift, factor in ((30, _FIRST_MIX), (27, _SECOND_MIX)):
        words ^= words >> shift
        words *= factor
    words ^= words >> 31
    hashes: Hashes = words.cumsum().take(firsts + counts - 1)
    hashes[1:] -= hashes[:-1]
    return hashes


class StoredNames(Mapping[str, int]):
    """The row of each name, which is the number of its line. A run only hashes the lines, and needs no dict of them."""

    def __init__(self, lines: Features) -> None:
        self.lines = lines

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(names_in(self.lines), 1) if name}

    def __getitem__(self, name: str) -> int:
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def _hashed(index: Mapping[str, int]) -> tuple[Hashes, NDArray[np.int32]]:
    """The hash and the row of each name."""
    if isinstance(index, StoredNames):
        text, ends = _lines(index.lines)
        named = np.flatnonzero(np.diff(ends, prepend=0) > 1)
        return _hashes(text, ends)[named], (named + 1).astype(np.int32)
    # A name of several lines can never be asked for.
    index = {name: row for name, row in index.items() if "\n" not in name}
    return _hashes(*_lines("\n".join([*index, ""]))), np.fromiter(index.values(), np.int32, len(index))


class RowFinder:
    """The row of each name in `index`, and 0 for any other, unless all 64 bits of their hashes happen to agree."""

    def __init__(self, index: Mapping[str, int]) -> None:
        hashes, rows = _hashed(index)
        order = hashes.argsort()
        # The last entry ends every search.
        self._hashes = np.append(hashes[order], np.uint64(2**64 - 1))
        self._rows = np.append(rows[order], np.int32(0))
        bits = len(rows).bit_length() + 1
        self._shift = 64 - bits
        sizes = np.bincount((hashes >> self._shift).astype(np.intp), minlength=1 << bits)
        self._first_with_top_bits = (sizes.cumsum() - sizes).astype(np.int32)

    def rows(self, hashes: Hashes) -> Ints:
        places = self._first_with_top_bits.take((hashes >> self._shift).astype(np.intp)).astype(np.intp)
        behind = np.flatnonzero(self._hashes.take(places) < hashes)
        while len(behind):
            places[behind] += 1
            behind = behind[self._hashes.take(places[behind]) < hashes[behind]]
        return np.where(self._hashes.take(places) == hashes, self._rows.take(places), 0).astype(np.intp)


def sum_rows(weights: Floats, finder: RowFinder, examples: Sequence[Features]) -> Floats:
    """For each example, the sum of its features' weights. Row 0 of `weights` is for unknown names."""
    features = "".join(examples)
    text, line_ends = _lines(features)
    rows = finder.rows(_hashes(text, line_ends))
    if not features.isascii():
        # From bytes to characters: a byte that begins with the bits 10 begins no character.
        line_ends -= np.flatnonzero(np.frombuffer(text, np.uint8) & 0xC0 == 0x80).searchsorted(line_ends)
    example_ends = np.fromiter(map(len, examples), np.intp, len(examples)).cumsum()
    lengths = np.diff(line_ends.searchsorted(example_ends, "right"), prepend=0)
    # Every example's first name, then every second: with the longest examples first, those that go on are a prefix.
    order = np.argsort(-lengths, kind="stable")
    places = np.arange(lengths.max(initial=0))
    counts = np.searchsorted(-lengths[order], -places)
    ends = counts.cumsum()
    example = np.arange(len(rows)) - (ends - counts).repeat(counts)
    rows = rows.take((lengths.cumsum() - lengths)[order].take(example) + places.repeat(counts))
    sums = np.zeros((len(examples), weights.shape[1]), np.float32)
    for count, end in zip(counts.tolist(), ends.tolist(), strict=True):
        going_on = sums[:count]
        going_on += weights.take(rows[end - count : end], axis=0)
    in_order = np.empty_like(sums)
    in_order[order] = sums
    return in_order
