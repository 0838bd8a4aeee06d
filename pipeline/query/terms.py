"""What a question's term means, and which events and mentions speak of it."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import takewhile

from clinseq.pipeline.errors import UsageError
from clinseq.pipeline.lexicons import phrase_lists
from clinseq.pipeline.records import Event, Mention, Passage, Side
from clinseq.pipeline.vocabulary.anatomy import REACH, describes, modifiers, side_and_site, side_of
from clinseq.pipeline.vocabulary.spelling import fold, key_of, tokens_of
from clinseq.pipeline.vocabulary.terms import Term, Vocabulary
from clinseq.pipeline.vocabulary.variants import ASIDE, SMALL_WORDS, plain_tokens


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(map(fold, phrase_lists("query")[name]))


class Subject:
    """A term's concept, and what its words ask beyond that: a side, and qualifiers such as "severe"."""

    def __init__(self, words: str, vocabulary: Vocabulary) -> None:
        if not any(map(str.isalnum, words)):
            raise UsageError("the term holds no word")
        self._vocabulary = vocabulary
        side, self._site = side_and_site(words, 0, len(words))
        whole = vocabulary.lookup(words)
        self.term, describing = (whole, []) if whole.source else self._known_head(words, whole)
        self._wider = vocabulary.broader(self.term.concept)
        # "Elbow pain", read as pain, is not the pain of any other site.
        self._only_site = self._site if describing else None
        # A "left bundle branch block" has its side in its concept, and "LBBB" need not repeat it.
        is_in_concept = _side_named_by(whole.concept) or vocabulary.lookup(" ".join(plain_tokens(words))) != whole
        self.side: Side | None = None if whole.source and is_in_concept else side
        implied = {*key_of(self.term.concept).split(), *_words("neutral"), *SMALL_WORDS}
        spare = dict.fromkeys(describing + self._passed_over(words))
        self.qualifiers = tuple(token for token in spare if fold(token) not in implied and not side_of(token))
        self.includes = lru_cache(maxsize=None)(self._includes)

    def __str__(self) -> str:
        asked = ", ".join(filter(None, (self.side, " ".join(self.qualifiers))))
        return f"{self.term.concept} ({asked})" if asked else self.term.concept

    def _known_head(self, words: str, unknown: Term) -> tuple[Term, list[str]]:
        """Reads "metastatic breast cancer" as a breast cancer that must be called metastatic."""
        tokens = plain_tokens(words)
        for length in range(1, len(list(takewhile(describes, tokens[:-1]))) + 1):
            if (head := self._vocabulary.lookup(" ".join(tokens[length:]))).source:
                return head, tokens[:length]
        return unknown, []

    def _passed_over(self, words: str) -> list[str]:
        """The words without which the vocabulary gives the same concept."""
        concept, plain = self.term.concept, plain_tokens(words)
        spare = [
            token
            for index, token in enumerate(plain)
            if modifiers().get(fold(token)) not in (None, "service")
            and self._vocabulary.lookup(" ".join(plain[:index] + plain[index + 1 :])).concept == concept
        ]
        for aside in ASIDE.findall(words):
            # "Heart attack (MI)" only says the same again.
            if self._vocabulary.lookup(aside.strip("()")).concept != concept:
                spare += [token for token in tokens_of(aside) if token[0].isalnum()]
        return spare

    def _includes(self, concept: str, side: Side | None = None, site: str | None = None) -> bool:
        """Whether this is the term or a kind of it. A "CT" of the chest is a "CT chest"."""
        if self._only_site not in (None, site):
            return False
        if self._is_among((concept, *self._vocabulary.broader(concept))):
            return True
        if not (side or site):
            return False
        phrases = dict.fromkeys(" ".join(filter(None, (*place, concept))) for place in ((side,), (site,), (side, site)))
        is_wider = concept in self._wider or key_of(concept) in key_of(self.term.concept)
        return is_wider and any(self.includes(self._vocabulary.lookup(phrase).concept) for phrase in phrases)

    def _is_among(self, concepts: tuple[str, ...]) -> bool:
        """A vague problem, such as "infarction", also takes in those whose names end with it."""
        if self.term.vague and self.term.type == "problem":
            return any(f" {concept}".endswith(f" {self.term.concept}") for concept in concepts)
        return self.term.concept in concepts

    def bears_on(self, concept: str, side: Side | None, site: str | None) -> bool:
        """A wider concept does too, if it is denied."""
        return self.includes(concept, side, site) or concept in self._wider

    def names(self, mention: Mention) -> bool:
        return self.includes(mention.concept, mention.side, mention.site)

    def names_event(self, event: Event) -> bool:
        is_listed = self._only_site is None and self._is_among(event.broader)
        return is_listed or self.includes(event.concept, event.side, event.site)

    def is_other_side(self, side: Side | None) -> bool:
        return {self.side, side} == {"left", "right"}

    def is_qualified(self, site: str | None, passages: Iterable[tuple[Passage, str]]) -> bool:
        """Whether all the qualifiers stand by one of these mentions, each given with its note's text."""
        asked = set(map(fold, self.qualifiers))
        if site and set(key_of(site).split()) >= asked:
            return True
        return not asked or any(asked <= _phrase(text, each.start, each.end, asked) for each, text in passages)

    def is_denied_by(self, mention: Mention, text: str) -> bool:
        """Only a denial of the whole: "no STEMI", "no left DVT" and "no new seizures" leave the rest open."""
        if mention.excluded != "negated" or mention.experiencer != "patient" or mention.modality == "hypothetical":
            return False
        if mention.concept != self.term.concept:
            wider = self._vocabulary.lookup(mention.concept) if mention.concept in self._wider else None
            if wider is None or wider.vague or wider.type != "problem":
                return False
        own_side, own_site = side_and_site(mention.concept, 0, len(mention.concept))
        if mention.side not in (None, "bilateral", own_side, self.side):
            return False
        if mention.site not in (None, own_site, self._site, side_and_site(mention.text, 0, len(mention.text))[1]):
            return False
        asked = set(map(fold, self.qualifiers))
        narrowing = _phrase(text, mention.start, mention.end, asked) - asked - _words("neutral")
        return not any(modifiers().get(word) == "quality" for word in narrowing - set(key_of(mention.concept).split()))


def _side_named_by(concept: str) -> bool:
    return any(map(side_of, concept.split()))


def _phrase(text: str, start: int, end: int, asked: set[str]) -> set[str]:
    """A mention's words, those before it that describe it, and those of `asked` that follow it directly."""
    before = [token for token in tokens_of(text[max(start - REACH, 0) : start].rpartition("\n")[2]) if token != "-"]
    leading = list(takewhile(lambda token: describes(token) or fold(token) in asked, reversed(before)))
    if asked and len(before) > len(leading) and fold(before[-len(leading) - 1]) in _words("reversing"):
        leading = leading[:-1]
    following = map(fold, tokens_of(text[end : end + REACH].partition("\n")[0]))
    return {*map(fold, leading + tokens_of(text[start:end])), *takewhile(asked.__contains__, following)}
