"""Clinical TempEval's scores of spans and modality. Counts add up over notes, and are divided last."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from clinseq.pipeline.records import Span


class Counts(NamedTuple):
    right: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.predicted + self.gold, 1)


def pooled(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(Counts(0, 0, 0), *counts, strict=True)))


def span_counts(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Counts:
    """A span is right if both its offsets are."""
    truth, found = set(gold), set(predicted)
    return Counts(len(truth & found), len(found), len(truth))


def modality_counts(gold: Mapping[Span, str], predicted: Mapping[Span, str]) -> dict[str, Counts]:
    """For each modality on either side, the spans that have it. Pooled, these are the official modality score."""
    return {
        modality: span_counts(*([span for span in side if side[span] == modality] for side in (gold, predicted)))
        for modality in sorted({*gold.values(), *predicted.values()})
    }


def macro_f1(by_class: Mapping[str, Counts]) -> float:
    return sum(counts.f1 for counts in by_class.values()) / max(len(by_class), 1)
