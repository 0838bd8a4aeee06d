"""Mends a word that is a slip or two away from exactly one medical word."""

import re
from bisect import bisect_left
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from clinseq.pipeline.memo import memo
from clinseq.pipeline.vocabulary.spelling import fold, key_of
from clinseq.pipeline.vocabulary.tables import compiled_lines, embedded_words, everyday_words, read_entries

SHORTEST = 7
SHORTEST_WITH_TWO_SLIPS = 13
# Parts that are alike in spelling and far apart in meaning. No slip turns one into another.
CONTRASTS = re.compile(
    r"^(?:hyper|hypo|inter|intra|micro|macro|ante|anti|endo|exo|dys|ab|ad|un|non|brady|brachy|tachy)"
    r"|ureter|urethr|ileo|ilio|myel|myo|arthr|arter|ather|nephr|neur|kal|calc|phag|phas|plas"
    r"|(?:ectomy|ostomy|otomy|oscopy|opexy|itis|oma|emia|uria|penia)$"
)


@cache
def medical_words() -> dict[str, list[str]]:
    """By first letter, which writers seldom get wrong, and shortest first."""
    names = [key_of(" ".join([entry.concept, *entry.synonyms])) for entry in read_entries().values()]
    names += [line.partition("\t")[0] for line in compiled_lines("index")]
    words: dict[str, list[str]] = {}
    for word in sorted(sorted(set(" ".join(names).split())), key=len):
        words.setdefault(word[0], []).append(word)
    return words


@cache
def real_words() -> frozenset[str]:
    return frozenset(embedded_words()).union(everyday_words(), *medical_words().values())


@memo(1000)
def mend(token: str) -> str:
    """The folded word that was meant. A real word, or one that could be either of two, stays as it is."""
    word = fold(token)
    if len(word) < SHORTEST or not word.isalpha() or word in real_words() or token.lower() in real_words():
        return word
    limit = 2 if len(word) >= SHORTEST_WITH_TWO_SLIPS else 1
    words = medical_words().get(word[0], [])
    first, last = (bisect_left(words, length, key=len) for length in (len(word) - limit - 1, len(word) + limit + 2))
    found = process.extract(word, words[first:last], scorer=OSA.distance, score_cutoff=limit + 1, limit=None)
    parts = set(CONTRASTS.findall(word))
    near = [(other, slips) for other, slips, _ in found if parts <= set(CONTRASTS.findall(other))]
    if not near or near[0][1] > limit:
        return word
    (best, fewest), *others = near
    restored = set(CONTRASTS.findall(best)) - parts
    for other, slips in others:
        if slips == fewest or (slips == fewest + 1 and not restored <= set(CONTRASTS.findall(other))):
            return word
    return best
