"""Features of pairs (a, b), where a stands before b in the record."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.maxent import Floats, Ints, Maxent
from clinseq.pipeline.pairs import bags
from clinseq.pipeline.pairs.traits import LEADING_WORDS, Traits, flag
from clinseq.pipeline.times.days import Days

Column = NDArray[Any]
_DAY_STEPS = (0, 3, 14, 60, 200)


@dataclass(frozen=True)
class PairFeatures:
    """A pair's features are a's row of `own`, b's row, and its row of `joint`."""

    pairs: Ints
    own: Floats
    joint: Floats

    def spelled_out(self) -> Floats:
        return np.hstack([self.own[self.pairs[:, 0]], self.own[self.pairs[:, 1]], self.joint])

    def scores(self, model: Maxent) -> Floats:
        as_a, as_b, jointly = np.split(model.numeric, [self.own.shape[1], 2 * self.own.shape[1]])
        a, b = self.pairs.T
        weighed = (self.own @ as_a)[a]
        weighed += (self.own @ as_b)[b]
        weighed += self.joint @ jointly
        return model.scores(weighed)


def stack(columns: list[Column]) -> Floats:
    table = np.array(columns, np.float32)
    odd = ~np.isfinite(table)
    table[odd] = np.nan_to_num(table[odd], nan=0, posinf=3, neginf=-3)
    return table.T


def squash(days: Column) -> Days:
    return np.asarray(np.sign(days) * np.log1p(np.abs(days)) / 4)


def own_features(traits: Traits) -> Floats:
    earliest, _, trust = traits.guesses[:, 0].T
    age = np.where(trust > 0, traits.day - earliest, np.nan)
    seen: set[str] = set()
    is_new = []
    for concepts, _, _ in traits.bags:
        is_new.append(seen.isdisjoint(concepts))
        seen |= concepts
    columns = [trust, traits.guesses[:, :, 2].sum(axis=1).clip(0, 1), squash(age), trust * (age == 0), np.array(is_new)]
    columns += [trust * (earliest == traits.admitted), np.isnan(traits.day), np.log([len(g) for g in traits.mentions])]
    columns += [traits.presence, traits.depth]
    return np.hstack([traits.flags, 2 * traits.meaning, stack(columns)])


def date_columns(traits: Traits, a: Ints, b: Ints) -> list[Column]:
    (low_a, high_a, trust_a), (low_b, high_b, trust_b) = traits.guesses[a].T[:, :, None], traits.guesses[b].T[:, None]
    both = trust_a * trust_b
    cases = (
        high_a < low_b,
        high_b < low_a,
        (low_a <= high_b) & (low_b <= high_a),
        (low_a == low_b) & (high_a == high_b),
    )
    columns: list[Column] = [(both * case).sum(axis=(0, 1)).clip(0, 1) for case in cases]
    apart = np.maximum(low_b - high_a, 0)[0, 0] - np.maximum(low_a - high_b, 0)[0, 0]
    between = traits.day[b] - traits.day[a]
    columns += [both[0, 0] * squash(apart), both[0, 0] * squash(np.abs(apart)), squash(between)]
    columns += [between <= step for step in _DAY_STEPS]
    # What starts after a's note was written cannot be in it.
    columns += [(trust_b * case).sum(axis=(0, 1)) for case in (low_b > traits.day[a], high_b < traits.day[a])]
    columns.append((trust_b * ((low_b <= traits.day[a]) & (traits.day[a] <= high_b))).sum(axis=(0, 1)))
    columns += [traits.day[a] >= traits.admitted[b], traits.day[a] < traits.admitted[b]]
    columns.append((trust_a * (high_a < traits.admitted[b])).sum(axis=(0, 1)))
    stop = np.where(np.isfinite(traits.stop).all(axis=1), traits.stop[:, 1], np.nan)
    columns += [trust_b[0, 0] * (stop[a] < low_b[0, 0]), trust_a[0, 0] * (stop[b] < low_a[0, 0])]
    return [*columns, stop[a] == stop[b], stop[b] < traits.day[a], squash(np.abs(stop[a] - stop[b]))]


def layout_columns(traits: Traits, a: Ints, b: Ints) -> list[Column]:
    sentence, first, last, sections, leading = traits.layout.T
    same_note = traits.note[a] == traits.note[b]
    sentences = np.where(same_note, sentence[b] - sentence[a], np.nan)
    tokens = np.where(sentences == 0, first[b] - last[a], np.nan)
    columns = [same_note, sentences == 0, sentences == 1, squash(sentences), tokens <= 1, tokens <= 4, squash(tokens)]
    columns += [
        same_note & (sections[a] == sections[b]),
        same_note & (b - a == 1),
        squash(traits.note[b] - traits.note[a]),
    ]
    return columns + [(tokens <= 2) & (leading[b] == mark) for mark in LEADING_WORDS.values()]


def _rivalry(traits: Traits, a: Ints, b: Ints, same: Column, likeness: Column) -> list[Column]:
    """How a compares with b's other candidates, and what those of b's concept did between the two."""
    first = np.searchsorted(b, b)
    place = np.arange(len(b)) - first
    rival = np.zeros((len(traits.note), place.max(initial=0) + 1), np.intp)
    is_same, alike = np.zeros(rival.shape, bool), np.zeros(rival.shape, np.float32)
    rival[b, place], is_same[b, place], alike[b, place] = a, same, likeness
    since = is_same[b] & (rival[b] > a[:, None])
    low, high, trust = traits.guesses[rival[b], 0].transpose(2, 0, 1)
    begun = (since * trust * (low > traits.day[a, None])).max(axis=1, initial=0)
    fits = is_same[b] * trust * ((low <= traits.guesses[b, :1, 1]) & (traits.guesses[b, :1, 0] <= high))
    rivals = is_same[b].sum(axis=1)
    columns: list[Column] = [place == 0, squash(place), rivals > 0, squash(rivals), since.sum(axis=1) > 0]
    columns += [begun, likeness - alike[b].max(axis=1), (fits * (rival[b] != a[:, None])).max(axis=1)]
    columns.append((is_same[b] & (traits.note[rival[b]] == traits.note[a, None])).sum(axis=1) > same)
    columns.append(np.bincount(a, same, len(traits.note))[a] > same)
    for name in ("ended", "<restart", "<repetition", "<onset"):
        columns.append((since * flag(traits, name)[rival[b]]).max(axis=1))
    return columns


def coreference_features(traits: Traits, pairs: Ints) -> PairFeatures:
    """`pairs` must be sorted by b, and each b's partners by likeness."""
    a, b = pairs.T
    counts, sizes = bags.shared(traits.bags, pairs), bags.sizes([each.marked for each in traits.bags])
    a_is_wider, b_is_wider = bags.is_wider(traits.bags, a, b), bags.is_wider(traits.bags, b, a)
    likeness, meaning = (np.einsum("ij,ij->i", each[a], each[b]) for each in (traits.name, traits.meaning))
    columns = [2 * likeness, *(np.clip(4 * (likeness - step), 0, 1) for step in (0.1, 0.3, 0.5, 0.7))]
    columns += [meaning, meaning > 0.85, a_is_wider > 0, b_is_wider > 0]
    columns.append((traits.flags[a, :5] * traits.flags[b, :5]).max(axis=1))
    # Two names that the vocabulary knows, and knows to be different things, however alike they look.
    named = flag(traits, "known") * (1 - flag(traits, "vague"))
    columns.append(named[a] * named[b] * (counts[0] + a_is_wider + b_is_wider == 0))
    columns.append(columns[-1] * (counts[2] > 0))
    smaller, either = np.minimum(sizes[:, a], sizes[:, b]), sizes[:, a] + sizes[:, b] - counts
    overlaps = (
        counts > 0,
        (counts == 0) & (smaller > 0),
        counts / np.maximum(smaller, 1),
        counts / np.maximum(either, 1),
    )
    columns += list(np.stack(overlaps, axis=1).reshape(len(counts) * len(overlaps), len(pairs)))
    columns += (
        _rivalry(traits, a, b, counts[0] > 0, likeness) + date_columns(traits, a, b) + layout_columns(traits, a, b)
    )
    return PairFeatures(pairs, own_features(traits), stack(columns))
