"""Gives words their concept, so that MI, heart attack and myocardial infarction meet."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from clinseq.pipeline.memo import memo
from clinseq.pipeline.records import EventType
from clinseq.pipeline.vocabulary import tables
from clinseq.pipeline.vocabulary.concepts import Concepts, Term
from clinseq.pipeline.vocabulary.definitions import defined_abbreviations
from clinseq.pipeline.vocabulary.misspellings import mend
from clinseq.pipeline.vocabulary.spelling import APOSTROPHES, fold, key_of, tokens_of
from clinseq.pipeline.vocabulary.user_tables import UserTerm, read_user_table
from clinseq.pipeline.vocabulary.variants import head_last, names_a_service, plain_tokens, trimmed, without_modifiers

__all__ = ["Term", "Vocabulary", "defined_abbreviations", "load_vocabulary"]

CACHED = 5000
# Longer phrases are looked up only as they stand, since their variants grow with the square of their length.
MOST_TOKENS = 16


@cache
def load_vocabulary(user_tables: tuple[Path, ...] = ()) -> "Vocabulary":
    return Vocabulary([term for path in user_tables for term in read_user_table(path)])


class Vocabulary:
    def __init__(self, user_terms: Sequence[UserTerm] = ()) -> None:
        self._concepts = Concepts(user_terms)
        self._senses = tables.read_abbreviations()
        self._ambiguous = {short for short, senses in self._senses.items() if any(sense.context for sense in senses)}
        self._step = memo(CACHED)(self._find_step)
        self._first_step = memo(2 * CACHED)(self._find_first_step)
        self._resolve = memo(CACHED)(self._find_variant)
        self._term = memo(CACHED)(self._concepts.term)
        self.broader = memo(CACHED)(self._find_broader)

    def match(self, words: Sequence[str]) -> list[tuple[int, int, Term]]:
        """The leftmost-longest terms among a sentence's tokens, as start, end (exclusive) and term."""
        matches = []
        reached = 0
        for start, step in enumerate(map(self._first_step, words)):
            if step is None or start < reached:
                continue
            key, term, longer, short = step
            end, term = self._longest(words, start, key, term, longer) if longer else (start + 1, term)
            if term is None and short:
                term = self._sense(short, None, context_of(words) if short in self._ambiguous else "")
            if term:
                is_possessive = end + 1 < len(words) and words[end] in APOSTROPHES and words[end + 1] in ("s", "S")
                reached = end + 2 * is_possessive
                matches.append((start, reached, term))
        return matches

    def lookup(self, text: str, type: EventType | None = None, context: str = "") -> Term:
        """The term for a mention's words. `type` and `context`, the sentence, choose an abbreviation's sense."""
        found = self._resolve(text)
        if isinstance(found, str):
            around = context_of(tokens_of(context)) if found in self._ambiguous else ""
            found = self._sense(found, type, around) or Term(found)
        if type == "medication" and found.type == "test":
            # Potassium is measured, and also given.
            name = found.concept.removesuffix(" level")
            given = self._step(key_of(f"{name} supplement"))[0]
            found = given or (Term(name) if found.routine else found)
        return found if found.type else replace(found, type=type)

    def _longest(
        self, words: Sequence[str], start: int, key: str, term: Term | None, longer: Sequence[str]
    ) -> tuple[int, Term | None]:
        end = start + 1
        for index in range(end, len(words)):
            word = fold(words[index])
            if word and not (word == "s" and words[index - 1] in APOSTROPHES):
                key = f"{key} {word}"
                # Most words continue no term, and those that do not are kept out of the cache.
                if not tables.first_with_prefix(longer, key):
                    break
                found, longer = self._step(key)
                if found:
                    end, term = index + 1, found
                if not longer:
                    break
        return end, term

    def _find_first_step(self, word: str) -> tuple[str, Term | None, Sequence[str], str | None] | None:
        """None for the many words that begin no term."""
        key = fold(word)
        term, longer = self._find_step(key)
        if short := self._abbreviation(word):
            return key, None, longer, short
        return (key, term, longer, None) if key and (term or longer) else None

    def _find_step(self, key: str) -> tuple[Term | None, Sequence[str]]:
        """The term that a key names, and the longer keys that begin with it."""
        concept = self._concepts.named(key)
        return self._term(concept) if concept else None, self._concepts.longer_keys(key)

    def _abbreviation(self, word: str) -> str | None:
        short = word if word in self._senses else word.removesuffix("s")
        return short if short in self._senses and fold(word) not in self._concepts.user_keys else None

    def _sense(self, short: str, type: EventType | None, context: str) -> Term | None:
        """The sense of the right type with most context words. A sense without a concept says it is no event."""
        best, best_score = None, (False, 0, False)
        for sense in self._senses[short]:
            term = self._term(sense.concept) if sense.concept else None
            cues = sum(cue in context for cue in sense.context)
            score = (term is not None and term.type == type, cues, not sense.context)
            if score > best_score:
                best, best_score = term, score
        return best

    def _find_variant(self, text: str) -> Term | str:
        """A term, or an abbreviation whose sense is yet to be chosen."""
        whole = [token for token in tokens_of(text) if fold(token)]
        if len(whole) > MOST_TOKENS:
            return self._step(key_of(text))[0] or Term(normal_form(whole))
        forms = [whole, *filter(None, map(trimmed, without_modifiers(plain_tokens(text))))]
        for spell in (fold, mend):
            for tokens in forms:
                if len(tokens) == 1 and (short := self._abbreviation(tokens[0])):
                    return short
                concept = self._reordered([spell(token) for token in tokens])
                lost_its_head = names_a_service(whole) and not names_a_service(tokens)
                if concept and not (lost_its_head and self._term(concept).type == "problem"):
                    return self._term(concept)
        if len(forms[-1]) == 1 and forms[-1][0].upper() in self._senses:
            return forms[-1][0].upper()
        kept = [tokens for tokens in forms if names_a_service(tokens) == names_a_service(whole)]
        concept = normal_form(kept[-1]) or text.strip()
        head = self._head(concept)
        return Term(concept, chronic=head is not None and head.chronic)

    def _reordered(self, words: list[str]) -> str | None:
        key = " ".join(words)
        return (
            self._concepts.named(key)
            or self._concepts.in_any_order(key)
            or self._concepts.named(" ".join(head_last(words)))
            or self._concepts.named("".join(words))
        )

    def _head(self, concept: str) -> Term | None:
        """The term that an unknown phrase ends with: a splenic flexure mass is a mass."""
        tokens = tokens_of(concept)
        matches = self.match(tokens)
        if matches and matches[-1][1] == len(tokens):
            return matches[-1][2]
        # Tests and operations are also named head first: "MRI sacrum".
        return next((term for start, _, term in matches if start == 0 and term.type in ("test", "procedure")), None)

    def _find_broader(self, concept: str) -> tuple[str, ...]:
        """All wider concepts, nearest first."""
        if self._concepts.named(key_of(concept)):
            return self._concepts.broader(concept)
        head = self._head(concept)
        return (head.concept, *self._concepts.broader(head.concept)) if head and head.concept != concept else ()


def context_of(tokens: Sequence[str]) -> str:
    return f" {' '.join(filter(None, map(fold, tokens)))} "


def normal_form(tokens: list[str]) -> str:
    """Unknown words as a concept: lower case, head last, singular where dropping an `s` makes it so."""
    words = [token if token.isupper() and len(token) < 6 else token.lower() for token in tokens]
    words = [
        word
        for word in (head_last(words) if len(words) <= MOST_TOKENS else words)
        if word.isalnum() or word[0].isdigit()
    ]
    if words and words[-1].endswith("s") and not words[-1].endswith(("ies", "oses", "sses", "ches", "xes", "ases")):
        words[-1] = words[-1][:-1] if fold(words[-1]) == fold(words[-1][:-1]) else words[-1]
    return " ".join(words)
