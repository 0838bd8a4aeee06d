"""A mention in its surroundings, as named features. The attribute and date models both read these."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from msgspec import Struct

from clinseq.pipeline.events.cues import Cue, find_cues
from clinseq.pipeline.events.sides import MENTION, NUMBER, TIME, cue_features, reach, side_features
from clinseq.pipeline.feature_rows import Features, written
from clinseq.pipeline.memo import memo
from clinseq.pipeline.records import EventType, TimeExpression
from clinseq.pipeline.text.sections import BULLET
from clinseq.pipeline.text.words import Wording, sentence_at
from clinseq.pipeline.vocabulary.terms import Term
from clinseq.pipeline.vocabulary.vectors import load_vectors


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
    features: Features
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

    def features(self, found: Found) -> Features:
        by_note = self._first[found.term.concept]
        is_first = by_note[found.note] is found
        if self._is_one_note:
            return f"told=alone,{is_first}\n"
        told = "opening" if found.note == self._opening_note else "new" if next(iter(by_note)) == found.note else "old"
        later = next(reversed(by_note)) != found.note
        return _told_features(told, is_first, found.type, found.term.chronic, min(len(by_note), 4), later)


@cache
def _told_features(told: str, is_first: bool, kind: EventType, chronic: bool, notes: int, later: bool) -> Features:
    told += ",first" if is_first else ",again"
    return f"told={told}\ntold={told},{kind},{chronic}\nnotes={notes},{later}\n"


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
    section, note_kind = wording.sentence.section, wording.note.kind
    words = list(filter(None, masked))
    described = []
    previous = None
    for found, (first, last) in zip(mentions, ranges, strict=True):
        kind, term = found.type, found.term
        before = words[: first - masked[:first].count("")][::-1]
        after = words[last - masked[:last].count("") :]
        features = [
            shared,
            _own_features(wording.lower[first:last], kind, term),
            side_features("<", before),
            side_features(">", after),
            cue_features("<", reversed(cues), masked, first),
            cue_features(">", cues, masked, last),
            f"{kind},in={section}\n{kind},kind={note_kind}\n<m={previous},{kind}\n",
            record.features(found),
        ]
        following = bisect_left(time_starts, first)
        if following:
            features.append(_time_features("<", relations[following - 1], first - time_ranges[following - 1][1]))
        if following < len(times):
            features.append(_time_features(">", relations[following], time_starts[following] - last))
        naming = record.notes_naming(term.concept)
        described.append(Context(found, wording, number, first, last, masked, cues, "".join(features), naming))
        previous = kind
    return described


@cache
def _time_features(side: str, relation: str, distance: int) -> Features:
    return f"{side}t={relation},{reach(max(distance, 0))}\n{side}t={relation}\n"


def _own_features(words: list[str], kind: EventType, term: Term) -> Features:
    flags = _flags(kind, term.routine, term.vague, term.chronic, bool(term.source))
    return (
        f"type={kind}\nconcept={term.concept}\nflags={flags}\nend={' '.join(words)[-3:]}\nhead={words[-1]}\n"
        f"{written(words[:6], 'w=')}{_cluster_features(words[-1])}"
    )


@cache
def _flags(*flags: str | bool) -> str:
    return ",".join(map(str, flags))


@memo(5000)
def _cluster_features(word: str) -> Features:
    return written(load_vectors().cluster_names(word))


def _sentence_features(note: Sequence[Wording], number: int, masked: list[str]) -> Features:
    wording = note[number]
    sentence = wording.sentence
    section, kind = sentence.section, wording.note.kind
    listed = bool(BULLET.match(wording.note.text, sentence.start))
    verb = None
    for tag, word in zip(sentence.tags, masked, strict=True):
        if tag[0] in "VM" and word.isalpha():
            verb = tag
            break
    features = (
        f"in={section}\nkind={kind}\nin={section},{kind}\nverb={verb}\nopens={next(filter(str.isalpha, masked), '')}\n"
        f"{_layout_features(listed, 10 * number // len(note), sentence.copied_from is not None)}"
    )
    if ":" in masked[:8]:
        features += "".join([f"label={word}\n" for word in masked[: masked.index(":")]])
    # An item of a list inherits from the line that leads into it: "Return if you have:".
    for earlier in reversed(note[max(number - 12, 0) : number]):
        if earlier.sentence.section != section:
            break
        if earlier.lower[-1] == ":" or (listed and earlier.opens_line and not BULLET.match(earlier.text)):
            return features + _lead_features(*earlier.lower)
    return features


@cache
def _layout_features(listed: bool, tenth: int, copied: bool) -> Features:
    return f"listed={listed}\ntenth={tenth}\ncopied={copied}\n"


@lru_cache(maxsize=256)
def _lead_features(*words: str) -> Features:
    kinds = [kind for cue in find_cues(list(words)) for kind in cue.kinds]
    return written(filter(str.isalpha, words[-8:]), "lead=") + written(kinds, "lead:")
