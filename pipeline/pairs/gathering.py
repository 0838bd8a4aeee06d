"""A second look at coreference, between whole groups of mentions.

"The scan" or "her cancer" says too little to be matched with any one mention. It can be matched with a group, which
has all its names and dates, and against the group's rivals. Each group chooses one earlier group, or none.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints, Maxent
from clinseq.pipeline.pairs.features import Column, PairFeatures, coreference_features, squash, stack
from clinseq.pipeline.pairs.likeness import unit
from clinseq.pipeline.pairs.traits import Traits, flag, group_numbers

_MOST_RIVALS = 7
_LEAST_LINK = 0.004
_AROUND = np.array([-3, -2, -1, 1, 2, 3])
_EPISODE_DAYS = 14


def gathering_features(mentions: Traits, groups: Traits, links: Ints, probabilities: Floats) -> PairFeatures:
    """The pairs of groups that scored `links` of mentions connect, sorted by the later group."""
    group = group_numbers(groups.rows)
    ends = np.sort(group[links], axis=1)
    across = ends[:, 0] != ends[:, 1]
    keys, which = np.unique(ends[across] @ [1, len(groups.rows)], return_inverse=True)
    best, count = np.zeros(len(keys)), np.bincount(which)
    np.maximum.at(best, which, probabilities[across])
    mean = np.bincount(which, probabilities[across]) / np.maximum(count, 1)
    later, earlier = np.divmod(keys, len(groups.rows))
    order = np.lexsort((-best, later))
    order = order[(np.arange(len(order)) - np.searchsorted(later, later) < _MOST_RIVALS) & (best[order] >= _LEAST_LINK)]
    a, b, best, mean = earlier[order], later[order], best[order], mean[order]

    top = np.searchsorted(b, b)
    columns = [best, mean, np.log(best) / 4, np.log(mean + 1e-4) / 4, squash(count[order]), best - best[top]]
    columns += [np.bincount(b, best, len(groups.rows))[b] - best, *_interleaving(mentions, groups, a, b)]
    columns += _exact_names(mentions, groups, a, b) + _company(mentions, groups, a, b)
    features = coreference_features(groups, np.column_stack([a, b]))
    return replace(features, joint=np.hstack([features.joint, stack(columns)]))


def _interleaving(mentions: Traits, groups: Traits, a: Ints, b: Ints) -> list[Column]:
    """How a's mentions lie around b's first, and what the nearest before it says."""
    total = len(mentions.rows)
    keys = np.sort(group_numbers(groups.rows) * total + np.arange(total))
    first, last = np.array([(rows[0], rows[-1]) for rows in groups.rows]).T
    nearest = keys[np.searchsorted(keys, a * total + first[b]) - 1] % total
    sentence = mentions.layout[:, 0]
    same_note = mentions.note[nearest] == groups.note[b]
    sentences = np.where(same_note, sentence[first[b]] - sentence[nearest], np.nan)
    of_type = mentions.flags[:, :5].cumsum(axis=0)
    passed = ((of_type[first[b] - 1] - of_type[nearest]) * mentions.flags[nearest, :5]).sum(axis=1)
    note_of = mentions.note.tolist()
    notes = [{note_of[row] for row in rows} for rows in groups.rows]
    shared = np.array([len(notes[x] & notes[y]) for x, y in zip(a.tolist(), b.tolist(), strict=True)])
    spread = np.array(list(map(len, notes)))
    columns = [same_note, sentences == 0, squash(sentences), passed == 0, squash(passed), last[a] > first[b]]
    columns += [last[a] > last[b], shared > 0, shared > 1, shared / spread[a], shared / spread[b], spread[b] == 1]
    columns += [squash(groups.day[b] - mentions.day[nearest]), squash(groups.note[b] - mentions.note[nearest])]
    columns += [flag(mentions, name)[nearest] for name in ("ended", "ongoing", "stop_dated", "<ending", ">ending")]
    return columns + [flag(mentions, name)[first[b]] for name in ("overlap", "before", "vague", "<definite", "<onset")]


def _exact_names(mentions: Traits, groups: Traits, a: Ints, b: Ints) -> list[Column]:
    """Two drugs are no closer for both being called "the antibiotic", so vague names are left out here."""
    group, is_exact = group_numbers(groups.rows), flag(mentions, "vague") == 0
    names = np.zeros_like(groups.name)
    exact = np.flatnonzero(is_exact)
    exact = exact[group[exact].argsort(kind="stable")]
    named, cuts = np.unique(group[exact], return_index=True)
    names[named] = np.add.reduceat(mentions.name[exact], cuts)
    names = unit(names)
    has_one = np.count_nonzero(names, axis=1) > 0
    both = has_one[a] & has_one[b]
    likeness = np.einsum("ij,ij->i", names[a], names[b])
    concepts: list[set[str]] = [set() for _ in groups.rows]
    for row in np.flatnonzero(is_exact * flag(mentions, "known")).tolist():
        concepts[group[row]] |= mentions.bags[row].concepts
    differ = [
        bool(concepts[x] and concepts[y])
        and concepts[x].isdisjoint(concepts[y] | groups.bags[y].broader)
        and concepts[y].isdisjoint(groups.bags[x].broader)
        for x, y in zip(a.tolist(), b.tolist(), strict=True)
    ]
    kinds = groups.flags[b, :5].T * np.array(differ, bool)
    return [both, has_one[a], has_one[b], 2 * likeness, both * np.clip(2 - 4 * likeness, 0, 1), *kinds]


def _company(mentions: Traits, groups: Traits, a: Ints, b: Ints) -> list[Column]:
    """A restatement is told among events of the original's time, and a new episode among new ones."""
    group = group_numbers(groups.rows)
    first = np.array([rows[0] for rows in groups.rows])[b]
    around = (first[:, None] + _AROUND).clip(0, len(group) - 1)
    near = mentions.note[around] == groups.note[b, None]
    first_told = groups.note[group[around]]
    columns: list[Column] = [2 * (near & (first_told == groups.note[each, None])).mean(axis=1) for each in (a, b)]
    low, high, trust = groups.guesses[group[around], 0].transpose(2, 0, 1)
    own_low, own_high, own_trust = groups.guesses[a, 0].T[:, :, None]
    later, earlier = low > own_high + _EPISODE_DAYS, high < own_low - _EPISODE_DAYS
    return columns + [
        2 * (near * trust * own_trust * case).mean(axis=1) for case in (~later & ~earlier, later, earlier)
    ]


def choice_shares(features: PairFeatures, model: Maxent) -> Floats:
    """The probability that each pair's a is b's choice. Choosing none is a row without features."""
    none = model.numeric_scores(np.zeros((1, len(model.numeric)), np.float32))[0, 0]
    odds = np.exp(np.clip(features.scores(model)[:, 0] - none, -30, 30).astype(np.float64))
    b = features.pairs[:, 1]
    return np.asarray(odds / (1 + np.bincount(b, odds)[b]), np.float32)


def chosen_joins(pairs: Ints, shares: Floats, threshold: float) -> Sequence[int]:
    """The pairs to join: each group's best, if it is likely enough to be any of the earlier groups."""
    b = pairs[:, 1]
    order = np.lexsort((-shares, b))
    best = order[np.flatnonzero(np.diff(b[order], prepend=-1))]
    # Rivals that share the doubt count for half, since a join with the wrong one is still a mistake.
    support = (shares[best] + np.bincount(b, shares)[b[best]]) / 2
    joins: list[int] = best[support >= threshold].tolist()
    return joins


def one_each(pairs: Ints, shares: Floats, joins: Sequence[int]) -> list[int]:
    """The likeliest joins that share no group. A chain could join two drugs by way of "the antibiotic"."""
    taken: set[int] = set()
    kept = []
    for join in sorted(joins, key=lambda join: -shares[join]):
        if taken.isdisjoint(ends := pairs[join].tolist()):
            taken.update(ends)
            kept.append(join)
    return kept
