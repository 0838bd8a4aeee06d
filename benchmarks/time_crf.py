"""A CRF that learns a corpus's time spans from our patterns' matches. E3C's licence keeps it out of the product."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from sklearn.model_selection import KFold
from sklearn_crfsuite import CRF

from clinseq.pipeline.records import Sentence
from clinseq.pipeline.times.phrases import Phrase

Spans = frozenset[tuple[int, int]]
FOLDS = 6


@dataclass(frozen=True)
class Case:
    """`converted` holds the phrases in the corpus's span convention."""

    text: str
    sentences: list[Sentence]
    phrases: list[Phrase]
    converted: Spans
    gold: Spans

    @property
    def matched(self) -> Spans:
        return frozenset((phrase.start, phrase.end) for phrase in self.phrases)


@dataclass(frozen=True)
class Recipe:
    features: tuple[str, ...]
    c1: float

    def __str__(self) -> str:
        return f"{' + '.join(self.features)}, c1 {self.c1}"


FEATURE_SETS = (
    ("words",),
    ("patterns",),
    ("patterns", "words"),
    ("patterns", "convention"),
    ("patterns", "convention", "words"),
)
RECIPES = [Recipe(*choice) for choice in product(FEATURE_SETS, (0.1, 0.5, 1.5, 4.0))]


def places(tokens: Sequence[tuple[int, int]], spans: Spans) -> list[str]:
    """Whether each token begins a span, is inside it, is its last, is the whole unit, or is outside: B, I, L, U, O."""
    labels = ["O"] * len(tokens)
    for start, end in sorted(spans):
        if inside := [number for number, (left, right) in enumerate(tokens) if left < end and start < right]:
            labels[inside[0] : inside[-1] + 1] = "U" if len(inside) == 1 else f"B{'I' * (len(inside) - 2)}L"
    return labels


def spans_of(tokens: Sequence[tuple[int, int]], labels: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The inverse of `places`. A span that is never opened or never closed is no span."""
    opened = None
    for (start, end), label in zip(tokens, labels, strict=True):
        if label in "BU":
            opened = start
        if label in "LU" and opened is not None:
            yield opened, end
        if label in "LUO":
            opened = None


def _window(name: str, values: Sequence[str], reach: int) -> Iterator[list[str]]:
    padded = [""] * reach + list(values) + [""] * reach
    for step in range(-reach, reach + 1):
        yield [f"{name}{step:+}={value}" for value in padded[reach + step : reach + step + len(values)]]


def _features(case: Case, sentence: Sentence, groups: Sequence[str]) -> list[list[str]]:
    tokens = sentence.tokens
    words = ["0" if case.text[start].isdigit() else case.text[start:end].lower() for start, end in tokens]
    matched = places(tokens, case.matched)
    columns = [["bias"] * len(tokens)]
    if "words" in groups:
        columns += [*_window("word", words, 2), *_window("tag", sentence.tags, 1)]
        columns.append([f"stem={word[:4]}" for word in words])
    if "patterns" in groups:
        names = [
            next((phrase.pattern for phrase in case.phrases if phrase.start < end and start < phrase.end), "")
            for start, end in tokens
        ]
        columns += _window("match", matched, 1)
        columns += _window("pattern", [f"{place} {name}" for place, name in zip(matched, names, strict=True)], 1)
    if "convention" in groups:
        converted = places(tokens, case.converted)
        columns += _window("converted", converted, 1)
        columns.append([f"both={ours}{theirs}" for ours, theirs in zip(matched, converted, strict=True)])
    return [list(row) for row in zip(*columns, strict=True)]


def train_and_tag(recipe: Recipe, taught: Sequence[Case], unseen: Sequence[Case]) -> list[Spans]:
    """The spans of each unseen case, by a CRF that is trained here and not kept."""
    crf = CRF(algorithm="lbfgs", c1=recipe.c1, c2=0.01, max_iterations=60, all_possible_transitions=True)
    crf.fit(
        [_features(case, sentence, recipe.features) for case in taught for sentence in case.sentences],
        [places(sentence.tokens, case.gold) for case in taught for sentence in case.sentences],
    )
    return [
        frozenset(
            span
            for sentence in case.sentences
            for span in spans_of(sentence.tokens, crf.predict_single(_features(case, sentence, recipe.features)))
        )
        for case in unseen
    ]


def cross_validate(recipe: Recipe, cases: Sequence[Case]) -> list[Spans]:
    """The spans of each case, by a CRF that was trained without its fold. Folds are runs of cases, so order is kept."""
    return [
        spans
        for taught, unseen in KFold(FOLDS).split(cases)
        for spans in train_and_tag(recipe, [cases[each] for each in taught], [cases[each] for each in unseen])
    ]
