"""The side and the body site of a mention."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress, pairwise

from clinseq.pipeline.memo import memo
from clinseq.pipeline.records import Side
from clinseq.pipeline.vocabulary.spelling import fold, key_of
from clinseq.pipeline.vocabulary.tables import lexicon_rows, listed

# Unlike the tagger's tokens, these keep `b/l`, `(R)` and `L4` whole, and show where a line ends.
WORD = re.compile(r"\b[bB]/[lL]\b|\b[LR]t\.|\([LRB]\)|[^\W_]+(?:['’]s\b)?(?:\.\d+)?|\n|[^\s\-‐‑]|(?<=\s)-(?=\s)")
REACH = 80
LONGEST_SITE = 4
SIDES: dict[str, Side] = {
    **dict.fromkeys(("left", "lt", "lt.", "L", "(L)"), "left"),
    **dict.fromkeys(("right", "rt", "rt.", "R", "(R)"), "right"),
    **dict.fromkeys(("bilateral", "bilaterally", "bilat", "b/l", "(B)", "bibasilar", "bibasal"), "bilateral"),
}
LINKS = frozenset({"of", "in", "on", "to", "at", "over", "within", "involving", "affecting", "from", "along"})
ARTICLES = frozenset({"the", "his", "her", "their", "a", "an"})
LIST_MARKS = frozenset({",", "and", "&", "/"})
SETTING_OFF = frozenset({",", "(", "-", "–", ":"})
OPENERS = SETTING_OFF | LINKS
FILLERS = ARTICLES | {"of"}
# `left` as a verb, `right` as an adverb, `L` as litres, `R` in R/O and R-CHOP.
NOT_A_SIDE = re.compile(
    r"\b(?:he|she|they|pt|patient|was|were|been|has|had|who|then)\s+left\s+"
    r"(?:with|the|on|in|at|for|a|an|to|hospital|ama|against|without|before|after|it|her|him)\b"
    r"|\bright\s+(?:now|away|after|before)\b|\ball right\b|\bleft\s+(?:untreated|open|in place|in situ)\b"
    r"|\b(?-i:RT|R/[oO]|L/m|[LR]-(?!sided|spine))"
    r"|\b\d{1,3}(?:\.\d)?\s?(?-i:L)\b(?=\s*(?:$|[,./;]|of|via|nc|ns|o2|oxygen|nasal|normal|saline|iv|fluid|bolus|lr))",
    re.I,
)
# Every match of NOT_A_SIDE holds one of these, which are far quicker to look for.
MAY_BE_A_SIDE = re.compile(r"l(?i:eft)|L(?i:eft)|r(?i:ight)|R(?i:ight)|RT|R[/-]|L\b")

Words = tuple[str, ...]


@cache
def body_sites() -> dict[str, tuple[str, Side | None]]:
    """By key, or by its capitals for an abbreviation. `RLL` has a side of its own."""
    sites: dict[str, tuple[str, Side | None]] = {}
    for site, *cells in lexicon_rows("body_sites.tsv"):
        sides: tuple[Side | None, ...] = (None, None, "left", "right", "bilateral")
        for side, cell in zip(sides, cells, strict=True):
            for name in listed(cell):
                sites[name if name.isupper() else key_of(name)] = (site, side)
        sites[key_of(site)] = (site, None)
    return sites


@cache
def site_nouns() -> dict[str, str]:
    """Folded words that mean a site itself, as "renal" does, to that site's key."""
    return {fold(word): key_of(site) for site, same, *_ in lexicon_rows("body_sites.tsv") for word in listed(same)}


@cache
def modifiers() -> dict[str, str]:
    """Folded word to kind: `position` (upper), `quality` (severe, repeat), `form` (tablet), `service` (test)."""
    return {fold(word): kind for kind, words in lexicon_rows("terms_modifiers.tsv") for word in listed(words)}


def site_of(words: str) -> tuple[str, Side | None] | None:
    return body_sites().get(words) or body_sites().get(key_of(words))


def is_anatomy(word: str) -> bool:
    return may_open_a_site(word) and site_of(word) is not None


@cache
def first_site_words() -> frozenset[str]:
    return frozenset(name.partition(" ")[0] for name in body_sites())


@memo(5000)
def may_open_a_site(word: str) -> bool:
    first = fold(word) if word.isalpha() else key_of(word).partition(" ")[0]
    return not first or first in first_site_words() or word.partition(" ")[0] in first_site_words()


def side_and_site(sentence: str, start: int, end: int) -> tuple[Side | None, str | None]:
    """From the mention's own words, else from those of its phrase. A neighbour in a list lends nothing."""
    first = max(0, start - REACH)
    window = sentence[first : end + REACH]
    if MAY_BE_A_SIDE.search(window):
        window = NOT_A_SIDE.sub(lambda found: ";" * len(found[0]), window)
    before, after = window[: start - first], window[end - first :]
    leading = tuple(phrase_before(WORD.findall(before))) if may_lead(before) else ()
    trailing = tuple(phrase_after(WORD.findall(after))) if may_trail(after) else ()
    return side_and_site_in(leading, window[start - first : end - first], trailing)


def may_lead(before: str) -> bool:
    """Most mentions have no phrase around them, which the nearest word shows."""
    nearest = WORD.findall(before, before.rstrip(" ").rfind(" ") + 1)
    return not nearest or describes(nearest[-1])


def may_trail(after: str) -> bool:
    nearest = WORD.search(after)
    if nearest and nearest[0].lower() in OPENERS:
        nearest = WORD.search(after, nearest.end())
    return nearest is not None and (describes(nearest[0]) or nearest[0].lower() in FILLERS)


@lru_cache(maxsize=2048)
def side_and_site_in(leading: Words, mention: str, trailing: Words) -> tuple[Side | None, str | None]:
    own = tuple(WORD.findall(mention))
    side = side_in(leading + own) or side_in(trailing)
    return side, site_in(own) or site_in(leading) or site_in(trailing)


def side_of(word: str) -> Side | None:
    return SIDES.get(word) or SIDES.get(word.lower())


@memo(2500)
def side_told_by(word: str) -> Side | None:
    site = site_of(word) if may_open_a_site(word) else None
    return side_of(word) or (site[1] if site else None)


def side_in(words: Sequence[str]) -> Side | None:
    sides: set[Side] = set()
    for word, following in pairwise([*words, ""]):
        if (word, following) == ("L", "spine"):
            continue
        if word.lower() == "both" and (is_anatomy(following) or following.lower() in ("sides", "lower", "upper")):
            sides.add("bilateral")
        elif side := side_told_by(word):
            sides.add(side)
    return "bilateral" if len(sides) > 1 else next(iter(sides), None)


def site_in(words: Sequence[str]) -> str | None:
    """The first site, by its longest name."""
    for start in compress(range(len(words)), map(may_open_a_site, words)):
        for end in range(min(len(words), start + LONGEST_SITE), start, -1):
            if found := site_of(" ".join(words[start:end])):
                return found[0]
    return None


@memo(2500)
def describes(word: str) -> bool:
    """Whether the word can stand between a side and its noun."""
    is_named = fold(word) in modifiers() or fold(word) in site_words() or is_anatomy(word)
    return is_named or side_of(word) is not None or word.lower() == "both" or word[0].isdigit()


@cache
def site_words() -> frozenset[str]:
    return frozenset(word for name in body_sites() for word in name.split()) - LINKS - LIST_MARKS - ARTICLES


def phrase_before(words: list[str]) -> list[str]:
    start = len(words)
    while start and (describes(words[start - 1]) or joins_sides(words, start - 1)):
        start -= 1
    return words[start:]


def joins_sides(words: list[str], index: int) -> bool:
    """As in "left and right", but not in "pain on the left and right knee swelling"."""
    if not 0 < index < len(words) - 1 or words[index].lower() not in ("and", "&", "/"):
        return False
    return bool(side_of(words[index - 1]) and side_of(words[index + 1]))


def phrase_after(words: list[str]) -> list[str]:
    """The words of "of the right upper lobe", ", left" or "(L)", if they end their phrase."""
    first = words[0].lower() if words else ""
    is_set_off = first in SETTING_OFF
    start = end = int(first in OPENERS)
    while end < len(words) and (
        describes(words[end]) or joins_sides(words, end) or (not is_set_off and words[end].lower() in FILLERS)
    ):
        end += 1
    phrase = words[start:end]
    following = words[end].lower() if end < len(words) else "."
    # In "fever, left knee pain" and "cough from right lung cancer" the words describe the next noun.
    if following.isalpha() and following not in clause_words() and (is_set_off or not is_verb(following)):
        return []
    if is_set_off and (not side_in(phrase) or (first == "," and following == ":")):
        return []
    return phrase


def is_verb(word: str) -> bool:
    return word.endswith("ed") and word != "bleed"


@cache
def clause_words() -> frozenset[str]:
    return frozenset(word for (words,) in lexicon_rows("terms_phrase_ends.tsv") for word in listed(words))
