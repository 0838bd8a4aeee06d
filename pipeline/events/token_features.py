"""Features of the shipped tagger.

Most depend on one word alone, so the tagger weighs them once for each word and distance. The rest depend on the place.
"""

import re
from collections.abc import Sequence
from functools import cache

from clinseq.pipeline.events.cues import find_cues
from clinseq.pipeline.feature_rows import Features, names_in, written
from clinseq.pipeline.memo import memo
from clinseq.pipeline.records import EventType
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
_LIST_MARKS = frozenset({",", "and", "or", "/", "+"})
# The name of each, its letters, and the shortest word that has it.
_AFFIXES = (
    *((f"s{length}=", slice(-length, None), length + 2) for length in (2, 4, 5)),
    *((f"p{length}=", slice(length), length + 1) for length in (3, 4, 6)),
)


def _shape(word: str) -> str:
    if word.isalpha():
        case = "X" if word.isupper() else "x" if word.islower() else "Xx" if word.istitle() else "xX"
        return f"{case}{min(len(word), 5)}"
    return _REPEATS.sub(r"\1", re.sub(r"\d", "9", word))


def word_features(word: str) -> tuple[Features, ...]:
    """What the word says of the token at each of DISTANCES from it."""
    if word == BEYOND:
        return tuple(f"{distance}:beyond\n" for distance in DISTANCES)
    lower = "9" if word[0].isdigit() else word.lower()
    clusters = load_vectors().cluster_names(lower)
    far = [f"w={lower}", f"pos={part_of_speech(word)}", *clusters[:1]]
    near = [*far, f"shape={_shape(word)}", *clusters[1:2], *["anatomy"] * is_anatomy(lower)]
    near += [f"s3={lower[-3:]}"] * (len(lower) > 4)
    own = [*near, "bias", f"lemma={lemma(lower)}", *clusters[2:], *["unknown"] * (not clusters)]
    own += [name + lower[part] for name, part, shortest in _AFFIXES if len(lower) >= shortest]
    return written(far, "-2:"), written(near, "-1:"), written(own, "0:"), written(near, "1:"), written(far, "2:")


_recent_word_features = memo(2000)(word_features)


def published_reports(sentences: Sequence[Wording]) -> set[str]:
    """Notes that read like published case reports: undated, and in whole sentences. Their spans are narrower."""
    plain: dict[str, list[bool]] = {}
    for wording in sentences:
        if wording.note.date is None:
            plain.setdefault(wording.note.id, []).append(wording.lower[-1] in ".)]" and len(wording.lower) > 6)
    return {note for note, full in plain.items() if len(full) >= _MIN_REPORT_SENTENCES and sum(full) > 0.85 * len(full)}


def place_features(wording: Wording, terms: Sequence[tuple[int, int, Term]], is_report: bool) -> list[Features]:
    lower, tags = wording.lower, wording.sentence.tags
    section = "report" if is_report else wording.sentence.section
    around = ["^", *lower, "$"]
    rows = [
        f"in={section}\n<{before} {word}\n>{word} {after}\n"
        for before, word, after in zip(around, lower, around[2:], strict=False)
    ]
    rows[0] += f"opens={wording.opens_line},{section}\n"
    for first, last, term in terms:
        for place in range(first, last):
            part = "U" if last - first == 1 else "B" if place == first else "L" if place == last - 1 else "I"
            rows[place] += _term_features(part, term.type, term.source, term.routine, term.vague, section)
        if first:
            rows[first - 1] += f"before={term.type},{tags[first - 1]}\n"
        if last < len(rows):
            rows[last] += f"after={term.type},{tags[last]}\n"
        # Things in one list are mostly of one type, known or not.
        if last + 1 < len(rows) and lower[last] in _LIST_MARKS:
            rows[last + 1] += f"listed_after={term.type}\n"
        if first > 1 and lower[first - 1] in _LIST_MARKS:
            rows[first - 2] += f"listed_before={term.type}\n"
    if ":" in lower[:6]:
        for place in range(lower.index(":")):
            rows[place] += f"label={section == NO_SECTION}\n"
    for cue in find_cues(lower):
        for place in range(cue.last, min(cue.last + 3, len(rows))):
            rows[place] += f"cue={cue.kinds[0]}\n"
    if is_report:
        _add_report_features(wording, rows)
    return rows


@cache
def _term_features(
    part: str, kind: EventType | None, source: str, routine: bool, vague: bool, section: str
) -> Features:
    return f"term={part},{kind},{source}\nflags={part},{kind},{routine},{vague}\nterm={kind},in={section}\n"


def _add_report_features(wording: Wording, rows: list[Features]) -> None:
    """A second copy of the features, which learns how reports differ from notes, and more of the grammar."""
    words, tags = [BEYOND, *wording.words, BEYOND], ["^", *wording.sentence.tags, "$"]
    of_words = list(map(_recent_word_features, words))
    for place, row in enumerate(rows):
        word, (tag_before, tag, tag_after) = wording.lower[place], tags[place : place + 3]
        own = names_in(row + of_words[place][1] + of_words[place + 1][2] + of_words[place + 2][3])[3:]
        own += (f"{tag_before} {tag} {tag_after}", f"{word} {tag_after}", f"{tag_before} {word}")
        rows[place] += written(own, "report,")


def token_features(sentences: Sequence[Wording], vocabulary: Vocabulary) -> list[list[list[str]]]:
    """Every feature of every token of one patient, spelled out for training."""
    reports = published_reports(sentences)
    described = []
    for wording in sentences:
        rows = place_features(wording, vocabulary.match(wording.words), wording.note.id in reports)
        padded = list(map(_recent_word_features, [BEYOND] * 2 + wording.words + [BEYOND] * 2))
        for place in range(len(rows)):
            for slot in range(len(DISTANCES)):
                rows[place] += padded[place + slot][slot]
        described.append(list(map(names_in, rows)))
    return described
