"""The F1 of a whole population of HMM vectors at once: the tuners' fitness.

Arrays keep the members on their last axis, so one pass of Viterbi decodes them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.tempeval.hmm import Hmm
from clinseq.pipeline.tempeval.tasks import SPAN_LABELS, Example

_OUTSIDE, _BEGIN, _INSIDE = range(len(SPAN_LABELS))
# Few enough that one step's scores, for 150 members, stay in the processor's cache.
_SENTENCES_AT_ONCE = 128


class Encoded(NamedTuple):
    """A sentence as numbers: for each token its row in the HMM's table, its gold state, and whether it is a head."""

    rows: Ints
    states: Ints
    is_head: NDArray[np.bool_]


@dataclass(frozen=True)
class Batch:
    """Sentences end to end, longest first. `steps[n]` are the places of their nth tokens."""

    tokens: Encoded
    steps: list[Ints]


def encode(hmm: Hmm, example: Example) -> Encoded:
    is_head = np.zeros(len(example.tokens), np.bool_)
    is_head[example.heads] = True
    return Encoded(hmm.rows(example.tokens), np.array([hmm.labels.index(label) for label in example.labels]), is_head)


def batches(sentences: Sequence[Encoded]) -> list[Batch]:
    ordered = sorted(sentences, key=lambda sentence: -len(sentence.rows))
    found = []
    for first in range(0, len(ordered), _SENTENCES_AT_ONCE):
        some = ordered[first : first + _SENTENCES_AT_ONCE]
        lengths = np.array([len(sentence.rows) for sentence in some])
        starts = np.cumsum(lengths) - lengths
        reaching = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()
        steps = [starts[:count] + step for step, count in enumerate(reaching)]
        found.append(Batch(Encoded(*map(np.concatenate, zip(*some, strict=True))), steps))
    return found


def decode(tables: Floats, batch: Batch) -> NDArray[np.int8]:
    """The best state of each token for each member. `tables` is indexed by row, state and member."""
    _, states, members = tables.shape
    transitions = tables[1 : 1 + states]
    rows = batch.tokens.rows
    best = [tables[0] + tables[rows[batch.steps[0]]]]
    for places in batch.steps[1:]:
        best.append((best[-1][: len(places), :, None] + transitions).max(axis=1) + tables[rows[places]])
    into = transitions.transpose(1, 2, 0)
    every = np.arange(members)
    decoded = np.empty((len(rows), members), np.int8)
    following = np.empty((0, members), np.intp)
    for places, scores in zip(reversed(batch.steps), reversed(best), strict=True):
        by_member = scores.transpose(0, 2, 1)
        by_member[: len(following)] += into[following, every]
        decoded[places] = following = by_member.argmax(axis=2)
    return decoded


def tally(hmm: Hmm, tables: Floats, some: Sequence[Batch]) -> Ints:
    """Right, predicted and gold counts, for each class and member. Spans are one class."""
    if hmm.labels == SPAN_LABELS:
        return np.asarray(sum(_span_tally(decode(tables, batch), batch) for batch in some))
    return np.asarray(sum(_head_tally(decode(tables, batch), batch, len(hmm.labels)) for batch in some))


def mean_f1(counts: Ints) -> NDArray[np.float64]:
    """Each member's F1, averaged over the classes."""
    right, predicted, gold = counts
    return np.asarray((2 * right / np.maximum(predicted + gold, 1)).mean(axis=0))


def _span_tally(decoded: NDArray[np.int8], batch: Batch) -> Ints:
    gold = batch.tokens.states
    # As in `to_spans`, an I that follows no span begins one.
    continues = np.zeros((len(gold) + 1, decoded.shape[1]), np.bool_)
    continues[1:-1] = (decoded[1:] == _INSIDE) & (decoded[:-1] != _OUTSIDE)
    continues[batch.steps[0]] = False
    begins = (decoded != _OUTSIDE) & ~continues[:-1]
    marked = np.flatnonzero(gold != _OUTSIDE)
    gold_begins = gold[marked] == _BEGIN
    gold_goes_on = np.append(gold, _OUTSIDE)[marked + 1] == _INSIDE
    agrees = (continues[marked + 1] == gold_goes_on[:, None]) & (begins[marked] | ~gold_begins[:, None])
    right = np.logical_and.reduceat(agrees, np.flatnonzero(gold_begins)).sum(axis=0)
    return np.array([[right], [begins.sum(axis=0)], [np.full_like(right, gold_begins.sum())]])


def _head_tally(decoded: NDArray[np.int8], batch: Batch, classes: int) -> Ints:
    each = np.arange(classes)[:, None, None]
    predicted = decoded[batch.tokens.is_head] == each
    gold = np.broadcast_to(batch.tokens.states[batch.tokens.is_head, None] == each, predicted.shape)
    return np.array([(predicted & gold).sum(axis=1), predicted.sum(axis=1), gold.sum(axis=1)])
