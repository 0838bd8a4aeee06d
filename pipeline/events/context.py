"""A mention in its surroundings, as named features. The attribute and date models both read these."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from clinseq.pipeline.events.cues import Cue, find_cues
from clinseq.pipeline.records import EventType, TimeExpression
from clinseq.pipeline.text.grammar import part_of_speech
from clinseq.pipeline.text.sections import BULLET
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.vocabulary.terms import Term
from clinseq.pipeline.vocabulary.vectors import load_vectors

MENTION, TIME, NUMBER = "<m>", "<t>", "9"
_LIST_GLUE = frozenset({MENTION, ",", "and", "or", "/", "nor", "&", "+"})
_REACH = (0, 1, 2, 3, 3, 5, 5, 5, 8, 8, 8, 8, 8)
_WINDOW = 8
_TURNS = frozenset({"but", "however", "although", "though", "except", "whereas", "despite", ";"})
_FINITE_VERBS = ("VBD", "VBZ", "VBP")
_GOVERNING = {
    "<": {
        "denial",
        "no_denial",
        "refusal",
        "doubt",
        "condition",
        "intention",
        "generality",
        "relative",
        "report",
        "allergy",
    },
    ">": {"denied", "no_denial", "refusal", "doubt", "condition", "intention", "relative", "allergy"},
}
# Cues of these kinds are too common to say anything beyond the next few words.
_LOCAL_KINDS = frozenset({"definite", "indefinite", "meanwhile", "turn", "following"})


class Found(Struct, frozen=True):
    """A mention of which only the words are known yet."""

    note: str
    start: int
    end: int
    type: EventType
    term: Term


class Context(Struct, frozen=True):
    """In `masked`, each mention, time and number is one placeholder, followed by "" for its other tokens."""

    found: Found
    wording: Wording
    sentence_number: int
    first: int
    last: int
    masked: list[str]
    cues: Sequence[Cue]
    features: list[str]
    notes_naming: Collection[str]


class ConceptRecord:
    """Where else the record names each concept. What is named for the first time is likely to be new."""

    def __init__(self, mentions: Sequence[Found]) -> None:
        self._first: dict[str, dict[str, Found]] = {}
        for found in mentions:
            self._first.setdefault(found.term.concept, {}).setdefault(found.note, found)
        self._is_one_note = len({found.note for found in mentions}) == 1
        self._opening_note = mentions[0].note if mentions else None

    def notes_naming(self, concept: str) -> Collection[str]:
        """Oldest first."""
        return self._first[concept].keys()

    def features(self, found: Found) -> list[str]:
        by_note = self._first[found.term.concept]
        if self._is_one_note:
            return [f"told=alone,{by_note[found.note] is found}"]
        told = "opening" if found.note == self._opening_note else "new" if next(iter(by_note)) == found.note else "old"
        told += ",first" if by_note[found.note] is found else ",again"
        later = next(reversed(by_note)) != found.note
        return [
            f"told={told}",
            f"told={told},{found.type},{found.term.chronic}",
            f"notes={min(len(by_note), 4)},{later}",
        ]


def reach(distance: int) -> int:
    return _REACH[distance] if distance < len(_REACH) else 13


def relation_to_note(time: TimeExpression, day: str | None) -> str:
    if time.type != "DATE":
        return time.type
    if not (day and time.earliest and time.latest):
        return "undated"
    if time.latest < day:
        return "past" if time.latest[:7] == day[:7] else "long_past"
    return "future" if time.earliest > day else "today" if time.earliest == time.latest else "lately"


def contexts(
    sentences: Mapping[str, Sequence[Wording]], mentions: Sequence[Found], times: Sequence[TimeExpression], batch: int
) -> Iterator[list[Context]]:
    """Lists of about `batch` contexts. Mentions must be in the order of notes and offsets."""
    in_sentence: dict[tuple[str, int], tuple[list[Found], list[TimeExpression]]] = {}
    for found in mentions:
        in_sentence.setdefault((found.note, sentence_at(sentences[found.note], found.start)), ([], []))[0].append(found)
    for time in times:
        if sentences[time.note] and (
            both := in_sentence.get((time.note, sentence_at(sentences[time.note], time.start)))
        ):
            both[1].append(time)
    record = ConceptRecord(mentions)
    described: list[Context] = []
    for (note, number), (own_mentions, own_times) in in_sentence.items():
        described += _sentence_contexts(sentences[note], number, own_mentions, own_times, record)
        if len(described) >= batch:
            yield described
            described = []
    if described:
        yield described


def _sentence_contexts(
    note: Sequence[Wording], number: int, mentions: list[Found], times: list[TimeExpression], record: ConceptRecord
) -> list[Context]:
    wording = note[number]
    masked = [NUMBER if word[0].isdigit() else word for word in wording.lower]
    ranges = [wording.token_range(found.start, found.end) for found in mentions]
    time_ranges = [wording.token_range(time.start, time.end) for time in times]
    for placeholder, spans in ((TIME, time_ranges), (MENTION, ranges)):
        for first, last in spans:
            masked[first:last] = [placeholder] + [""] * (last - first - 1)
    cues = find_cues(wording.lower)
    shared = _sentence_features(note, number, masked)
    time_starts = [first for first, _ in time_ranges]
    relations = [relation_to_note(time, wording.note.date) for time in times]
    described = []
    for place, (found, (first, last)) in enumerate(zip(mentions, ranges, strict=True)):
        before = [word for word in reversed(masked[:first]) if word]
        after = [word for word in masked[last:] if word]
        features = [*shared, *_own_features(" ".join(wording.lower[first:last]), found.type, found.term)]
        features += _side_features("<", before) + _side_features(">", after)
        features += _cue_features("<", [(c, masked[c.last : first]) for c in reversed(cues) if c.last <= first], masked)
        features += _cue_features(">", [(c, masked[last : c.first]) for c in cues if c.first >= last], masked)
        features += (f"{found.type},in={wording.sentence.section}", f"{found.type},kind={wording.note.kind}")
        features.append(f"<m={mentions[place - 1].type if place else None},{found.type}")
        features += record.features(found)
        following = bisect_left(time_starts, first)
        if following:
            features.append(f"<t={relations[following - 1]},{reach(max(first - time_ranges[following - 1][1], 0))}")
            features.append(f"<t={relations[following - 1]}")
        if following < len(times):
            features.append(f">t={relations[following]},{reach(max(time_starts[following] - last, 0))}")
            features.append(f">t={relations[following]}")
        described.append(
            Context(
                found, wording, number, first, last, masked, cues, features, record.notes_naming(found.term.concept)
            )
        )
    return described


@lru_cache(maxsize=50_000)
def _own_features(words: str, kind: str, term: Term) -> tuple[str, ...]:
    parts = words.split()
    flags = f"{kind},{term.routine},{term.vague},{term.chronic},{bool(term.source)}"
    features = [f"type={kind}", f"concept={term.concept}", f"flags={flags}", f"end={words[-3:]}", f"head={parts[-1]}"]
    features += [f"w={word}" for word in parts[:6]]
    features += [f"c{grain}={cluster}" for grain, cluster in enumerate(load_vectors().clusters(parts[-1]))]
    return tuple(features)


def _sentence_features(note: Sequence[Wording], number: int, masked: list[str]) -> list[str]:
    wording = note[number]
    section, kind = wording.sentence.section, wording.note.kind
    listed = bool(BULLET.match(wording.note.text, wording.sentence.start))
    verbs = [tag for tag, word in zip(wording.sentence.tags, masked, strict=True) if word.isalpha() and tag[0] in "VM"]
    features = [f"in={section}", f"kind={kind}", f"in={section},{kind}", f"verb={verbs[0] if verbs else None}"]
    features += [f"opens={next((word for word in masked if word.isalpha()), '')}", f"listed={listed}"]
    features += [f"tenth={10 * number // len(note)}", f"copied={wording.sentence.copied_from is not None}"]
    if ":" in masked[:8]:
        features += [f"label={word}" for word in masked[: masked.index(":")]]
    # An item of a list inherits from the line that leads into it: "Return if you have:".
    for earlier in reversed(note[max(number - 12, 0) : number]):
        if earlier.sentence.section != section:
            break
        if earlier.lower[-1] == ":" or (listed and earlier.opens_line and not BULLET.match(earlier.text)):
            features += [f"lead={word}" for word in earlier.lower[-8:] if word.isalpha()]
            features += [f"lead:{kind}" for cue in find_cues(earlier.lower) for kind in cue.kinds]
            break
    return features


@lru_cache(maxsize=50_000)
def _cluster(word: str) -> int | None:
    clusters = load_vectors().clusters(word)
    return clusters[1] if clusters else None


def _side_features(side: str, words: list[str]) -> list[str]:
    """`words` run away from the mention. Those beyond the list that it stands in govern the whole list."""
    one, two, three = (*words[:3], "$", "$", "$")[:3]
    beyond = next((place for place, word in enumerate(words) if word not in _LIST_GLUE), len(words))
    head, second = (*words[beyond : beyond + 2], "$", "$")[:2]
    # "X and declined Y": the list has ended, and what follows is not about X.
    moved_on = side == ">" and beyond > 0 and words[beyond - 1] != MENTION
    clause = beyond if moved_on else next((place for place, word in enumerate(words) if word in _TURNS), len(words))
    near = min(clause, _WINDOW)
    return [
        f"{side}1={one}",
        f"{side}2={two},{moved_on}",
        f"{side}12={one} {two}",
        f"{side}123={one} {two} {three}",
        f"{side}head={head},{moved_on}",
        f"{side}heads={head} {second}",
        f"{side}c={_cluster(head)},{moved_on}",
        *[f"{side}near={word}" for word in dict.fromkeys(words[:near])],
        *[
            f"{side}far={word}"
            for word in dict.fromkeys(words[near : min(clause, 3 * _WINDOW)])
            if word not in _LIST_GLUE
        ],
        *[f"{side}beyond={word}" for word in words[clause : clause + 4]],
    ]


def _cue_features(side: str, cues: list[tuple[Cue, list[str]]], masked: list[str]) -> list[str]:
    """`cues` run away from the mention, each with the words between. The nearest of each kind counts."""
    features = []
    seen: set[str] = set()
    governing = []
    for cue, between in cues[:12]:
        words = [word for word in between if word and word not in _LIST_GLUE]
        # A cue after the mention that leads into another mention is about that one.
        claimed = side == ">" and MENTION in masked[cue.last : cue.last + 2]
        cut_off = claimed or not _TURNS.isdisjoint(words)
        has_verb = any(part_of_speech(word) in _FINITE_VERBS for word in words[:_WINDOW] if word.isalpha())
        barrier = "turn" if "turn" in seen else "verb" if has_verb else "comma" if "," in between else ""
        gap = reach(len(words))
        for kind in cue.kinds:
            if kind in seen or (gap >= 3 and kind in _LOCAL_KINDS):
                continue
            if cut_off:
                features.append(f"{side}{kind},cut_off")
            else:
                features += (f"{side}{kind},{gap}", f"{side}{kind},{barrier}", f"{side}{cue.phrase},{min(gap, 2)}")
                governing += [kind] * (kind in _GOVERNING[side])
        seen.update(cue.kinds)
    return [*features, f"{side}governed={governing[:1]}", f"{side}governed={governing[:2]}"]
