"""Features of the shipped tagger.

Most depend on one word alone, so the tagger weighs them once for each word and distance. The rest depend on the place.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from clinseq.pipeline.events.cues import find_cues
from clinseq.pipeline.text.grammar import lemma, part_of_speech
from clinseq.pipeline.text.sections import NO_SECTION
from clinseq.pipeline.text.words import Wording
from clinseq.pipeline.vocabulary.anatomy import is_anatomy
from clinseq.pipeline.vocabulary.terms import Term, Vocabulary
from clinseq.pipeline.vocabulary.vectors import load_vectors

DISTANCES = (-2, -1, 0, 1, 2)
BEYOND = ""
_REPEATS = re.compile(r"(.)\1+")
_MIN_REPORT_SENTENCES = 6


def _shape(word: str) -> str:
    if word.isalpha():
        case = "X" if word.isupper() else "x" if word.islower() else "Xx" if word.istitle() else "xX"
        return f"{case}{min(len(word), 5)}"
    return _REPEATS.sub(r"\1", re.sub(r"\d", "9", word))


@lru_cache(maxsize=50_000)
def word_features(word: str) -> tuple[tuple[str, ...], ...]:
    """What the word says of the token at each of DISTANCES from it."""
    if word == BEYOND:
        return tuple((f"{distance}:beyond",) for distance in DISTANCES)
    lower = "9" if word[0].isdigit() else word.lower()
    clusters = [f"c{grain}={cluster}" for grain, cluster in enumerate(load_vectors().clusters(lower))]
    far = [f"w={lower}", f"pos={part_of_speech(word)}", *clusters[:1]]
    near = [*far, f"shape={_shape(word)}", *clusters[1:2], *["anatomy"] * is_anatomy(lower)]
    near += [f"s3={lower[-3:]}"] * (len(lower) > 4)
    own = [*near, "bias", f"lemma={lemma(lower)}", *clusters[2:], *["unknown"] * (not clusters)]
    own += [f"s{length}={lower[-length:]}" for length in (2, 4, 5) if len(lower) > length + 1]
    own += [f"p{length}={lower[:length]}" for length in (3, 4, 6) if len(lower) > length]
    return tuple(tuple(f"{distance}:{name}" for name in (own, near, far)[abs(distance)]) for distance in DISTANCES)


def published_reports(sentences: Sequence[Wording]) -> set[str]:
    """Notes that read like published case reports: undated, and in whole sentences. Their spans are narrower."""
    plain: dict[str, list[bool]] = {}
    for wording in sentences:
        if wording.note.date is None:
            plain.setdefault(wording.note.id, []).append(wording.lower[-1] in ".)]" and len(wording.lower) > 6)
    return {note for note, full in plain.items() if len(full) >= _MIN_REPORT_SENTENCES and sum(full) > 0.85 * len(full)}


def place_features(wording: Wording, terms: Sequence[tuple[int, int, Term]], is_report: bool) -> list[list[str]]:
    lower, tags = wording.lower, wording.sentence.tags
    section = "report" if is_report else wording.sentence.section
    around = ["^", *lower, "$"]
    rows = [
        [f"in={section}", f"<{before} {word}", f">{word} {after}"]
        for before, word, after in zip(around, lower, around[2:], strict=False)
    ]
    rows[0].append(f"opens={wording.opens_line},{section}")
    for first, last, term in terms:
        kind = f"{term.type},{term.source}"
        flags = f"{term.type},{term.routine},{term.vague}"
        for place in range(first, last):
            part = "U" if last - first == 1 else "B" if place == first else "L" if place == last - 1 else "I"
            rows[place] += (f"term={part},{kind}", f"flags={part},{flags}", f"term={term.type},in={section}")
        if first:
            rows[first - 1].append(f"before={term.type},{tags[first - 1]}")
        if last < len(rows):
            rows[last].append(f"after={term.type},{tags[last]}")
        # Things in one list are mostly of one type, known or not.
        if last + 1 < len(rows) and lower[last] in (",", "and", "or", "/", "+"):
            rows[last + 1].append(f"listed_after={term.type}")
        if first > 1 and lower[first - 1] in (",", "and", "or", "/", "+"):
            rows[first - 2].append(f"listed_before={term.type}")
    if ":" in lower[:6]:
        for row in rows[: lower.index(":")]:
            row.append(f"label={section == NO_SECTION}")
    for cue in find_cues(lower):
        for row in rows[cue.last : cue.last + 3]:
            row.append(f"cue={cue.kinds[0]}")
    if is_report:
        _add_report_features(wording, rows)
    return rows


def _add_report_features(wording: Wording, rows: list[list[str]]) -> None:
    """A second copy of the features, which learns how reports differ from notes, and more of the grammar."""
    words, tags = [BEYOND, *wording.words, BEYOND], ["^", *wording.sentence.tags, "$"]
    for place, row in enumerate(rows):
        (before, word, after), (tag_before, tag, tag_after) = words[place : place + 3], tags[place : place + 3]
        own = [*row[3:], *word_features(before)[1], *word_features(word)[2], *word_features(after)[3]]
        own += (f"{tag_before} {tag} {tag_after}", f"{word.lower()} {tag_after}", f"{tag_before} {word.lower()}")
        row += [f"report,{name}" for name in own]


def token_features(sentences: Sequence[Wording], vocabulary: Vocabulary) -> list[list[list[str]]]:
    """Every feature of every token of one patient, spelled out for training."""
    reports = published_reports(sentences)
    described = []
    for wording in sentences:
        rows = place_features(wording, vocabulary.match(wording.words), wording.note.id in reports)
        padded = [word_features(word) for word in [BEYOND] * 2 + wording.words + [BEYOND] * 2]
        for place, row in enumerate(rows):
            for slot in range(len(DISTANCES)):
                row += padded[place + slot][slot]
        described.append(rows)
    return described
