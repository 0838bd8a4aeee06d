"""Which gold span a predicted one stands for."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol


class Spanned(Protocol):
    @property
    def note(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def best_overlaps(spans: Sequence[Spanned], others: Sequence[Spanned]) -> list[int | None]:
    """For each span, the place of the other that overlaps it best, by intersection over union; the first on a tie."""
    by_note: dict[str, list[tuple[int, int, int]]] = {}
    for place, other in sorted(enumerate(others), key=lambda entry: entry[1].start):
        by_note.setdefault(other.note, []).append((other.start, other.end, place))
    reached = {note: list(accumulate((end for _, end, _ in entries), max)) for note, entries in by_note.items()}
    found: list[int | None] = []
    for span in spans:
        entries = by_note.get(span.note, [])
        near = entries[bisect_left(reached.get(span.note, []), span.start) : bisect_left(entries, (span.end,))]
        shares = [
            ((min(end, span.end) - max(start, span.start)) / (max(end, span.end) - min(start, span.start)), -place)
            for start, end, place in near
        ]
        share, negated_place = max(shares, default=(0, 0))
        found.append(-negated_place if share > 0 else None)
    return found
