"""Counts that add up over patients, and the errors behind them. Division comes last."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from msgspec import Struct

from clinseq.pipeline.corpora.matching import Spanned

Figures = dict[str, float | None]


class Fault(Struct, frozen=True):
    stage: str
    kind: str
    note: str
    start: int
    end: int
    expected: str | None = None
    found: str | None = None


@dataclass
class Tally:
    counts: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    faults: list[Fault] = field(default_factory=list)

    def add(self, **counts: float) -> None:
        for name, count in counts.items():
            self.counts[name] += count

    def absorb(self, other: "Tally") -> None:
        self.add(**other.counts)

    def fault(self, stage: str, kind: str, at: Spanned, expected: object = None, found: object = None) -> None:
        wanted, got = (None if value is None else str(value) for value in (expected, found))
        self.faults.append(Fault(stage, kind, at.note, at.start, at.end, wanted, got))

    def judge(self, name: str, expected: str, found: str) -> None:
        """Count one choice among classes, for `accuracy`, `f1` and `macro_f1`."""
        outcomes = Counter({f"{name}:{expected}:gold": 1, f"{name}:{found}:found": 1, f"{name}:all": 1})
        outcomes.update([f"{name}:{found}:right", f"{name}:right"] * (expected == found))
        self.add(**outcomes)

    def share(self, part: str, whole: str) -> float | None:
        return self.counts.get(part, 0) / self.counts[whole] if self.counts.get(whole) else None

    def accuracy(self, name: str) -> float | None:
        return self.share(f"{name}:right", f"{name}:all")

    def f1(self, name: str) -> float | None:
        right, gold, found = (self.counts.get(f"{name}:{count}", 0) for count in ("right", "gold", "found"))
        return 2 * right / (gold + found) if gold else None

    def macro_f1(self, name: str) -> float | None:
        """Over the classes that the gold has."""
        classes = [
            key.removesuffix(":gold") for key in self.counts if key.startswith(f"{name}:") and key.endswith(":gold")
        ]
        return sum(self.f1(each) or 0 for each in classes) / len(classes) if classes else None


def harmonic_mean(precision: float | None, recall: float | None) -> float | None:
    return None if recall is None else 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def rounded(figures: Figures) -> Figures:
    return {name: None if value is None else round(value, 3) for name, value in figures.items()}
