"""From one patient's mentions to each note's sequence, and the scored pairs between their items."""

from collections.abc import Iterator, Sequence

import numpy as np

from clinseq.pipeline.garbage import collector_paused
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.models import Models
from clinseq.pipeline.ordering.ranker import rank_note
from clinseq.pipeline.pairs import traits
from clinseq.pipeline.pairs.candidates import contemporary_pairs
from clinseq.pipeline.pairs.coreference import Coreference, resolve
from clinseq.pipeline.pairs.relations import relate, with_dates
from clinseq.pipeline.records import Extraction, Item, Mention, Pair, Relation
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.text.words import wordings
from clinseq.pipeline.timeline.bindings import NO_BINDINGS, Bindings
from clinseq.pipeline.timeline.problem import Scored
from clinseq.pipeline.times.event_dates import Dated, EventDater

# An item is paired with the first item of its likely event, and with this many of the latest.
_RESTATEMENTS = 6
_LEAST_NEARNESS = 0.02
_EVEN = 0.5


@collector_paused()
def score(extraction: Extraction, models: Models, settings: Settings, bindings: Bindings = NO_BINDINGS) -> Scored:
    mentions = [mention for mention in extraction.mentions if not mention.excluded]
    if not mentions:
        return Scored([], [])
    sentences = wordings(extraction.notes, extraction.sentences)
    singly = traits.of_mentions(extraction.notes, sentences, mentions, models.vocabulary, models.likeness)
    row = {mention.id: number for number, mention in enumerate(mentions)}
    coreference = resolve(singly, models.coreference, models.gathering, settings.timeline, *bindings.rows(row))
    groups = traits.of_groups(singly, coreference.groups)
    dater = EventDater(extraction, bindings.starts, bindings.stops)
    dated = dater.date(groups.mentions, models.event_dates, settings.timeline.date_confidence)
    groups = with_dates(groups, dated)
    ordered = contemporary_pairs(groups)
    relations = relate(singly, groups, ordered, models.order)

    items = [list(_items(each)) for each in dated]
    in_note: dict[str, list[tuple[Item, int]]] = {note.id: [] for note in extraction.notes}
    for event, own in enumerate(items):
        for note, item in own:
            in_note[note].append((item, event))
    leans: dict[int, dict[int, float]] = {}
    for (a, b), lean in zip(ordered.tolist(), (relations[:, 0] - relations[:, 2]).tolist(), strict=True):
        leans.setdefault(b, {})[a] = -lean
    sequences = [
        rank_note(note, [item for item, _ in own], events, leans, [dated[event].is_instant for event in events])
        for note, own in in_note.items()
        if (events := [event for _, event in own])
    ]
    listed = [[item for _, item in own] for own in items]
    return Scored(sequences, _pairs(mentions, listed, coreference, ordered, relations), dater)


def _items(dated: Dated) -> Iterator[tuple[str, Item]]:
    """An item takes the dates of its likely event, since most restatements give none of their own."""
    by_note: dict[str, list[str]] = {}
    for mention in dated.mentions:
        by_note.setdefault(mention.note, []).append(mention.id)
    return ((note, Item(ids[0], tuple(ids), dated.start.guess, dated.stop)) for note, ids in by_note.items())


def _pairs(
    mentions: Sequence[Mention],
    items: Sequence[Sequence[Item]],
    coreference: Coreference,
    ordered: Ints,
    relations: Floats,
) -> list[Pair]:
    """In the order of the later item, and then of the earlier."""
    row = {mention.id: number for number, mention in enumerate(mentions)}
    item_row = {row[mention]: row[item.id] for own in items for item in own for mention in item.mentions}
    attachment = coreference.attachment.tolist()
    same: dict[tuple[int, int], float] = {}
    for own in items:
        firm = [(row[item.id], max(attachment[row[mention]] for mention in item.mentions)) for item in own]
        for place, (b, of_b) in enumerate(firm[1:], 1):
            for a, of_a in (firm[0], *firm[max(place - _RESTATEMENTS, 1) : place]):
                same[b, a] = min(max(of_a * of_b, _EVEN + _LEAST_NEARNESS), 1)
    for (a, b), nearness in zip(coreference.near.tolist(), coreference.nearness.tolist(), strict=True):
        if nearness >= _LEAST_NEARNESS:
            key = max(item_row[a], item_row[b]), min(item_row[a], item_row[b])
            same[key] = max(same.get(key, 0), min(nearness, _EVEN - _LEAST_NEARNESS))
    first = [row[own[0].id] for own in items]
    rounded = relations.astype(np.float64).round(3).tolist()
    order = {(first[b], first[a]): Relation(*shares) for (a, b), shares in zip(ordered.tolist(), rounded, strict=True)}
    return [
        Pair(
            mentions[a].id,
            mentions[b].id,
            round(same.get((b, a), 0.0), 3),
            {"start-start": order[b, a]} if (b, a) in order else {},
        )
        for b, a in sorted(same.keys() | order.keys())
    ]
