"""The timeline figures. docs/evaluation.md defines each."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from clinseq.pipeline.corpora.labels import GoldEvent, GoldMention, GoldPatient
from clinseq.pipeline.corpora.matching import best_overlaps
from clinseq.pipeline.evaluation.tally import Figures, Tally, harmonic_mean
from clinseq.pipeline.records import Point, Span

_MUST_STAY_OFF = ("negated", "other_person", "planned", "hypothetical")


class Listed(Struct, frozen=True):
    """As much of an event as the figures need, so that any tool's timeline can be scored."""

    rank: int
    start: Point
    mentions: tuple[Span, ...]


def score_timeline(gold: GoldPatient, timeline: Sequence[Listed], tally: Tally) -> None:
    cited = [(span, place) for place, event in enumerate(timeline) for span in event.mentions]
    overlaps = best_overlaps(gold.mentions, [span for span, _ in cited])
    holder = {
        mention: None if at is None else cited[at][1] for mention, at in zip(gold.mentions, overlaps, strict=True)
    }
    of_event: dict[str | None, list[GoldMention]] = {event.id: [] for event in gold.events}
    for mention in gold.mentions:
        if mention.event in of_event:
            of_event[mention.event].append(mention)
        elif mention.status in _MUST_STAY_OFF:
            tally.add(traps=1, traps_in=holder[mention] is not None)
            if holder[mention] is not None:
                tally.fault("timeline", "false_fact", mention, mention.status)

    shared = Counter(
        (event.id, place) for event in gold.events for m in of_event[event.id] if (place := holder[m]) is not None
    )
    held = Counter(place for (_, place), count in shared.items() for _ in range(count))
    # Each gold event is represented by the listed event that holds most of it, and the other way round.
    place_of: dict[str, int] = {}
    name_of: dict[int, str] = {}
    for (name, place), count in shared.most_common():
        tally.add(cubed_precision=count**2 / held[place], cubed_recall=count**2 / len(of_event[name]))
        first = next(mention for mention in of_event[name] if holder[mention] == place)
        if place_of.setdefault(name, place) != place:
            tally.fault("timeline", "split", first, name)
        if name_of.setdefault(place, name) != name:
            tally.fault("timeline", "wrong_merge", first, name, name_of[place])
    tally.add(gold_events=len(gold.events), listed=len(timeline), events_found=len(place_of))
    tally.add(event_mentions=sum(map(len, of_event.values())), event_mentions_found=held.total())

    for event in gold.events:
        tally.add(dated=bool(event.start))
        if event.id in place_of:
            _score_date(event, timeline[place_of[event.id]].start, of_event[event.id][0], tally)
        elif of_event[event.id]:
            tally.fault("timeline", "missed", of_event[event.id][0], event.id)

    ranks = {event.id: event.rank for event in gold.events if event.rank is not None}
    for a, b in combinations([name for name in ranks if name in place_of], 2):
        if ranks[a] != ranks[b]:
            agreement = (ranks[a] - ranks[b]) * (timeline[place_of[a]].rank - timeline[place_of[b]].rank)
            tally.add(ordered=1, ordered_right=0.5 if agreement == 0 else agreement > 0)
    number = {name: code for code, name in enumerate(ranks)}
    produced = [number[name_of[place]] for place in sorted(name_of) if name_of[place] in ranks]
    # Events that the gold ties may come in any order.
    wanted = [number[name] for name in sorted(ranks, key=lambda name: (ranks[name], place_of.get(name, -1)))]
    tally.add(edits=Levenshtein.distance(produced, wanted), edit_length=max(len(produced), len(wanted)))


def _score_date(event: GoldEvent, start: Point, at: GoldMention, tally: Tally) -> None:
    truth, date = event.start or "", start.date or ""
    size = len(truth)
    outside = (start.earliest or "")[:size] > truth or (start.latest or "9999-12-31")[:size] < truth
    wrong = outside or date[:size] != truth[: len(date)]
    tally.add(wrong_dates=wrong, invented=len(date) > size, dated_right=bool(truth) and date.startswith(truth))
    if wrong or date != truth:
        kind = "wrong_date" if wrong else "invented_date" if len(date) > size else "vague_date"
        tally.fault("timeline", kind, at, event.start, start.date)


def timeline_figures(tally: Tally) -> Figures:
    def share(part: str, whole: str) -> float:
        return tally.share(part, whole) or 0.0

    precision = share("cubed_precision", "event_mentions_found")
    return {
        "event_recall": share("events_found", "gold_events"),
        "mention_recall": share("event_mentions_found", "event_mentions"),
        "merge_precision": precision,
        "merge_f1": harmonic_mean(precision, share("cubed_recall", "event_mentions")),
        "order_accuracy": share("ordered_right", "ordered"),
        "date_accuracy": share("dated_right", "dated"),
        "wrong_dates": share("wrong_dates", "events_found"),
        "invented_dates": share("invented", "events_found"),
        "edit_accuracy": 1 - share("edits", "edit_length"),
        "false_facts": tally.share("traps_in", "traps"),
        "events_per_gold": share("listed", "gold_events"),
    }
