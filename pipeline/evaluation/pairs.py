"""Scores of what the aligner is given: each note's order, and the pairs across notes."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from clinseq.pipeline.corpora.labels import GoldEvent, GoldPatient
from clinseq.pipeline.corpora.matching import best_overlaps
from clinseq.pipeline.evaluation.tally import Figures, Tally
from clinseq.pipeline.records import Item, Mention, NoteSequence, Pair
from clinseq.pipeline.times.days import wholly_before

_CALIBRATION_BINS = 10


class _Known(NamedTuple):
    """An item, with the gold event that most of its mentions stand for."""

    item: Item
    first: Mention
    rank: int
    event: GoldEvent


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def score_pairs(
    gold: GoldPatient,
    mentions: Sequence[Mention],
    sequences: Sequence[NoteSequence],
    pairs: Sequence[Pair],
    tally: Tally,
) -> None:
    by_id, events = {mention.id: mention for mention in mentions}, {event.id: event for event in gold.events}
    overlaps = best_overlaps(mentions, gold.mentions)
    event_of = {m.id: gold.mentions[at].event for m, at in zip(mentions, overlaps, strict=True) if at is not None}
    rank_of = {e.item: e.rank for sequence in sequences for e in sequence.endpoints if e.edge == "start"}
    items = [item for sequence in sequences for item in sequence.items if item.id in rank_of]
    known = []
    for item in items:
        names = Counter(event_of.get(mention) or "" for mention in item.mentions)
        if name := next((name for name, _ in names.most_common() if name in events), None):
            known.append(_Known(item, by_id[item.mentions[0]], rank_of[item.id], events[name]))
    scored = {(pair.a, pair.b): pair for pair in pairs}
    for a, b in combinations(known, 2):
        if a.first.note == b.first.note:
            _score_within_note(a, b, tally)
        else:
            _score_across_notes(a, b, scored.get((a.item.id, b.item.id)), tally)
    ranks = {mention: rank_of[item.id] for item in items for mention in item.mentions}
    found = [None if at is None else ranks.get(mentions[at].id) for at in best_overlaps(gold.mentions, mentions)]
    for link in gold.links:
        first, second = found[link.first], found[link.second]
        if link.relation == "before" and first is not None and second is not None:
            tally.add(links=1, links_right=(1 + _sign(second - first)) / 2)
            tally.add(links_in_text_order=gold.mentions[link.first].start < gold.mentions[link.second].start)


def _score_within_note(a: _Known, b: _Known, tally: Tally) -> None:
    if a.event.rank is None or b.event.rank is None or a.event is b.event:
        return
    wanted, given = _sign(a.event.rank - b.event.rank), _sign(a.rank - b.rank)
    tally.add(in_note=1, in_note_same=wanted == given)
    if wanted:
        tally.add(in_note_ordered=1, in_note_right=(1 + wanted * given) / 2)
        if wanted == -given:
            tally.fault("order", "reversed", a.first, f"{a.event.id} {'<' if wanted < 0 else '>'} {b.event.id}")


def _score_across_notes(a: _Known, b: _Known, pair: Pair | None, tally: Tally) -> None:
    same, probability = a.event is b.event, pair.corefer if pair else 0.0
    tally.add(same=same, called_same=probability >= 0.5, same_right=same and probability >= 0.5)
    if probability:
        tally.add(
            **{f"bin{min(int(probability * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)}": probability - same}, binned=1
        )
    if same != (probability >= 0.5):
        tally.fault("pairs", "unlinked" if same else "linked", b.first, a.first.id, probability)
    if same or a.event.rank is None or b.event.rank is None:
        return
    first, second = a.item.start, b.item.start
    given = None
    if pair and (order := pair.order.get("start-start")):
        given = max((order.before, -1), (order.simultaneous, 0), (order.after, 1))[1]
    elif wholly_before(first, second):
        given = -1
    elif wholly_before(second, first):
        given = 1
    tally.add(related=1, relation_given=given is not None, relation_right=given == _sign(a.event.rank - b.event.rank))


def pair_figures(tally: Tally) -> dict[str, Figures]:
    binned = tally.counts.get("binned")
    off = sum(abs(tally.counts.get(f"bin{number}", 0)) for number in range(_CALIBRATION_BINS))
    return {
        "order": {
            "pairs_right": tally.share("in_note_right", "in_note_ordered"),
            "pairs_right_with_ties": tally.share("in_note_same", "in_note"),
            "links_right": tally.share("links_right", "links"),
            "links_in_text_order": tally.share("links_in_text_order", "links"),
        },
        "pairs": {
            "coreference_precision": tally.share("same_right", "called_same"),
            "coreference_recall": tally.share("same_right", "same"),
            "coreference_calibration_error": off / binned if binned else None,
            "relation_precision": tally.share("relation_right", "relation_given"),
            "relation_recall": tally.share("relation_right", "related"),
        },
    }
