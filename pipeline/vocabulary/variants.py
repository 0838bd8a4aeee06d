"""Other ways to say a phrase: in another order, without its modifiers, or with its site as a noun."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from clinseq.pipeline.vocabulary.anatomy import modifiers, side_of, site_nouns
from clinseq.pipeline.vocabulary.spelling import fold, tokens_of

SMALL_WORDS = frozenset({"a", "an", "the", "of", "in", "to", "on", "his", "her", "their", "and", ",", "(", ")", ":"})
DROPPABLE = ("quality", "form", "service")
ASIDE = re.compile(
    r"\([^()]{0,80}\)|\b(?:b/l|s/p|h/o)\b|\b(?:stage|grade|class)\s{1,3}(?:[IV]{1,3}|\d)[abc]?\b"
    r"|\b\d[\d.,/]{0,12}\s?(?:(?:mg|mcg|g|ml|units?|meq|iu|cm|mm)\b|%)|\bx\s?\d\b",
    re.I,
)


def bag_of(key: str) -> str:
    """The same for "renal biopsy" and "biopsy of the kidney"."""
    nouns = site_nouns()
    # At the end, "a" is a name: vitamin A.
    words = [word for word in key.split() if word not in SMALL_WORDS or (word == "a" and key.endswith(" a"))]
    return " ".join(sorted([nouns.get(word, word) for word in words]))


def head_last(words: list[str]) -> list[str]:
    """Turns "cancer of the colon" into "colon cancer"."""
    for link in range(1, len(words)):
        if words[link] in ("of", "in", "to", "on", ","):
            return [word for word in words[link:] + words[:link] if word not in SMALL_WORDS]
    return words


def plain_tokens(text: str) -> list[str]:
    """Without sides, doses, stages and what stands in brackets."""
    tokens = [token for token in tokens_of(ASIDE.sub(" ", text)) if fold(token)]
    return [token for token in tokens if not side_of(token) and fold(token) not in ("sided", "side")]


def without_modifiers(tokens: list[str]) -> Iterator[list[str]]:
    """Ever shorter forms, so that "severe acute kidney injury" is tried with its "acute" before it is without."""
    yield tokens
    droppable = [index for index, token in enumerate(tokens) if modifiers().get(fold(token)) in DROPPABLE]
    for index in droppable[1:]:
        yield tokens[:index] + tokens[index + 1 :]
    for count in range(1, len(droppable) + 1):
        yield [token for index, token in enumerate(tokens) if index not in droppable[:count]]


def unqualified(key: str) -> str:
    """Without the leading words that leave a concept the same: "acute", "mild"."""
    return " ".join(dropwhile(lambda word: modifiers().get(word) == "quality", key.split()))


def names_a_service(tokens: list[str]) -> bool:
    """Whether the words are a test for something, or its treatment, rather than the thing itself."""
    return "service" in map(modifiers().get, map(fold, tokens))


def trimmed(tokens: list[str]) -> list[str]:
    kept = [index for index, token in enumerate(tokens) if token.lower() not in SMALL_WORDS]
    # A capital A at the end is a name, as in "hepatitis A".
    return tokens[kept[0] : None if tokens[-1] == "A" else kept[-1] + 1] if kept else []
