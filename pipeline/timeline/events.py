"""From the aligner's merges and ranks to the events that a reviewer reads."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from clinseq.fst.problem import Alignment, Floats, Ints
from clinseq.pipeline.errors import InputError
from clinseq.pipeline.models import Models
from clinseq.pipeline.records import Event, Extraction, Item, Mention, Passage, PossiblySame, When
from clinseq.pipeline.settings import TimelineSettings
from clinseq.pipeline.timeline.bindings import Bindings
from clinseq.pipeline.timeline.conflicts import date_conflict, polarity_conflict, side_conflict
from clinseq.pipeline.timeline.naming import name_event
from clinseq.pipeline.timeline.problem import Scored, item_rows
from clinseq.pipeline.times.days import bounds
from clinseq.pipeline.times.event_dates import Dated, EventDater

_MOST_POSSIBLY_SAME = 5


@dataclass
class EventBuilder:
    """The aligner calls `date` when it has merged the items; `events` then describes its result."""

    extraction: Extraction
    scored: Scored
    models: Models
    settings: TimelineSettings
    bindings: Bindings
    _dated: dict[int, Dated] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._reviewed = self.bindings.reviewed()
        record, dater = (self.extraction, self.bindings.starts, self.bindings.stops), self.scored.dater
        self._dater = (
            dater if dater and (dater.extraction, dater.starts, dater.stops) == record else EventDater(*record)
        )
        self._place = {mention.id: place for place, mention in enumerate(self.extraction.mentions)}
        named = [name for item in self.scored.items() for name in item.mentions]
        if not all(item.mentions for item in self.scored.items()) or not self._place.keys() >= set(named):
            raise InputError("sequences.jsonl has an item without mentions, or with one that mentions.jsonl lacks")
        if len(set(named)) < len(named):
            raise InputError("sequences.jsonl lists a mention twice")
        mentions = self.extraction.mentions
        self._of_item = [[mentions[self._place[name]] for name in item.mentions] for item in self.scored.items()]
        self._denials: dict[str, list[Mention]] = {}
        for mention in self.extraction.mentions:
            if mention.excluded == "negated":
                self._denials.setdefault(mention.concept, []).append(mention)

    def date(self, event: Ints) -> tuple[Floats, Floats]:
        rows = _members(event)
        groups = [
            sorted((m for row in own for m in self._of_item[row]), key=lambda m: self._place[m.id]) for own in rows
        ]
        items = self.scored.items()
        groups = [
            _with_given_dates(group, [items[row] for row in own]) for group, own in zip(groups, rows, strict=True)
        ]
        dated = self._dater.date(groups, self.models.event_dates, self.settings.date_confidence)
        self._dated = {own[0]: each for own, each in zip(rows, dated, strict=True)}
        days = np.stack([bounds(each.start.guess for each in dated), bounds(each.stop for each in dated)], axis=1)
        low, high = days[:, :, 0], days[:, :, 1]
        low[:, 1] = low.max(axis=1)
        high[:, 1] = np.maximum(high[:, 1], low[:, 1])
        high[:, 0] = high.min(axis=1)
        return low, high

    def events(self, alignment: Alignment) -> list[Event]:
        rows = _members(alignment.event)
        dated = [self._dated[own[0]] for own in rows]
        ids = ["e-" + hashlib.sha256(each.mentions[0].id.encode()).hexdigest()[:12] for each in dated]
        close = self._close_events(alignment.event.tolist())
        merged = alignment.merge_confidence.round(3).tolist()
        events = []
        for number, (own, each) in enumerate(zip(rows, dated, strict=True)):
            belonging = {mention.id: merged[row] for row in own for mention in self._of_item[row]}
            event = self._event(ids[number], each, belonging, int(alignment.start_rank[number]) + 1)
            stop_rank = alignment.stop_rank[number]
            if event.stop.status == "ended":
                lasting = int(stop_rank) + 1 if stop_rank < np.inf else None
                event = replace(event, stop_rank=event.rank if each.is_instant else lasting)
            events.append(
                replace(
                    event,
                    rank_confidence=round(float(alignment.place_confidence[number]), 3),
                    possibly_same=tuple(PossiblySame(ids[other], share) for other, share in close.get(number, ())),
                )
            )
        return events

    def _event(self, name: str, dated: Dated, belonging: dict[str, float], rank: int) -> Event:
        vocabulary, witnesses, start = self.models.vocabulary, dated.witnesses, dated.start.shown
        named = name_event(witnesses, vocabulary)
        chronic = vocabulary.lookup(named.concept, named.type).chronic
        denials = self._denials.get(named.concept, ())
        conflicts = [*date_conflict(witnesses, start), *side_conflict(witnesses)]
        conflicts += polarity_conflict(
            witnesses[0], named.side, (start, dated.stop), denials, self._dater.notes, chronic
        )
        return Event(
            id=name,
            label=named.label,
            type=named.type,
            concept=named.concept,
            broader=vocabulary.broader(named.concept),
            codes=named.codes,
            side=named.side,
            site=named.site,
            modality="hedged" if all(mention.modality == "hedged" for mention in witnesses) else "actual",
            confidence=max(mention.presence for mention in witnesses),
            rank=rank,
            start=start,
            stop=dated.stop,
            mentions=tuple(
                Passage(m.id, m.note, m.start, m.end, m.text, m.id in self._dater.copied, belonging[m.id])
                for m in dated.mentions
            ),
            conflicts=tuple(conflicts),
            corrected=any(mention.id in self._reviewed for mention in dated.mentions),
        )

    def _close_events(self, event: list[int]) -> dict[int, list[tuple[int, float]]]:
        """For each event, those that were kept apart from it on close evidence."""
        items = self.scored.items()
        rows = item_rows(items)
        event_of = {mention: event[row] for row, item in enumerate(items) for mention in item.mentions}
        settled = {frozenset((event_of.get(a), event_of.get(b))) for a, b in self.bindings.apart}
        scores: dict[tuple[int, int], list[float]] = {}
        for pair in self.scored.pairs:
            a, b = event[rows[pair.a]], event[rows[pair.b]]
            if a != b and pair.corefer > 0:
                scores.setdefault((min(a, b), max(a, b)), []).append(pair.corefer)
        means = sorted(((sum(shares) / len(shares), ends) for ends, shares in scores.items()), reverse=True)
        close: dict[int, list[tuple[int, float]]] = {}
        for mean, (a, b) in means:
            has_room = max(len(close.get(a, ())), len(close.get(b, ()))) < _MOST_POSSIBLY_SAME
            if mean >= self.settings.possibly_same and has_room and frozenset((a, b)) not in settled:
                close.setdefault(a, []).append((b, round(mean, 3)))
                close.setdefault(b, []).append((a, round(mean, 3)))
        return close


def _with_given_dates(mentions: list[Mention], items: list[Item]) -> list[Mention]:
    """Another tool's sequences may date an item where none of the event's mentions gives any such date."""
    dated = [item for item in items if item.start.date and item.start.confidence is None]
    if not dated:
        return mentions
    offered = [point.date for m in mentions for point in (m.when.start, *m.when.other_starts) if point.date]
    given = {
        name: When(item.start, item.stop) for item in dated if item.start.date not in offered for name in item.mentions
    }
    return [replace(mention, when=given[mention.id]) if mention.id in given else mention for mention in mentions]


def _members(event: Ints) -> list[list[int]]:
    members: list[list[int]] = [[] for _ in range(event.max() + 1)]
    for row, number in enumerate(event.tolist()):
        members[number].append(row)
    return members
