"""What the pair classifiers know of one mention, or of one item, in arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.events.cues import Cue, cue_kinds, find_cues
from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.maxent import Floats, Ints
from clinseq.pipeline.records import Basis, DocTime, EventType, Mention, Note, NoteKind, Point, Stop
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.timeline.stops import combined_stop
from clinseq.pipeline.vocabulary.terms import Vocabulary
from clinseq.pipeline.vocabulary.vectors import load_vectors

Days = NDArray[np.float64]
GUESSES = 3
_NEAR = 4
_CONTENT_TAGS = ("NN", "JJ", "CD")


class Bags(NamedTuple):
    """Sets that two mentions can have in common."""

    concepts: frozenset[str]
    broader: frozenset[str]
    parents: frozenset[str]
    texts: frozenset[str]
    words: frozenset[str]
    heads: frozenset[str]
    sides: frozenset[str]
    sites: frozenset[str]
    numbers: frozenset[str]
    nearby: frozenset[str]
    companions: frozenset[str]
    origins: frozenset[tuple[str, int, str]]


class Place(NamedTuple):
    """Where a mention stands."""

    wording: Wording
    sentence: int
    first: int
    last: int
    cues: Sequence[Cue]


@dataclass(frozen=True)
class Traits:
    """One row for each group of mentions of one note, in the order of notes and first mentions."""

    groups: Sequence[Sequence[Mention]]
    places: Sequence[Place]
    bags: Sequence[Bags]
    flags: Floats
    meaning: Floats
    starts: Sequence[Point]
    stops: Sequence[Stop]
    note: Ints
    # The note's day and admission day, NaN if unknown.
    day: Days
    admitted: Days
    # [rows, GUESSES, 3]: the earliest day, latest day and probability of each likely start.
    guesses: Days


@lru_cache(maxsize=50_000)
def day_number(day: str | None, missing: float = np.nan) -> float:
    return float(date.fromisoformat(day).toordinal()) if day else missing


def bounds(points: Iterable[Point]) -> Days:
    """[points, 2]. Only a point near a known date is bounded below: birth bounds everything alike."""
    rows = [
        (day_number(point.earliest if point.date or point.evidence else None, -np.inf), day_number(point.latest, np.inf))
        for point in points
    ]
    return np.array(rows, np.float64).reshape(-1, 2)


@cache
def _flag_columns() -> dict[str, int]:
    names = [*get_args(EventType), *get_args(DocTime), "hedged", "chronic", "vague", "routine", "known", "copied"]
    names += ["sided", "sited", "abbreviated", "plural", "opens", "verb", "past_tense", "ended", "ongoing", "stop_dated"]
    names += [f"in={section}" for section in ["none", *phrase_lists("sections")]]
    names += [f"kind={kind}" for kind in get_args(NoteKind)] + [f"basis={basis}" for basis in get_args(Basis)]
    names += [f"grain={length}" for length in (0, 4, 7, 10)]
    names += [f"{where}{kind}" for kind in cue_kinds() for where in ("<<", "<", ">")]
    return {name: column for column, name in enumerate(names)}


def _flag_names(mention: Mention, place: Place, vocabulary: Vocabulary) -> list[str]:
    term = vocabulary.lookup(mention.concept, mention.type)
    sentence, start, stop = place.wording.sentence, mention.when.start, mention.when.stop
    held = {
        "hedged": mention.modality == "hedged",
        "chronic": term.chronic,
        "vague": term.vague,
        "routine": term.routine,
        "known": term.source,
        "copied": sentence.copied_from,
        "sided": mention.side,
        "sited": mention.site,
        "abbreviated": mention.text.isupper(),
        "plural": mention.text.endswith("s"),
        "opens": place.first < 3,
        "verb": mention.text.endswith("ed"),
        "past_tense": "VBD" in sentence.tags,
        "ended": stop.status == "ended",
        "ongoing": stop.status == "ongoing",
        "stop_dated": stop.date,
    }
    names = [name for name, holds in held.items() if holds]
    names += (mention.type, mention.doc_time, f"in={sentence.section}", f"kind={place.wording.note.kind}")
    names += (f"basis={start.basis}", f"grain={len(start.date or '')}")
    for cue in place.cues:
        if cue.first <= place.first:
            names += [("<" if place.first - cue.last < _NEAR - 1 else "<<") + kind for kind in cue.kinds]
        elif cue.first - place.last < _NEAR:
            names += [f">{kind}" for kind in cue.kinds]
    return names


@lru_cache(maxsize=50_000)
def _name_bags(text: str, concept: str, vocabulary: Vocabulary) -> tuple[frozenset[str], ...]:
    broader = vocabulary.broader(concept)
    words = [word[:6] for word in f"{text} {concept}".lower().replace("-", " ").split()]
    heads = {text.lower().split()[-1][:6], words[-1]} if text.strip() else set()
    return tuple(map(frozenset, ([concept], broader, broader[:2], [" ".join(text.lower().split())], words, heads)))


@lru_cache(maxsize=50_000)
def _meaning(text: str, concept: str, vocabulary: Vocabulary) -> Floats:
    phrase = load_vectors().phrase
    return phrase(text) + phrase(concept) + sum(0.4 * phrase(wider) for wider in vocabulary.broader(concept)[:2])


def _bags(mention: Mention, place: Place, companions: frozenset[str], vocabulary: Vocabulary) -> Bags:
    lower, sentence = place.wording.lower, place.wording.sentence
    around = [*range(max(place.first - 7, 0), place.first), *range(place.last, min(place.last + 9, len(lower)))]
    origin = sentence.copied_from or sentence
    return Bags._make(
        (
            *_name_bags(mention.text, mention.concept, vocabulary),
            frozenset([mention.side] if mention.side else ()),
            frozenset([mention.site] if mention.site else ()),
            frozenset(word for word in lower[place.last : place.last + 3] if word[0].isdigit()),
            frozenset(lower[token][:6] for token in around if sentence.tags[token].startswith(_CONTENT_TAGS)),
            companions - {mention.concept},
            frozenset([(origin.note, origin.start + mention.start - sentence.start, mention.text)]),
        )
    )


def _guesses(group: Sequence[Mention]) -> list[Point]:
    """The likeliest starts that the mentions give, likeliest first."""
    points = [point for mention in group for point in (mention.when.start, *mention.when.other_starts) if point.date]
    best: dict[str | None, Point] = {}
    for point in sorted(points, key=lambda point: (-confidence(point), -len(point.date or ""))):
        best.setdefault(point.date, point)
    return list(best.values())[:GUESSES]


def confidence(point: Point) -> float:
    """A date from another tool, which says nothing of doubt, is believed."""
    return 1.0 if point.confidence is None else point.confidence


def _traits(
    groups: Sequence[Sequence[Mention]],
    places: Sequence[Place],
    bags: Sequence[Bags],
    arrays: tuple[Floats, Floats, Ints],
) -> Traits:
    flags, meaning, note = arrays
    guesses = np.zeros((len(groups), GUESSES, 3))
    for row, group in enumerate(groups):
        for column, point in enumerate(_guesses(group)):
            guesses[row, column] = day_number(point.earliest, 0), day_number(point.latest, 1e7), confidence(point)
    starts = [
        max((mention.when.start for mention in group), key=lambda point: confidence(point) if point.date else -1)
        for group in groups
    ]
    stops = [combined_stop(group, start) for group, start in zip(groups, starts, strict=True)]
    day = np.array([day_number(place.wording.note.date) for place in places])
    admitted = np.array([day_number(place.wording.note.admitted) for place in places])
    meaning = meaning / np.maximum(np.linalg.norm(meaning, axis=1, keepdims=True), 1e-6)
    return Traits(groups, places, bags, flags, meaning, starts, stops, note, day, admitted, guesses)


def of_mentions(
    notes: Sequence[Note], sentences: Mapping[str, Sequence[Wording]], mentions: Sequence[Mention], vocabulary: Vocabulary
) -> Traits:
    """There must be at least one mention."""
    numbers = [(mention.note, sentence_at(sentences[mention.note], mention.start)) for mention in mentions]
    cues = {key: find_cues(sentences[key[0]][key[1]].lower) for key in dict.fromkeys(numbers)}
    companions: dict[tuple[str, int], frozenset[str]] = {}
    places = []
    for mention, key in zip(mentions, numbers, strict=True):
        wording = sentences[mention.note][key[1]]
        places.append(Place(wording, key[1], *wording.token_range(mention.start, mention.end), cues[key]))
        companions[key] = companions.get(key, frozenset()) | {mention.concept}
    columns = _flag_columns()
    flags = np.zeros((len(mentions), len(columns)), np.float32)
    for row, (mention, place) in enumerate(zip(mentions, places, strict=True)):
        flags[row, [columns[name] for name in _flag_names(mention, place, vocabulary) if name in columns]] = 1
    bags = [_bags(m, place, companions[key], vocabulary) for m, place, key in zip(mentions, places, numbers, strict=True)]
    meaning = np.array([_meaning(mention.text, mention.concept, vocabulary) for mention in mentions])
    note_number = {note.id: number for number, note in enumerate(notes)}
    note = np.array([note_number[mention.note] for mention in mentions])
    return _traits([[mention] for mention in mentions], places, bags, (flags, meaning, note))


def of_items(mentions: Traits, items: Sequence[Sequence[int]]) -> Traits:
    """Each item lists rows of `mentions`, and has what any of them has."""
    rows = [row for item in items for row in item]
    firsts = np.cumsum([0, *map(len, items)])[:-1]
    bags = [
        Bags._make(frozenset().union(*sets) for sets in zip(*(mentions.bags[row] for row in item), strict=True))
        if len(item) > 1
        else mentions.bags[item[0]]
        for item in items
    ]
    arrays = (
        np.maximum.reduceat(mentions.flags[rows], firsts),
        np.add.reduceat(mentions.meaning[rows], firsts),
        mentions.note[[item[0] for item in items]],
    )
    groups = [[mentions.groups[row][0] for row in item] for item in items]
    return _traits(groups, [mentions.places[item[0]] for item in items], bags, arrays)


def flag(traits: Traits, name: str) -> Floats:
    return traits.flags[:, _flag_columns()[name]]
