"""The two pair classifiers: whether two rows are one event, and which starts first."""

import numpy as np

from clinseq.pipeline.maxent import Floats, Ints, Maxent, softmax
from clinseq.pipeline.pairs.candidates import alike_pairs
from clinseq.pipeline.pairs.features import PairFeatures, coreference_features, order_features
from clinseq.pipeline.pairs.traits import Traits

RELATIONS = ("before", "simultaneous", "after")
_ALIKE_IN_NOTE, _ALIKE_ACROSS_NOTES = 5, 10


def coreference_candidates(traits: Traits, within_note: bool) -> PairFeatures:
    most = _ALIKE_IN_NOTE if within_note else _ALIKE_ACROSS_NOTES
    return coreference_features(traits, alike_pairs(traits, within_note, most))


def corefer(traits: Traits, model: Maxent, within_note: bool) -> tuple[Ints, Floats]:
    """The candidate pairs, and the probability that each is one event."""
    features = coreference_candidates(traits, within_note)
    return features.pairs, softmax(features.scores(model))[:, 1]


def relate(traits: Traits, pairs: Ints, model: Maxent) -> Floats:
    """The probability of each of RELATIONS between the starts of each pair, if they are different events."""
    if not len(pairs):
        return np.zeros((0, len(RELATIONS)), np.float32)
    return softmax(order_features(traits, pairs).scores(model))
