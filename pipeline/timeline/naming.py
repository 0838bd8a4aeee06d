"""What an event is called."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from clinseq.pipeline.records import EventType, Mention, Side
from clinseq.pipeline.vocabulary.anatomy import side_and_site
from clinseq.pipeline.vocabulary.terms import Vocabulary

_Value = TypeVar("_Value")
_LONGEST_ABBREVIATION = 5


class Name(NamedTuple):
    label: str
    concept: str
    codes: tuple[str, ...]
    type: EventType
    side: Side | None
    site: str | None
    vague: bool


def _commonest(values: Iterable[_Value | None]) -> _Value | None:
    """The first to appear, of those that tie."""
    counts = _counts(filter(None, values))
    return max(counts, key=counts.__getitem__) if counts else None


def _counts(values: Iterable[_Value]) -> dict[_Value, int]:
    """Far quicker than a Counter for the one or two mentions of most events."""
    counts: dict[_Value, int] = {}
    for value in values:
        counts[value] = counts.get(value, 0) + 1
    return counts


def name_event(mentions: Sequence[Mention], vocabulary: Vocabulary) -> Name:
    """The most specific concept that the notes bear out, in the clearest words that they use for it."""
    kind = _commonest(mention.type for mention in mentions) or mentions[0].type
    uses = _counts(mention.concept for mention in mentions if mention.type == kind)
    terms = {concept: vocabulary.lookup(concept, kind) for concept in uses}

    def merit(concept: str) -> tuple[bool, float]:
        # "Cancer" bears out "breast cancer" too.
        borne_out = uses[concept] + sum(uses.get(wider, 0) for wider in vocabulary.broader(concept))
        return not terms[concept].vague, borne_out * (1 if terms[concept].source else 0.6)

    concept = max(uses, key=merit) if len(uses) > 1 else next(iter(uses))
    named = [mention for mention in mentions if mention.concept == concept]
    wordings = _counts(_plain(mention.text) for mention in named)
    words = max(wordings, key=lambda text: (not _is_short_form(text), text.lower() == concept.lower(), wordings[text]))
    if terms[concept].source and (_is_short_form(words) or words.endswith("ed") or words.lower() == concept.lower()):
        words = concept
    side = _commonest(mention.side for mention in mentions)
    site = _commonest(mention.site for mention in named) or _commonest(mention.site for mention in mentions)
    own_side, own_site = side_and_site(words, 0, len(words))
    # A site is worth naming only where the name leaves it open: "lung nodule", but not "heart STEMI".
    implied = own_site or (site or "") in words.lower() or _implies_site(concept, vocabulary)
    shown_site = None if implied or (" " in words and kind != "test") else site
    shown_side = None if own_side or (side or "") in (site or "").split() else side
    parts = [shown_side, shown_site, words]
    codes = tuple(dict.fromkeys(code for mention in named for code in mention.codes))
    return Name(" ".join(part for part in parts if part), concept, codes, kind, side, site, terms[concept].vague)


@lru_cache(maxsize=4096)
def _implies_site(concept: str, vocabulary: Vocabulary) -> bool:
    return any(side_and_site(name, 0, len(name))[1] for name in (concept, *vocabulary.broader(concept)[:1]))


def _is_short_form(words: str) -> bool:
    return len(words) <= 3 or (len(words) <= _LONGEST_ABBREVIATION and not words.islower())


def _plain(text: str) -> str:
    """On one line, without the capitals of a sentence's start or of a note typed in capitals."""
    shouted = text.isupper() and len(text) > _LONGEST_ABBREVIATION
    words = text.split()
    return " ".join(
        word.lower() if (word.istitle() and "'" not in word and len(word) > 1) or (shouted and len(word) > 3) else word
        for word in words
    )
