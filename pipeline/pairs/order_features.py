"""Features that say which of two events starts first."""

import numpy as np

from clinseq.pipeline.events.cues import cue_kinds
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.pairs.features import (
    Column,
    PairFeatures,
    date_columns,
    layout_columns,
    own_features,
    squash,
    stack,
)
from clinseq.pipeline.pairs.traits import Traits, flag, group_numbers

# Two mentions meet if they stand at most this many mentions apart, in one sentence or in two that follow each other.
_MEETING = 6
_NOTES_COMPARED = 3


def _cues_passed(mentions: Traits) -> Floats:
    """Counts of the cues up to each mention, so that those between two mentions are a difference."""
    kinds = {kind: column for column, kind in enumerate(cue_kinds())}
    passed = np.zeros((len(mentions.places), len(kinds)), np.float32)
    cells = [
        (row, kinds[kind])
        for row, (earlier, place) in enumerate(zip([None, *mentions.places], mentions.places, strict=False))
        for cue in place.cues
        if (earlier.first if earlier and earlier.wording is place.wording else 0) <= cue.first < place.first
        for kind in cue.kinds
    ]
    passed[tuple(np.array(cells, np.intp).reshape(-1, 2).T)] = 1
    return passed.cumsum(axis=0)


def _meetings(mentions: Traits, groups: Traits, pairs: Ints) -> list[Column]:
    """Where the two are told together: how often each comes first, and the words of their closest meeting."""
    group, count = group_numbers(groups.rows), len(groups.rows)
    sentence = mentions.layout[:, 0]
    right = np.repeat(np.arange(len(group)), _MEETING)
    left = right - np.tile(np.arange(1, _MEETING + 1), len(group))
    left, right = left[left >= 0], right[left >= 0]
    met = (mentions.note[left] == mentions.note[right]) & (sentence[right] - sentence[left] <= 1)
    left, right = left[met], right[met]
    apart = sentence[right] - sentence[left]
    keys = group[left] * count + group[right]
    order = np.lexsort((left, right - left, apart, keys))
    # The padding answers for the pairs that never meet.
    keys, left, right, apart = (
        np.append(each[order], end) for each, end in ((keys, count**2), (left, 0), (right, 0), (apart, 0))
    )
    passed = _cues_passed(mentions)
    telling = np.column_stack(
        [
            flag(mentions, name)
            for name in ("past_tense", "<onset", "<history", "<definite", "<following", "<finding", "verb")
        ]
    )
    columns: list[Column] = []
    for first, second in (pairs.T, pairs.T[::-1]):
        at = keys.searchsorted(first * count + second)
        times = keys.searchsorted(first * count + second, "right") - at
        weight = (times > 0) * np.where(apart[at] == 0, 1, 0.5)
        words = np.hstack([(passed[right[at]] - passed[left[at]]).clip(0, 1), telling[left[at]], telling[right[at]]])
        columns += [
            *(words.T * weight),
            weight == 1,
            weight == 0.5,
            squash(times),
            weight / np.maximum(right[at] - left[at], 1),
        ]
        columns += [weight * (mentions.note[left[at]] == groups.note[each]) for each in pairs.T]
    return columns


def _told_order(mentions: Traits, groups: Traits, pairs: Ints) -> list[Column]:
    """In the first notes that speak of each, which is named first, and which is named last."""
    spans = np.full((len(groups.rows), _NOTES_COMPARED, 3), -1)
    note_of = mentions.note.tolist()
    for number, rows in enumerate(groups.rows):
        told: dict[int, list[int]] = {}
        for row in rows:
            told.setdefault(note_of[row], [note_of[row], row, row])[2] = row
        spans[number, : len(told)] = list(told.values())[:_NOTES_COMPARED]
    (note_a, first_a, last_a), (note_b, first_b, last_b) = (
        spans[pairs[:, 0]].T[:, :, None],
        spans[pairs[:, 1]].T[:, None],
    )
    both = (note_a == note_b) & (note_a >= 0)
    cases = (first_a < first_b, first_a > first_b, last_a < last_b, last_a > last_b, last_a < first_b, last_b < first_a)
    columns: list[Column] = [2 * squash((both & case).sum(axis=(0, 1))) for case in cases]
    return [
        *columns,
        both.any(axis=(0, 1)),
        both[0, 0] * squash(last_b - last_a)[0, 0],
        both[0, 0] * squash(first_b - first_a)[0, 0],
    ]


def order_features(mentions: Traits, groups: Traits, pairs: Ints) -> PairFeatures:
    a, b = pairs.T
    starts = np.where(np.isfinite(groups.start), groups.start, np.nan)
    (low_a, high_a), (low_b, high_b) = starts[a].T, starts[b].T
    columns = date_columns(groups, a, b) + layout_columns(groups, a, b)
    columns += _meetings(mentions, groups, pairs) + _told_order(mentions, groups, pairs)
    columns += [np.isnan(low_a), np.isnan(low_b), squash(high_a - low_a), squash(high_b - low_b)]
    columns += [squash(low_b - low_a), squash(high_b - high_a), squash((low_b + high_b - low_a - high_a) / 2)]
    columns += [squash(groups.day[a] - low_a), squash(groups.day[b] - low_b), squash(groups.day[a] - low_b)]
    columns += [np.einsum("ij,ij->i", each[a], each[b]) for each in (groups.meaning, groups.name)]
    return PairFeatures(pairs, own_features(groups), stack(columns))
