"""Which of two events starts first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints, Maxent, softmax
from clinseq.pipeline.pairs.order_features import order_features
from clinseq.pipeline.pairs.traits import Traits
from clinseq.pipeline.times.days import bounds
from clinseq.pipeline.times.event_dates import Dated

RELATIONS = ("before", "simultaneous", "after")


def with_dates(groups: Traits, dated: Sequence[Dated]) -> Traits:
    """The groups, with the dates that all their mentions together give."""
    starts = [each.start.guess for each in dated]
    return replace(groups, start=bounds(starts), stop=bounds(each.stop for each in dated))


def relate(mentions: Traits, groups: Traits, pairs: Ints, model: Maxent) -> Floats:
    """The probability of each of RELATIONS between the starts of each pair."""
    if not len(pairs):
        return np.zeros((0, len(RELATIONS)), np.float32)
    return softmax(order_features(mentions, groups, pairs).scores(model))
