"""What the pair classifiers know of one mention, or of one item, in arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from clinseq.pipeline.events.cues import Cue, cue_kinds, find_cues
from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.maxent import Floats, Ints, Maxent
from clinseq.pipeline.pairs import bags
from clinseq.pipeline.pairs.bags import Bags
from clinseq.pipeline.pairs.likeness import Name, meanings_and_names, unit
from clinseq.pipeline.records import Basis, DocTime, EventType, Mention, Note, NoteKind, Point
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.times.days import Days, bounds, confidence, day_number
from clinseq.pipeline.vocabulary.terms import Vocabulary

GUESSES = 3
# Words before a mention that tie it to the one before, numbered from 1.
LEADING_WORDS = {"(": 1, ",": 2, "and": 3, "with": 4, "for": 5}
_NEAR = 4
_NO_GUESSES = (0.0,) * (3 * GUESSES)
_CONTENT_TAGS = frozenset({"NN", "JJ", "CD"})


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
    # [rows, 5]: the sentence, first and last token, section, and which of LEADING_WORDS stands before.
    layout: Ints
    # How far into its note the sentence starts, from 0 to 1.
    depth: NDArray[np.float64]
    presence: NDArray[np.float64]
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


def _name_bags(name: Name, vocabulary: Vocabulary) -> Bags:
    text, concept, broader = name.text.lower().split(), name.concept, vocabulary.broader(name.concept)
    words = f"{name.text} {concept}".lower().replace("-", " ").split()
    marked = [bags.CONCEPT + concept, bags.TEXT + " ".join(text)]
    marked += [bags.BROADER + wider for wider in broader] + [bags.PARENT + wider for wider in broader[:2]]
    marked += [bags.WORD + word[:6] for word in words] + [bags.HEAD + word[:6] for word in text[-1:] + words[-1:]]
    return Bags(frozenset([concept]), frozenset(broader), frozenset(marked))


def _content_words(wording: Wording) -> list[str]:
    """Each token as a member of the bag of nearby words, or "" if it says too little."""
    tagged = zip(wording.lower, wording.sentence.tags, strict=False)
    return [bags.NEARBY + word[:6] if tag[:2] in _CONTENT_TAGS else "" for word, tag in tagged]


def _bags(mention: Mention, place: Place, of_name: Bags, content: list[str], companions: set[str]) -> Bags:
    wording, _, first, last, _ = place
    origin = wording.sentence.copied_from or wording.sentence
    own = {*content[max(first - 7, 0) : first], *content[last : last + 9], *companions}
    own.discard("")
    own.discard(bags.COMPANION + mention.concept)
    own.add(f"{bags.ORIGIN}{origin.note}\0{origin.start + mention.start - wording.sentence.start}\0{mention.text}")
    if mention.side:
        own.add(bags.SIDE + mention.side)
    if mention.site:
        own.add(bags.SITE + mention.site)
    for word in wording.lower[last : last + 3]:
        if word[0].isdigit():
            own.add(bags.NUMBER + word)
    return Bags(of_name.concepts, of_name.broader, of_name.marked | own)


def _guesses(groups: Sequence[Sequence[Mention]]) -> Days:
    """The likeliest starts that each group's mentions give, likeliest first."""
    cells: list[float] = []
    for group in groups:
        best: dict[tuple[str | None, str | None], float] = {}
        for mention in group:
            for point in (mention.when.start, *mention.when.other_starts):
                if point.date and (share := confidence(point)) > best.get(days := (point.earliest, point.latest), -1):
                    best[days] = share
        for (earliest, latest), share in sorted(best.items(), key=itemgetter(1), reverse=True)[:GUESSES]:
            cells += (day_number(earliest, 0), day_number(latest, 1e7), share)
        cells += _NO_GUESSES[3 * len(best) :]
    return np.array(cells, np.float64).reshape(len(groups), GUESSES, 3)


def _layout(places: Sequence[Place]) -> Ints:
    sections: dict[str, int] = {}
    cells: list[int] = []
    for wording, sentence, first, last, _ in places:
        leading = LEADING_WORDS.get(wording.lower[first - 1], 0) if first else 0
        cells += (sentence, first, last, sections.setdefault(wording.sentence.section, len(sections)), leading)
    return np.array(cells, np.intp).reshape(len(places), -1)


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
    content = {key: _content_words(sentences[key[0]][key[1]]) for key in cues}
    companions: dict[tuple[str, int], set[str]] = {key: set() for key in cues}
    places = []
    for mention, key in zip(mentions, numbers, strict=True):
        wording = sentences[mention.note][key[1]]
        places.append(Place(wording, key[1], *wording.token_range(mention.start, mention.end), cues[key]))
        companions[key].add(bags.COMPANION + mention.concept)
    columns = _flag_columns()
    flags = np.zeros((len(mentions), len(columns)), np.float32)
    held = [_flag_names(mention, place, vocabulary) for mention, place in zip(mentions, places, strict=True)]
    flags.put(
        [row * len(columns) + columns[name] for row, own in enumerate(held) for name in own if name in columns], 1
    )
    names = [Name(mention.text, mention.concept, mention.type) for mention in mentions]
    of_name = {name: _name_bags(name, vocabulary) for name in set(names)}
    meaning, name_vectors = meanings_and_names(names, likeness, vocabulary)
    note_number = {note.id: number for number, note in enumerate(notes)}
    groups = [[mention] for mention in mentions]
    return Traits(
        rows=[[row] for row in range(len(mentions))],
        mentions=groups,
        places=places,
        bags=[
            _bags(mention, place, of_name[name], content[key], companions[key])
            for mention, place, name, key in zip(mentions, places, names, numbers, strict=True)
        ],
        flags=flags,
        meaning=meaning,
        name=name_vectors,
        note=np.array([note_number[mention.note] for mention in mentions]),
        layout=_layout(places),
        depth=np.array([place.wording.sentence.start / len(place.wording.note.text) for place in places]),
        presence=np.array([mention.presence for mention in mentions]),
        day=np.array([day_number(place.wording.note.date) for place in places]),
        admitted=np.array([day_number(place.wording.note.admitted) for place in places]),
        guesses=_guesses(groups),
        start=bounds(mention.when.start for mention in mentions),
        stop=bounds(mention.when.stop if mention.when.stop.date else Point() for mention in mentions),
    )


def of_groups(mentions: Traits, groups: Sequence[Sequence[int]]) -> Traits:
    """Each group lists rows of `mentions`. Its flags are half its first mention's and half the mean of them all."""
    rows = np.array([row for group in groups for row in group])
    sizes = np.array(list(map(len, groups)))
    cuts = np.cumsum(sizes) - sizes
    firsts = rows[cuts]
    members = [[mentions.mentions[row][0] for row in group] for group in groups]
    mean_flags = np.add.reduceat(mentions.flags[rows], cuts) / sizes[:, None]
    stops = np.where(np.isfinite(mentions.stop), mentions.stop, -np.inf)
    stop = np.maximum.reduceat(stops[rows], cuts)
    stop[np.isinf(stop[:, 1]), 1] = np.inf
    guesses = mentions.guesses[firsts]
    guesses[sizes > 1] = _guesses([group for group in members if len(group) > 1])
    return Traits(
        rows=groups,
        mentions=members,
        places=[mentions.places[row] for row in firsts.tolist()],
        bags=[
            bags.united([mentions.bags[row] for row in group]) if group[1:] else mentions.bags[group[0]]
            for group in groups
        ],
        flags=np.asarray((mentions.flags[firsts] + mean_flags) / 2, np.float32),
        meaning=unit(np.add.reduceat(mentions.meaning[rows], cuts)),
        name=unit(np.add.reduceat(mentions.name[rows], cuts)),
        note=mentions.note[firsts],
        layout=mentions.layout[firsts],
        depth=mentions.depth[firsts],
        presence=np.maximum.reduceat(mentions.presence[rows], cuts),
        day=mentions.day[firsts],
        admitted=mentions.admitted[firsts],
        guesses=guesses,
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
