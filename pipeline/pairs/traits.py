"""What the pair classifiers know of one mention, or of one item, in arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, get_args

import numpy as np

from clinseq.pipeline.events.cues import Cue, cue_kinds, find_cues
from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.maxent import Floats, Ints, Maxent
from clinseq.pipeline.pairs.likeness import Name, general_meaning, name_vectors, unit
from clinseq.pipeline.records import Basis, DocTime, EventType, Mention, Note, NoteKind, Point
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.times.days import Days, bounds, confidence, day_number
from clinseq.pipeline.vocabulary.terms import Vocabulary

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
    """One row for each group of mentions, in the order of their first mentions, whose places and notes they have."""

    rows: Sequence[Sequence[int]]
    mentions: Sequence[Sequence[Mention]]
    places: Sequence[Place]
    bags: Sequence[Bags]
    flags: Floats
    # Unit vectors: of what the words mean in general, and of which event they could name.
    meaning: Floats
    name: Floats
    note: Ints
    # The note's day and admission day, NaN if unknown.
    day: Days
    admitted: Days
    # [rows, GUESSES, 3]: the earliest day, latest day and probability of each likely start.
    guesses: Days
    # [rows, 2]: bounds.
    start: Days
    stop: Days


@cache
def _flag_columns() -> dict[str, int]:
    names = [*get_args(EventType), *get_args(DocTime), "hedged", "chronic", "vague", "routine", "known", "copied"]
    names += [
        "sided",
        "sited",
        "abbreviated",
        "plural",
        "opens",
        "verb",
        "past_tense",
        "ended",
        "ongoing",
        "stop_dated",
    ]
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
    heads = [word[:6] for word in text.lower().split()[-1:]] + words[-1:]
    return tuple(map(frozenset, ([concept], broader, broader[:2], [" ".join(text.lower().split())], words, heads)))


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


def _guesses(groups: Sequence[Sequence[Mention]]) -> Days:
    """The likeliest starts that each group's mentions give, likeliest first."""
    rows = []
    for group in groups:
        best: dict[tuple[str | None, str | None], float] = {}
        for mention in group:
            for point in (mention.when.start, *mention.when.other_starts):
                if point.date:
                    best[point.earliest, point.latest] = max(
                        best.get((point.earliest, point.latest), 0), confidence(point)
                    )
        likeliest = sorted(best.items(), key=lambda entry: -entry[1])[:GUESSES]
        rows += [(day_number(earliest, 0), day_number(latest, 1e7), share) for (earliest, latest), share in likeliest]
        rows += [(0, 0, 0)] * (GUESSES - len(likeliest))
    return np.array(rows, np.float64).reshape(len(groups), GUESSES, 3)


def of_mentions(
    notes: Sequence[Note],
    sentences: Mapping[str, Sequence[Wording]],
    mentions: Sequence[Mention],
    vocabulary: Vocabulary,
    likeness: Maxent,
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
    bags = [
        _bags(m, place, companions[key], vocabulary) for m, place, key in zip(mentions, places, numbers, strict=True)
    ]
    names = [Name(mention.text, mention.concept, mention.type) for mention in mentions]
    note_number = {note.id: number for number, note in enumerate(notes)}
    groups = [[mention] for mention in mentions]
    return Traits(
        rows=[[row] for row in range(len(mentions))],
        mentions=groups,
        places=places,
        bags=bags,
        flags=flags,
        meaning=np.array([general_meaning(name, vocabulary) for name in names]),
        name=name_vectors(names, likeness, vocabulary),
        note=np.array([note_number[mention.note] for mention in mentions]),
        day=np.array([day_number(place.wording.note.date) for place in places]),
        admitted=np.array([day_number(place.wording.note.admitted) for place in places]),
        guesses=_guesses(groups),
        start=bounds(mention.when.start for mention in mentions),
        stop=bounds(mention.when.stop if mention.when.stop.date else Point() for mention in mentions),
    )


def of_groups(mentions: Traits, groups: Sequence[Sequence[int]]) -> Traits:
    """Each group lists rows of `mentions`. Its flags are half its first mention's and half the mean of them all."""
    rows, firsts = [row for group in groups for row in group], [group[0] for group in groups]
    sizes = np.array(list(map(len, groups)))
    cuts = np.cumsum(sizes) - sizes
    members = [[mentions.mentions[row][0] for row in group] for group in groups]
    mean_flags = np.add.reduceat(mentions.flags[rows], cuts) / sizes[:, None]
    stops = np.where(np.isfinite(mentions.stop), mentions.stop, -np.inf)
    stop = np.maximum.reduceat(stops[rows], cuts)
    stop[np.isinf(stop[:, 1]), 1] = np.inf
    return Traits(
        rows=groups,
        mentions=members,
        places=[mentions.places[row] for row in firsts],
        bags=[
            Bags._make(map(frozenset.union, *[mentions.bags[row] for row in group]))
            if group[1:]
            else mentions.bags[group[0]]
            for group in groups
        ],
        flags=np.asarray((mentions.flags[firsts] + mean_flags) / 2, np.float32),
        meaning=unit(np.add.reduceat(mentions.meaning[rows], cuts)),
        name=unit(np.add.reduceat(mentions.name[rows], cuts)),
        note=mentions.note[firsts],
        day=mentions.day[firsts],
        admitted=mentions.admitted[firsts],
        guesses=_guesses(members),
        start=mentions.start[firsts],
        stop=stop,
    )


def group_numbers(groups: Sequence[Sequence[int]]) -> Ints:
    """For each row, the number of its group."""
    rows = [row for group in groups for row in group]
    numbers = np.empty(len(rows), np.intp)
    numbers[rows] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return numbers


def flag(traits: Traits, name: str) -> Floats:
    return traits.flags[:, _flag_columns()[name]]
